/* crew.c: work shared among threads, each of which mostly waits for a child. */
#include "sweep/session.h"

struct shift {
    struct session *session;
    const char *what;
    crew_work *work;
    size_t done, total;
    GMutex lock;
};

static void do_item(void *item, void *data)
{
    struct shift *shift = data;
    if (process_must_stop())
        return;
    shift->work(shift->session, item);
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&shift->lock);
    shift->session->options->on_progress(shift->what, ++shift->done, shift->total);
}

void crew_run(struct session *session, const char *what, crew_work *work, const GPtrArray *items)
{
    if (!items->len)
        return;
    struct shift shift = {session, what, work, 0, items->len, {0}};
    session->options->on_progress(what, 0, items->len);
    GThreadPool *pool =
        g_thread_pool_new(do_item, &shift, (int)session->options->jobs, false, NULL);
    for (unsigned i = 0; i < items->len; i++)
        g_thread_pool_push(pool, items->pdata[i], NULL);
    g_thread_pool_free(pool, false, true);
}
