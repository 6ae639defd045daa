/* A little of all that a trace can hold, for AArch64, with no library's code.
 * tests/recorded/version-1.trace is of this program; see tests/unit/test_trace.c. */
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>

enum { PAGE = 4096, TARGETS = 240, ROUNDS = 100, WORDS = 512 };

struct {
    volatile long mine, theirs;
    atomic_int is_ready, is_done;
} tallies __attribute__((aligned(64)));

static char stack[PAGE] __attribute__((aligned(16)));

static long call(long number, long a, long b, long c, long d, long e)
{
    register long x0 __asm__("x0") = a, x1 __asm__("x1") = b, x2 __asm__("x2") = c;
    register long x3 __asm__("x3") = d, x4 __asm__("x4") = e, x5 __asm__("x5") = 0;
    register long x8 __asm__("x8") = number;
    __asm__ volatile("svc 0"
                     : "+r"(x0)
                     : "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5), "r"(x8)
                     : "memory");
    return x0;
}

static long *map(int flags)
{
    return (long *)call(SYS_mmap, 0, PAGE, PROT_READ | PROT_WRITE, MAP_ANONYMOUS | flags, -1);
}

static void nap(void)
{
    call(SYS_nanosleep, (long)&(struct timespec){0, 20000}, 0, 0, 0, 0);
}

__attribute__((noinline)) static void scatter(void)
{
    volatile long *words = map(MAP_PRIVATE);
    call(SYS_madvise, (long)words, PAGE, MADV_HUGEPAGE, 0, 0);
    for (uint32_t i = 0, seed = 1; i < ROUNDS; i++, seed = seed * 1664525 + 1013904223)
        words[seed % WORDS] += words[i];
    __asm__ volatile("dc zva, %0" : : "r"(words) : "memory");
    call(SYS_munmap, (long)words, PAGE, 0, 0, 0);
}

__attribute__((noinline)) static void jump_about(void)
{
    for (long target = 0; target < TARGETS; target++)
        __asm__ volatile("adr x9, 1f; add x9, x9, %0, lsl 2; br x9; 1: .rept %1; b 2f; .endr; 2:"
                         :
                         : "r"(target), "i"(TARGETS)
                         : "x9");
}

__attribute__((noinline)) static void helper(void)
{
    tallies.is_ready = 1;
    for (int i = 0; i < ROUNDS; i++)
        tallies.theirs++;
    nap();
    tallies.is_done = 1;
    call(SYS_exit, 0, 0, 0, 0, 0);
}

__attribute__((noinline)) static void share_a_line(void)
{
    long flags = CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD | CLONE_SYSVSEM;
    __asm__ volatile("mov x0, %0; mov x1, %1; mov x8, %2; svc 0; cbnz x0, 1f; blr %3; 1:"
                     :
                     : "r"(flags), "r"(stack + sizeof stack), "i"(SYS_clone), "r"(helper)
                     : "x0", "x1", "x8", "x30", "memory");
    while (!tallies.is_ready)
        continue;
    for (int i = 0; i < ROUNDS; i++)
        tallies.mine++;
    while (!tallies.is_done)
        nap();
}

__attribute__((noinline)) static long ask_a_child(void)
{
    volatile long *answer = map(MAP_SHARED);
    if (!call(SYS_clone, SIGCHLD, 0, 0, 0, 0)) {
        *answer = 7;
        answer[INT64_C(1) << 40] = 0; /* it faults */
    }
    call(SYS_wait4, -1, 0, 0, 0, 0);
    return *answer;
}

void start(void) __asm__("_start");

void start(void)
{
    scatter();
    jump_about();
    nap();
    long answer = ask_a_child();
    share_a_line();
    call(SYS_exit_group, answer, 0, 0, 0, 0);
}
