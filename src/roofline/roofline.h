/* roofline.h: the roofs of one core and of all, from a machine's values or measured on the host. */
#pragma once

#include "base/error.h"
#include "roofline/roofs.h"

enum { ROOFLINE_FORMAT_VERSION = 1 };

enum scope { SCOPE_ONE_CORE, SCOPE_ALL_CORES, SCOPE_COUNT };

struct roofline {
    char *name;
    double clock_ghz;  /* 0 for the host */
    const char *loops; /* the name of the host's loop set; NULL for a machine */
    struct roofs roofs[SCOPE_COUNT];
    size_t working_bytes[SCOPE_COUNT][ROOF_COUNT]; /* that each of the host's cores read */
    GPtrArray *warnings;
};

struct roofline *roofline_new(const char *name);
void roofline_free(struct roofline *roofline);
typedef struct roofline roofline_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(roofline_t, roofline_free)

#define roofline_warn(roofline, ...) \
    g_ptr_array_add((roofline)->warnings, g_strdup_printf(__VA_ARGS__))

struct roofline *roofline_of_machine(const struct machine *machine);

enum { ROOFLINE_SAMPLES = 10 };

struct host_plan {
    const char *loops;                /* a loop set's name; NULL for the best that the host has */
    uint32_t samples;                 /* of each figure */
    void (*on_progress)(double done); /* is told what fraction is done */
};

struct roofline *roofline_of_host(struct host_plan plan, GError **error);

/* "L1" to "DRAM". */
const char *roof_label(enum roof level);
