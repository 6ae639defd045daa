/* trace.h: cputwin's own traces, which replay an execution without QEMU. */
#pragma once

#include "sim/journal.h"
#include "source/job.h"

#define TRACE_SKIP_ALL (UINT64_C(1) << 62)

/* The job is to be given this journal, and then to qemu_run. It is recorded without timing, and
 * so faster, if its region skips TRACE_SKIP_ALL. */
struct journal *trace_writer_new(const char *path, const struct job *job, GError **error);

/* Frees the writer. The file appears, whole, only if `results` is not NULL and this succeeds. */
bool trace_writer_finish(struct journal *writer, struct results *results, GError **error);

/* Whether the file begins as one of these does. It may still be damaged. */
bool trace_recognise(const char *path);

/* The same for the first bytes of a stream, which cannot be replayed. */
bool trace_has_signature(const void *bytes, size_t count);

/* Times the trace on each of the job's machines. A cut or corrupt one fails, with its offset. */
struct results *trace_replay(const char *path, const struct job *job, GError **error);

struct trace_summary {
    uint64_t instructions;
    int exit_status;
    uint32_t threads; /* of all processes */
    bool read_clock;
};

/* Reads it from the end of a finished trace, without replaying that. */
bool trace_summarise(const char *path, struct trace_summary *summary, GError **error);

/* The name of the machine that it was recorded on, which the caller frees, and that one's digest.
 */
char *trace_machine(const char *path, char **digest, GError **error);

/* Names all that a program can learn about the machine, time apart: an execution of one thread
 * that reads no clock is the same on all machines that have one name here. The caller frees it. */
char *trace_guest_view(const struct machine *machine, bool has_smt);
