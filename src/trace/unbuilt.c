#include "trace/trace.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

struct journal *trace_writer_new(const char *path, const struct job *job, GError **error)
{
    (void)fail(error, "not built yet");
    return 0;
}

bool trace_writer_finish(struct journal *writer, struct results *results, GError **error)
{
    (void)fail(error, "not built yet");
    return 0;
}

bool trace_recognise(const char *path)
{
    return false;
}

struct results *trace_replay(const char *path, const struct job *job, GError **error)
{
    (void)fail(error, "not built yet");
    return 0;
}

bool trace_summarise(const char *path, struct trace_summary *summary, GError **error)
{
    (void)fail(error, "not built yet");
    return 0;
}

char *trace_guest_view(const struct machine *machine, bool has_smt)
{
    return g_strdup("");
}
