/* cputwin_plugin.h: branch predictors, prefetchers and replacement policies.
 *
 * The built-in ones implement these structs too. A plug-in is a shared object that declares one
 * policy with CPUTWIN_PREDICTOR, CPUTWIN_PREFETCHER or CPUTWIN_REPLACEMENT, and links to nothing:
 *
 *     cc -O2 -shared -fPIC $(pkg-config --cflags cputwin) -o mine.so mine.c
 *
 * Its `create` makes one object for each hardware thread, core or cache that needs one. Begin the
 * object with the struct of its kind, and keep all state in it: globals would be shared by every
 * core and machine of a run. docs/plugins.md has the rest.
 */
#ifndef CPUTWIN_PLUGIN_H
#define CPUTWIN_PLUGIN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* It rises with any change that would break a plug-in, which is then refused. */
#define CPUTWIN_PLUGIN_VERSION 1

/* What `create` is told. It lasts only for that call. */
struct cputwin_setup {
    const double *parameters; /* in the order of their declaration, each within its range */
    uint32_t pc_shift;        /* low bits of an instruction's address that tell little or nothing */
    uint32_t line_bytes, page_bytes;
    uint32_t level, sets, ways; /* of a replacement policy's cache; otherwise 0 */
    const char *refusal;        /* before it returns NULL, `create` may point this at the reason */
};

/* Branch predictors. Each address of a branch is the one just after it. */

enum cputwin_jump {
    CPUTWIN_JUMP_CONDITIONAL = 1,
    CPUTWIN_JUMP_DIRECT,
    CPUTWIN_JUMP_CALL,
    CPUTWIN_JUMP_INDIRECT,
    CPUTWIN_JUMP_INDIRECT_CALL,
    CPUTWIN_JUMP_RETURN
};

struct cputwin_predictor {
    /* Returns its guess for a conditional branch, made without `taken`, and then learns that. */
    bool (*predict)(struct cputwin_predictor *self, uint64_t end_pc, bool taken, uint64_t target);

    /* May be NULL. Sees every branch that is taken, of any kind, after `predict`. */
    void (*follow)(struct cputwin_predictor *self, enum cputwin_jump kind, uint64_t end_pc,
                   uint64_t target);

    void (*destroy)(void *self); /* `free` will do for one allocation; NULL for nothing to do */
};

/* What prefetchers and replacement policies see. */

enum cputwin_cause {
    CPUTWIN_CAUSE_LOAD,
    CPUTWIN_CAUSE_STORE,
    CPUTWIN_CAUSE_FETCH,
    CPUTWIN_CAUSE_PREFETCH,
    CPUTWIN_CAUSE_WRITEBACK, /* a line or a store that the cache above hands down */
    CPUTWIN_CAUSE_PAGING     /* a page walk, or a page that the kernel clears */
};

struct cputwin_request {
    /* For a prefetcher, virtual, with the process's number above bit 47. For a replacement policy,
     * the physical address of the line. */
    uint64_t address;
    uint64_t pc;    /* in the load, store or fetch that led to it; 0 if none did */
    uint64_t cycle; /* in which that reached its L1 */
    uint32_t core;
    enum cputwin_cause cause;
    bool was_prefetched; /* for a prefetcher: no miss, but the first use of a prefetched line */
};

/* Prefetchers. */

enum cputwin_prefetch_flags {
    CPUTWIN_INTO_L1 = 0,
    CPUTWIN_INTO_L2 = 1, /* the cache below the L1, if there is one */
    CPUTWIN_IF_IDLE = 2  /* drop it if no slot is free, instead of waiting for one */
};

struct cputwin_port {
    /* Asks for the line at a virtual address. One that is present or unmapped is not fetched.
     * Returns the cycle in which it will arrive, or 0 if it is not fetched. */
    uint64_t (*prefetch)(struct cputwin_port *port, uint64_t address, unsigned flags);
};

struct cputwin_prefetcher {
    /* Sees each miss of its L1, and each first use of a line that was prefetched into it. */
    void (*train)(struct cputwin_prefetcher *self, const struct cputwin_request *request,
                  struct cputwin_port *port);

    void (*destroy)(void *self);
};

/* Replacement policies. */

/* The ways that may be replaced: all of the set's, unless two threads have divided the cache. */
struct cputwin_set {
    uint32_t index;
    uint32_t first_way, end_way; /* the last is end_way - 1 */
    uint32_t clock_, stride_;    /* these three are cputwin_age's */
    const char *stamps_;
};

/* The cache's hits and fills since that way's last. The oldest is LRU's choice. */
static inline uint32_t cputwin_age(const struct cputwin_set *set, uint32_t way)
{
    return set->clock_ -
           *(const uint32_t *)(const void *)(set->stamps_ + (size_t)way * set->stride_);
}

struct cputwin_replacement {
    /* Returns the way to evict for `request`. An empty way is taken without asking. */
    uint32_t (*choose)(struct cputwin_replacement *self, const struct cputwin_set *set,
                       const struct cputwin_request *request);

    /* Either may be NULL. A way has taken a new line; a way's line is used again. */
    void (*fill)(struct cputwin_replacement *self, uint32_t set, uint32_t way,
                 const struct cputwin_request *request);
    void (*hit)(struct cputwin_replacement *self, uint32_t set, uint32_t way,
                const struct cputwin_request *request);

    void (*destroy)(void *self);
};

/* Declaring a plug-in:
 *
 *     CPUTWIN_PREDICTOR(create, CPUTWIN_COUNT("entries", 4096, 1, 1 << 20));
 *     CPUTWIN_PREFETCHER(create, CPUTWIN_NO_PARAMETERS);
 *
 * cputwin reads the declaration from the file before it runs any of the code, so every argument
 * must be a constant. */

enum { CPUTWIN_MAX_PARAMETERS = 32, CPUTWIN_NAME_BYTES = 44 };

enum cputwin_parameter_type { CPUTWIN_TYPE_NUMBER, CPUTWIN_TYPE_COUNT, CPUTWIN_TYPE_POWER_OF_TWO };

struct cputwin_parameter {
    char name[CPUTWIN_NAME_BYTES]; /* letters, digits and underscores */
    uint32_t type;                 /* enum cputwin_parameter_type */
    double fallback, min, max;
};

/* clang-format off */
#define CPUTWIN_NUMBER(name, fallback, min, max) {name, CPUTWIN_TYPE_NUMBER, fallback, min, max}
#define CPUTWIN_COUNT(name, fallback, min, max) {name, CPUTWIN_TYPE_COUNT, fallback, min, max}
#define CPUTWIN_POWER_OF_TWO(name, fallback, min, max) \
    {name, CPUTWIN_TYPE_POWER_OF_TWO, fallback, min, max}
#define CPUTWIN_NO_PARAMETERS CPUTWIN_NUMBER("", 0, 0, 0)
/* clang-format on */

enum cputwin_kind { CPUTWIN_KIND_PREDICTOR = 1, CPUTWIN_KIND_PREFETCHER, CPUTWIN_KIND_REPLACEMENT };

struct cputwin_declaration {
    uint32_t version; /* first in every version */
    uint32_t kind;    /* enum cputwin_kind; only that kind's function is set */
    struct cputwin_predictor *(*create_predictor)(struct cputwin_setup *setup);
    struct cputwin_prefetcher *(*create_prefetcher)(struct cputwin_setup *setup);
    struct cputwin_replacement *(*create_replacement)(struct cputwin_setup *setup);
    struct cputwin_parameter parameters[CPUTWIN_MAX_PARAMETERS];
};

extern __attribute__((visibility("default"))) const struct cputwin_declaration cputwin_plugin;

#define CPUTWIN_DECLARE_(kind, predictor, prefetcher, replacement, ...) \
    const struct cputwin_declaration cputwin_plugin = {                 \
        CPUTWIN_PLUGIN_VERSION, kind, predictor, prefetcher, replacement, {__VA_ARGS__}}

#define CPUTWIN_PREDICTOR(create, ...) \
    CPUTWIN_DECLARE_(CPUTWIN_KIND_PREDICTOR, create, NULL, NULL, __VA_ARGS__)
#define CPUTWIN_PREFETCHER(create, ...) \
    CPUTWIN_DECLARE_(CPUTWIN_KIND_PREFETCHER, NULL, create, NULL, __VA_ARGS__)
#define CPUTWIN_REPLACEMENT(create, ...) \
    CPUTWIN_DECLARE_(CPUTWIN_KIND_REPLACEMENT, NULL, NULL, create, __VA_ARGS__)

#ifdef __cplusplus
}
#endif

#endif
