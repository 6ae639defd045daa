#include "sweep/process.h"

#include "base/home.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CHECK_MS = 100, KEPT_BYTES = 1 << 16, LINE_WIDTH = 200 };

/* How its errors and a run's report begin, and how a recording's does. */
static const char own_prefix[] = "cputwin: ", record_prefix[] = "Wrote ";

static atomic_int caught_signal, stopping_fd = -1;

static void note_signal(int number)
{
    caught_signal = number;
}

void process_catch_signals(void)
{
    struct sigaction action = {.sa_handler = note_signal}, hang_up;
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    if (sigaction(SIGHUP, NULL, &hang_up) == 0 && hang_up.sa_handler != SIG_IGN)
        sigaction(SIGHUP, &action, NULL);
}

int process_caught_signal(void)
{
    return caught_signal;
}

void process_stop_on_input(int fd)
{
    stopping_fd = fd;
}

bool process_must_stop(void)
{
    return caught_signal || poll(&(struct pollfd){stopping_fd, POLLIN, 0}, 1, 0) > 0;
}

/* A program such as gzip does other work for a signal that it finds ignored. */
static void ignore_no_signal(void)
{
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
}

/* A session would do both at once, but Linux may then ignore the sweep's niceness. */
static void detach(void *parent)
{
    ignore_no_signal();
    setpgid(0, 0);
    ioctl(open("/dev/tty", O_RDONLY | O_CLOEXEC), TIOCNOTTY);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != GPOINTER_TO_INT(parent))
        _exit(ERROR_FAILED);
}

/* Closes it at its end. */
static void take_some(struct pollfd *stream, GString *kept)
{
    char bytes[KEPT_BYTES];
    ssize_t count = stream->revents ? read(stream->fd, bytes, sizeof bytes) : -1;
    if (count == 0) {
        close(stream->fd);
        stream->fd = -1;
    }
    if (count <= 0 || !kept)
        return;
    if (kept->len > KEPT_BYTES)
        g_string_erase(kept, 0, (gssize)(kept->len - KEPT_BYTES));
    for (ssize_t i = 0; i < count; i++)
        g_string_append_c(kept, bytes[i] ? bytes[i] : ' ');
}

static bool has_ended(GPid pid)
{
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)pid, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid;
}

/* Returns false if it was stopped. An orphan may hold the pipes open after the child's end. */
static bool drain(GPid pid, struct pollfd streams[2], GString *messages)
{
    while (streams[0].fd >= 0 || streams[1].fd >= 0) {
        if (process_must_stop()) {
            kill(-pid, SIGKILL);
            return false;
        }
        int ready = poll(streams, 2, CHECK_MS);
        if (ready == 0 && has_ended(pid))
            break;
        for (size_t i = 0; ready > 0 && i < 2; i++)
            take_some(&streams[i], i ? messages : NULL);
    }
    return true;
}

static char *first_line(const char *text, size_t width)
{
    return g_utf8_make_valid(text, (gssize)MIN(strcspn(text, "\n"), width));
}

/* The program's messages come first, and then cputwin's report or error. */
static void read_messages(char *messages, bool is_recording, struct exit_report *report)
{
    char *own = strstr(messages, own_prefix);
    report->complaint =
        first_line(own ? g_strrstr(own, own_prefix) + strlen(own_prefix) : "", KEPT_BYTES);
    if (!own && is_recording)
        own = g_strrstr(messages, record_prefix);
    if (own)
        *own = '\0';
    const char *last = strrchr(g_strchomp(messages), '\n');
    report->last_line = first_line(last ? last + 1 : messages, LINE_WIDTH);
}

static bool start(char *const *arguments, const struct surroundings *surroundings, GPid *pid,
                  int *silent_input, struct pollfd streams[2], GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, home_executable());
    g_strv_builder_addv(builder, (const char **)arguments);
    g_auto(GStrv) argv = g_strv_builder_end(builder);
    int input = *surroundings->input ? open(surroundings->input, O_RDONLY | O_CLOEXEC) : -1;
    if (*surroundings->input && input < 0)
        return fail(error, "%s: %s", surroundings->input, g_strerror(errno));
    bool to_null = surroundings->writes_to_null;
    bool ok = g_spawn_async_with_pipes_and_fds(
        surroundings->folder, (const char *const *)argv,
        (const char *const *)surroundings->environment,
        G_SPAWN_DO_NOT_REAP_CHILD | (to_null ? G_SPAWN_STDOUT_TO_DEV_NULL : 0), detach,
        GINT_TO_POINTER(getpid()), input, -1, -1, NULL, NULL, 0, pid,
        input < 0 ? silent_input : NULL, to_null ? NULL : &streams[0].fd, &streams[1].fd, error);
    if (input >= 0)
        close(input);
    return ok;
}

bool process_run(char *const *arguments, const struct surroundings *surroundings,
                 struct exit_report *report, GError **error)
{
    GPid pid;
    int silent_input = -1;
    struct pollfd streams[2] = {{-1, POLLIN, 0}, {-1, POLLIN, 0}};
    if (!start(arguments, surroundings, &pid, &silent_input, streams, error))
        return false;
    g_autoptr(GString) messages = g_string_new("");
    bool is_whole = drain(pid, streams, messages);
    while (waitpid(pid, &report->status, 0) < 0 && errno == EINTR)
        continue;
    const int descriptors[] = {silent_input, streams[0].fd, streams[1].fd};
    for (size_t i = 0; i < G_N_ELEMENTS(descriptors); i++)
        if (descriptors[i] >= 0)
            close(descriptors[i]);
    read_messages(messages->str, g_str_equal(arguments[0], "record"), report);
    return (is_whole && !caught_signal) || fail(error, "it was stopped");
}

void exit_report_clear(struct exit_report *report)
{
    g_free(report->complaint);
    g_free(report->last_line);
}

struct mailbox mailbox_new(void)
{
    struct mailbox mailbox = {.fd = memfd_create("cputwin-mailbox", MFD_CLOEXEC)};
    g_snprintf(mailbox.path, sizeof mailbox.path, "/proc/%d/fd/%d", getpid(), mailbox.fd);
    return mailbox;
}

void mailbox_clear(struct mailbox *mailbox)
{
    close(mailbox->fd);
}
