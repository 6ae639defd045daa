/* A short program whose arguments each switch on something that a sweep must notice. */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static volatile unsigned char cells[1 << 16];

__attribute__((noinline)) static void *work(void *rounds)
{
    for (long i = 0; i < *(long *)rounds; i++)
        cells[i * 4099 % sizeof cells] += (unsigned char)(i / 3);
    return NULL;
}

static long number_in(FILE *file)
{
    char line[32];
    return file && fgets(line, sizeof line, file) ? strtol(line, NULL, 10) : 0;
}

static void put(const char *path, const char *mode, long number)
{
    FILE *file = fopen(path, mode);
    if (!file || fprintf(file, "%ld\n", number) < 0 || fclose(file) != 0)
        abort();
}

/* Fails if another execution is between the same two steps. */
static void use_scratch(long rounds)
{
    if (mkdir("scratch", 0700) != 0)
        abort();
    work(&rounds);
    rmdir("scratch");
}

/* Returns further rounds of work. */
static long obey(const char *word, long rounds)
{
    pthread_t thread;
    struct timespec now;
    if (!strcmp(word, "count"))
        put("executions", "a", 1);
    if (!strcmp(word, "clock"))
        clock_gettime(CLOCK_MONOTONIC, &now);
    if (!strcmp(word, "thread") && pthread_create(&thread, NULL, work, &rounds) == 0)
        pthread_join(thread, NULL);
    if (!strcmp(word, "scratch"))
        use_scratch(rounds);
    if (!strcmp(word, "grow"))
        put("hidden", "r+", number_in(fopen("hidden", "r")) + 1);
    if (!strcmp(word, "fail") && fputs("no luck\n", stderr) >= 0)
        exit(3);
    if (!strcmp(word, "signals"))
        return 1000L * (signal(SIGXFSZ, SIG_DFL) == SIG_IGN);
    if (!strcmp(word, "hidden"))
        return number_in(fopen("hidden", "r"));
    if (!strcmp(word, "stdin"))
        return number_in(stdin);
    if (!strcmp(word, "cpus"))
        return 100 * sysconf(_SC_NPROCESSORS_ONLN);
    return strtol(word, NULL, 10);
}

int main(int argc, char **argv)
{
    long rounds = 2000;
    for (int i = 1; i < argc; i++)
        rounds += obey(argv[i], rounds);
    work(&rounds);
    printf("%ld rounds\n", rounds);
    return 0;
}
