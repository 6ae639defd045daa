/* process.h: runs another cputwin to its end, from any thread, and stops them all on request.
 *
 * A child has a process group of its own and no terminal, so that Ctrl-C cannot reach a program
 * that would then end early with a good status. It is killed instead, and also dies with this
 * process.
 */
#pragma once

#include "base/error.h"

/* What a program finds around it, which can change its cycle count. */
struct surroundings {
    char **environment;
    char *folder;
    char *input;         /* a path; or empty, for a pipe that stays open and silent */
    bool writes_to_null; /* its standard output is /dev/null, and not a pipe that is drained */
};

struct exit_report {
    int status;      /* as waitpid gives it */
    char *complaint; /* cputwin's last message, without its name; may be empty */
    char *last_line; /* the last that the program wrote to stderr; may be empty */
};

/* `arguments` follow the executable's name. Fails if it cannot start, or was stopped. */
bool process_run(char *const *arguments, const struct surroundings *surroundings,
                 struct exit_report *report, GError **error);
void exit_report_clear(struct exit_report *report);
typedef struct exit_report exit_report_t;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(exit_report_t, exit_report_clear)

/* A file for a child to write. It is in memory, so a full disk cannot lose it, and has a path, so
 * the program gets no descriptor that it would lack in a single run. */
struct mailbox {
    int fd;
    char path[48];
};

struct mailbox mailbox_new(void);
void mailbox_clear(struct mailbox *mailbox);
typedef struct mailbox mailbox_t;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(mailbox_t, mailbox_clear)

/* From now on, SIGINT, SIGTERM and SIGHUP stop the children, and not this process. */
void process_catch_signals(void);

/* The one that came, or 0. */
int process_caught_signal(void);

/* The children also stop while `fd` is readable. -1 is none. */
void process_stop_on_input(int fd);

bool process_must_stop(void);
