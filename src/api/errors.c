/* errors.c: each thread's latest failure. */
#include "api/api.h"

static GPrivate latest = G_PRIVATE_INIT(g_free);

const char *cputwin_error(void)
{
    const char *message = g_private_get(&latest);
    return message ? message : "";
}

bool api_fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_private_replace(&latest, g_strdup_vprintf(format, arguments));
    va_end(arguments);
    return false;
}

bool api_fail_with(GError *error)
{
    static const char option[] = "--set: "; /* which the caller never typed */
    api_fail("%s",
             error->message + (g_str_has_prefix(error->message, option) ? sizeof option - 1 : 0));
    g_error_free(error);
    return false;
}
