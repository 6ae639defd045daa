// Calls of every kind, and marked regions. Usage: regions calls|markers|threads|generated|forever
#include "../../include/cputwin_markers.h"

#include <csetjmp>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <pthread.h>
#include <sys/mman.h>

#define CALLED extern "C" __attribute__((noipa))

static volatile long sink;
static std::jmp_buf place;

__attribute__((always_inline)) static inline void step(long i)
{
    sink = sink + i; // the inlined line
}

CALLED void spin(long steps)
{
    for (long i = 0; i < steps; i++)
        step(i);
}

namespace shapes
{
template <typename T> struct box {
    __attribute__((noipa)) static void fill(T steps)
    {
        spin(steps);
        sink = 0;
    }
};
} // namespace shapes

CALLED void tail_caller(long steps)
{
    spin(steps);
}

CALLED void recurse(int depth)
{
    if (depth)
        recurse(depth - 1);
    spin(100);
    sink = 0;
}

CALLED void jump_out()
{
    std::longjmp(place, 1);
}

CALLED void throw_out()
{
    throw 1;
}

CALLED void handle(int)
{
    spin(500);
    sink = 0;
}

CALLED size_t library_tail_caller(const char *text)
{
    return std::strspn(text, "ab");
}

CALLED void last()
{
    spin(3000);
    sink = 0;
}

CALLED void calls()
{
    shapes::box<long>::fill(1000);
    tail_caller(2000);
    library_tail_caller("abba");
    recurse(9);
    if (!setjmp(place))
        jump_out();
    try {
        throw_out();
    } catch (int) {
        sink = 1;
    }
    std::signal(SIGUSR1, handle);
    std::raise(SIGUSR1);
    last();
    sink = 0;
}

CALLED void *worker(void *)
{
    spin(20000);
    return nullptr;
}

CALLED void run_threads()
{
    pthread_t threads[2];
    for (pthread_t &thread : threads)
        pthread_create(&thread, nullptr, worker, nullptr);
    for (pthread_t thread : threads)
        pthread_join(thread, nullptr);
}

// It has no address in it, so a copy runs anywhere.
CALLED long count_down(long steps)
{
    while (--steps)
        __asm__ volatile("");
    return steps;
}

CALLED void run_a_copy()
{
    enum { BYTES = 64 };
    char *copy = static_cast<char *>(mmap(nullptr, BYTES, PROT_READ | PROT_WRITE | PROT_EXEC,
                                          MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    std::memcpy(copy, reinterpret_cast<void *>(count_down), BYTES);
    __builtin___clear_cache(copy, copy + BYTES);
    std::printf("%p\n", copy);
    reinterpret_cast<long (*)(long)>(copy)(300000);
}

int main(int, char **argv)
{
    const char mode = argv[1][0];
    spin(5000);
    if (mode == 'c')
        calls();
    for (int round = 0; round < (mode == 'm' ? 3 : mode == 't'); round++) {
        CPUTWIN_START();
        mode == 't' ? run_threads() : tail_caller(1000);
        CPUTWIN_STOP();
        last();
    }
    if (mode == 'g')
        run_a_copy();
    while (argv[1][0] == 'f')
        spin(1000);
    std::puts("done");
    return 3;
}
