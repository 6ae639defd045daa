/* ledger.h: a list of the files that the program touches, by which a sweep knows a stale result.
 *
 * Each entry is a use's letter, the file's stamp just before the call, a space, an absolute path
 * and a NUL. Every process appends to the one file, whose path is empty if no list is wanted.
 */
#pragma once

#include <stdint.h>
#include <stdio.h>
#include <sys/stat.h>

/* cputwin takes the ledger's path from it. The program does not see it. */
#define LEDGER_VARIABLE "CPUTWIN_LEDGER"

enum ledger_use {
    LEDGER_LOOKS = 'l',
    LEDGER_READS = 'r',
    LEDGER_WRITES = 'w',
    LEDGER_OWNS = 'o', /* changes it in a way that counts on being its only user */
};

struct stamp {
    char text[64];
};

/* "none", "folder", "special", or a regular file's size and date. */
static inline struct stamp ledger_stamp(const char *path)
{
    struct stat status;
    struct stamp stamp = {"none"};
    if (stat(path, &status) != 0)
        return stamp;
    if (!S_ISREG(status.st_mode))
        return S_ISDIR(status.st_mode) ? (struct stamp){"folder"} : (struct stamp){"special"};
    snprintf(stamp.text, sizeof stamp.text, "%jd@%jd.%09ld", (intmax_t)status.st_size,
             (intmax_t)status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
    return stamp;
}

/* Around each system call. */
void ledger_enter(const char *ledger, int64_t number, const uint64_t *args);
void ledger_leave(const char *ledger, int64_t result);
