/* Runs each kind of branch ROUNDS times, and copies a buffer; with an argument, it forks first. */
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ROUNDS = 1000 };

volatile int counter;
char from[64 << 10] __attribute__((aligned(64))), to[sizeof from] __attribute__((aligned(64)));

__attribute__((noipa)) void leaf(void)
{
    counter++;
}

void (*volatile pointer)(void) = leaf;

__attribute__((noipa)) void jumps(void)
{
    leaf();
}

__attribute__((noipa)) void jumps_indirectly(void)
{
    pointer();
}

__attribute__((noipa)) void calls(int rounds)
{
    do {
        jumps();
        jumps_indirectly();
        pointer();
    } while (--rounds);
}

int main(int argc, char **argv)
{
    (void)argv;
    if (argc > 1 && fork())
        wait(NULL);
    calls(ROUNDS);
#ifdef __x86_64__
    void *target = to, *source = from;
    size_t count = sizeof from;
    __asm__ volatile("rep movsb" : "+D"(target), "+S"(source), "+c"(count) : : "memory");
#endif
    return 3;
}
