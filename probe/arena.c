#include "arena.h"

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

enum { SPARE_BYTES = 12 << 20 }; /* left for the results, the stacks and the kernel's tables */

static size_t taken_bytes;

/* The number after `label` in a file. INFINITY if there is none, as when a limit is "max". */
static double number_in(const char *folder, const char *name, const char *label)
{
    char text[1024];
    snprintf(text, sizeof text, "%.900s/%s", folder, name);
    FILE *file = fopen(text, "r");
    double number = INFINITY;
    while (file && fgets(text, sizeof text, file))
        if (strncmp(text, label, strlen(label)) == 0 &&
            sscanf(text + strlen(label), "%lf", &number) == 1) // NOLINT(cert-err34-c)
            break;
    if (file)
        fclose(file);
    return number;
}

/* The tightest limit of a control group and its parents. */
static double group_limit(const char *root, const char *path, const char *name)
{
    char folder[900];
    snprintf(folder, sizeof folder, "%s%.800s", root, path);
    double limit = INFINITY;
    for (; strlen(folder) >= strlen(root); *strrchr(folder, '/') = '\0')
        limit = fmin(limit, number_in(folder, name, ""));
    return limit;
}

static double control_limit(void)
{
    FILE *file = fopen("/proc/self/cgroup", "r");
    double limit = INFINITY;
    for (char line[800]; file && fgets(line, sizeof line, file);) {
        line[strcspn(line, "\n")] = '\0';
        const char *old = strstr(line, ":memory:");
        if (strncmp(line, "0::", 3) == 0)
            limit = fmin(limit, group_limit("/sys/fs/cgroup", line + 3, "memory.max"));
        else if (old)
            limit =
                fmin(limit, group_limit("/sys/fs/cgroup/memory", old + 8, "memory.limit_in_bytes"));
    }
    if (file)
        fclose(file);
    return limit;
}

/* Passing these limits gets a process killed, where the address-space limit only fails a call.
 * They are read once, so that what is taken does not vary with other programs. */
static double room_bytes(void)
{
    static double room;
    if (room == 0)
        room = 0.6 * fmin(control_limit(), 1024 * number_in("/proc", "meminfo", "MemAvailable:"));
    return room - (double)taken_bytes;
}

static char *map_aligned(size_t size)
{
    size_t whole = size + HUGE_PAGE_BYTES + SPARE_BYTES;
    char *start = mmap(NULL, whole, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED)
        return NULL;
    size_t lead = -(uintptr_t)start % HUGE_PAGE_BYTES;
    if (lead)
        munmap(start, lead);
    munmap(start + lead + size, whole - lead - size);
    return start + lead;
}

struct arena arena_take(size_t wanted, size_t least, bool huge)
{
    for (; wanted >= least && wanted; wanted /= 2) {
        size_t size = (wanted + HUGE_PAGE_BYTES - 1) / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES;
        char *bytes = (double)size <= room_bytes() ? map_aligned(size) : NULL;
        if (!bytes)
            continue;
        madvise(bytes, size, huge ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
        taken_bytes += size;
        return (struct arena){bytes, size};
    }
    return (struct arena){0};
}

void arena_give_back(struct arena arena)
{
    if (arena.bytes)
        munmap(arena.bytes, arena.size);
    taken_bytes -= arena.size;
}
