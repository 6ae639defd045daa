#include "syscalls.h"

#include "base/arith.h"
#include "clock.h"
#include "cpus.h"
#include "exec.h"
#include "guest.h"
#include "ledger.h"
#include "mappings.h"
#include "timers.h"
#include "waits.h"
#include "writer.h"

#include <sys/resource.h>
#include <sys/sysinfo.h>

static bool reads_clock(enum call_kind kind)
{
    return kind >= CALL_CLOCK_GETTIME && kind <= CALL_GETRUSAGE;
}

void syscalls_enter(uint64_t id, unsigned vcpu, int64_t number, uint64_t a1, uint64_t a2,
                    uint64_t a3, uint64_t a4, uint64_t a5, uint64_t a6, uint64_t a7, uint64_t a8)
{
    (void)id, (void)vcpu, (void)a7, (void)a8;
    struct call *call = &current_call;
    *call = (struct call){call_kind_of(number), {a1, a2, a3, a4, a5, a6}, true, false};
    ledger_enter(plugin.stream->ledger, number, call->args);
    bool in_vdso = call->kind == CALL_GETTIMEOFDAY || call->kind == CALL_TIME ||
                   call->kind == CALL_GETCPU ||
                   (call->kind == CALL_CLOCK_GETTIME && !clock_counts_cpu((clockid_t)a1));
    writer_event(in_vdso ? EVENT_CLOCK : EVENT_SYSCALL, NULL, 0, NULL, 0);
    if (reads_clock(call->kind))
        plugin.stream->read_clock = true;
    if (call->kind == CALL_EXECVE)
        exec_follow(call);
    if (call->kind >= CALL_CLOCK_GETTIME)
        return;
    waits_enter(call);
    if (call->kind == CALL_OPEN || call->kind == CALL_OPENAT)
        cpus_enter_open(call->args[call->kind == CALL_OPENAT]);
    enum effect effect = call_effect(call);
    if (effect == EFFECT_THREAD || effect == EFFECT_FORK)
        plugin.newborn = writer.answer.newborn;
    plugin.other_threads += (effect == EFFECT_THREAD) - (effect == EFFECT_EXIT_THREAD);
    if (effect == EFFECT_EXIT && plugin.other_threads) /* QEMU would wait for them to stop */
        _exit((int)a1);
}

static int32_t rusage_subject(int who)
{
    return who == RUSAGE_THREAD ? 0 : who == RUSAGE_CHILDREN ? SUBJECT_CHILDREN : SUBJECT_PROCESS;
}

static void answer_rusage(int32_t subject, uint64_t address)
{
    struct reading reading = clock_read(subject);
    struct rusage usage = {.ru_utime = ns_timeval(reading.user_ns),
                           .ru_stime = ns_timeval(reading.kernel_ns)};
    guest_write(address, &usage, sizeof usage); /* the rest would describe QEMU */
}

/* Overwrites the host's answer. preload.c handles those that come back in a register. */
static void answer_clock(const struct call *call)
{
    const uint64_t *args = call->args;
    if (call->kind == CALL_CLOCK_GETTIME) {
        struct timespec time = ns_timespec(clock_now((clockid_t)args[0]));
        guest_write(args[1], &time, sizeof time);
    } else if (call->kind == CALL_GETTIMEOFDAY) {
        struct timeval time = ns_timeval(clock_now(CLOCK_REALTIME));
        guest_write(args[0], &time, sizeof time);
    } else if (call->kind == CALL_GETRUSAGE) {
        answer_rusage(rusage_subject((int)args[0]), args[1]);
    } else if (call->kind == CALL_SYSINFO) {
        int64_t uptime = clock_now(CLOCK_BOOTTIME) / NS_PER_SECOND;
        guest_write(args[0] + offsetof(struct sysinfo, uptime), &uptime, sizeof uptime);
    }
}

/* Hash seeds come from here, and runs must repeat. */
static void answer_getrandom(uint64_t address, uint64_t bytes)
{
    uint64_t words[512];
    for (uint64_t done = 0; done < bytes; done += sizeof words) {
        size_t step = min_u64(bytes - done, sizeof words);
        for (size_t i = 0; i < divide_up(step, sizeof *words); i++)
            words[i] = random_next(&plugin.stream->random);
        guest_write(address + done, words, step);
    }
}

static void follow_call(const struct call *call, uint64_t result)
{
    if (call->kind == CALL_COPY)
        writer_event(EVENT_COPY, &result, 1, NULL, 0);
    else if (call->kind == CALL_GETRANDOM)
        answer_getrandom(call->args[0], result);
    else if (call->kind == CALL_CLOSE)
        timers_close((int)call->args[0]);
    else if (call->kind == CALL_WAIT4 && result && call->args[3])
        answer_rusage((int32_t)result, call->args[3]);
    else
        mappings_follow(call, result);
}

void syscalls_leave(uint64_t id, unsigned vcpu, int64_t number, int64_t result)
{
    (void)id, (void)vcpu, (void)number;
    struct call *call = &current_call;
    call->is_active = false;
    ledger_leave(plugin.stream->ledger, result);
    cpus_leave_open(result);
    if (call->kind < CALL_CLOCK_GETTIME)
        waits_leave(call, result);
    if (call_effect(call) == EFFECT_THREAD && result < 0)
        plugin.other_threads--;
    if (call->kind == CALL_EXIT) /* a signal came first, and QEMU will make the call again */
        plugin.other_threads++;
    if (result < 0)
        return;
    answer_clock(call);
    follow_call(call, (uint64_t)result);
}
