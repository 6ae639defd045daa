#include "claims.h"

#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { TEXT_BYTES = 128, MOST_CACHES = 8 };

static bool read_line(int cpu, const char *name, char text[TEXT_BYTES])
{
    char path[2 * TEXT_BYTES];
    snprintf(path, sizeof path, "/sys/devices/system/cpu/cpu%d/%s", cpu, name);
    FILE *file = fopen(path, "r");
    bool has_line = file && fgets(text, TEXT_BYTES, file);
    if (file)
        fclose(file);
    return has_line;
}

static bool read_of_cache(int cpu, int index, const char *attribute, char text[TEXT_BYTES])
{
    char name[TEXT_BYTES];
    snprintf(name, sizeof name, "cache/index%d/%s", index, attribute);
    return read_line(cpu, name, text);
}

static double claimed_of(int cpu, int level, bool is_for_code, const char *attribute)
{
    char text[TEXT_BYTES], *unit;
    for (int index = 0; index < MOST_CACHES; index++) {
        if (!read_of_cache(cpu, index, "level", text) || strtol(text, NULL, 10) != level ||
            !read_of_cache(cpu, index, "type", text) ||
            !strstr(text, "Instruction") == is_for_code ||
            !read_of_cache(cpu, index, attribute, text))
            continue;
        double number = strtod(text, &unit);
        return number > 0 ? ldexp(number, *unit == 'K' ? 10 : *unit == 'M' ? 20 : 0) : NAN;
    }
    return NAN;
}

double claimed_of_cache(int cpu, int level, const char *attribute)
{
    return claimed_of(cpu, level, false, attribute);
}

double claimed_l1i_bytes(int cpu)
{
    return claimed_of(cpu, 1, true, "size");
}

int claimed_core(int cpu)
{
    char text[TEXT_BYTES];
    return read_line(cpu, "topology/thread_siblings_list", text) ? (int)strtol(text, NULL, 10)
                                                                 : cpu;
}
