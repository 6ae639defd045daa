/* qemu.h: runs a command under QEMU, and times it on each machine. */
#pragma once

#include "source/job.h"

/* Fails only if the program never started or was refused; however it ends, there are results. */
struct results *qemu_run(const struct job *job, GError **error);
