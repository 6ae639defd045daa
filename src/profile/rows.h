/* rows.h: a finished profile on one machine: functions, lines, instructions, calls and stacks. */
#pragma once

#include "profile/costs.h"
#include "profile/sources.h"

#include <glib.h>

/* The same on every machine. */
struct function {
    char *name;
    const char *file;         /* interned; empty for generated code */
    uint64_t address;         /* of its start, as the file gives it; 0 if that is not known */
    struct source_line start; /* only in an exact profile */
    uint32_t id;
    bool is_named; /* by a symbol */
};

/* Whether a user who typed `wanted` meant it: as in the report, mangled, or without its
 * parameters, template arguments, or leading scopes. */
bool function_answers_to(const struct function *function, const char *wanted);

/* Without its scopes, template arguments and parameters. The caller frees it. */
char *function_short_name(const struct function *function);

enum { INSTRUCTION_MAX_BYTES = 16 };

struct instruction_result {
    uint64_t address; /* as the file gives it; in memory for generated code */
    struct source_place source;
    struct tally *tally;
    uint8_t isa, length, bytes[INSTRUCTION_MAX_BYTES];
};

/* Its assembly, on one line. The caller frees it. */
char *instruction_text(const struct instruction_result *instruction);

struct function_result {
    const struct function *function;
    uint64_t cycles; /* with those of the kernel that it caused */
    /* Only the kernel's cycles and the work are complete, unless the profile is exact. */
    struct costs costs;
    uint64_t inclusive_cycles, calls; /* only in an exact profile */
    GArray *code; /* of struct instruction_result, by address: those that ran, or were sampled */
};

/* A source line's part in one function; or one instruction, where there are no lines. */
struct line_result {
    const struct function *function;
    struct source_place source; /* of its costliest instruction */
    uint64_t address;           /* likewise */
    uint64_t cycles;
    struct tally *tally;
};

/* "sort.c:12", or "libz.so.1+0x4a20". The caller frees it. */
char *line_label(const struct line_result *line);

/* A new array of struct line_result for these function_results, hottest first. */
GArray *lines_gather(const GArray *functions);

/* All calls from one place to one function. */
struct call_result {
    const struct function *caller, *callee;
    uint64_t address; /* of the calling instruction */
    struct source_line source;
    uint64_t count;
    struct costs costs; /* inclusive; a recursive call's are in the outermost one's */
};

enum { NO_PARENT = -1 };

/* A node of the tree of call stacks. Parents come before their children. */
struct stack_result {
    const struct function *function;
    int32_t parent;
    uint64_t cycles, inclusive_cycles;
};
