/* api.h: what the files behind cputwin.h share. */
#pragma once

#include "machine/machine.h"
#include "sim/feeder.h"

#include <cputwin.h>

struct cputwin_machine {
    struct machine *described; /* a run loads its plug-ins */
};

/* Both set the thread's cputwin_error, and return false. The first takes `error`. */
bool api_fail_with(GError *error);
bool api_fail(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Fails if an argument is NULL, as a handle is when an earlier failure went unnoticed. */
#define API_NEEDS(argument) \
    ((argument) || (api_fail("%s: `%s` is NULL", __func__, #argument), false))

/* From a caller's struct cputwin_instruction, which has `size` bytes in its version. */
bool api_translate(const void *instruction, size_t size, struct fed_instruction *fed,
                   GError **error);
