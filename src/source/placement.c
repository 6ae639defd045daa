#include "source/placement.h"

#include "source/order.h"

#include <errno.h>

enum {
    WAKER_SLICES = 4, /* a thread that has slept waits for at most this part of a slice */
    PAIRING_NS =
        10000 /* a hardware thread that idles for longer takes a lone thread from elsewhere */
};

static bool allows(const struct task *task, int32_t cpu)
{
    return task->affinity.bits[cpu / 64] >> cpu % 64 & 1;
}

static bool is_open(const struct run *run, const struct task *task, int32_t cpu)
{
    return !run->cpus[cpu].task && allows(task, cpu);
}

static int32_t choose_cpu(const struct run *run, const struct task *task)
{
    if (task->cpu != NO_CPU && is_open(run, task, task->cpu))
        return task->cpu;
    int32_t first = NO_CPU;
    for (int32_t cpu = 0; cpu < (int32_t)run->cpu_count; cpu++) {
        if (is_open(run, task, cpu) && (!run->cpus[cpu].latest || run->has_smt))
            return cpu;
        first = first == NO_CPU && is_open(run, task, cpu) ? cpu : first;
    }
    return first;
}

/* Pairing or parting drains the sibling. */
static void refresh_sibling(struct run *run, int32_t cpu)
{
    struct task *sibling = run->has_smt ? run->cpus[cpu ^ 1].task : NULL;
    if (sibling)
        sibling->cycle = thread_cycle(sibling->thread);
}

static void place(struct run *run, struct task *task, int32_t cpu)
{
    placement_forget(run, task);
    thread_place(run->simulation, task->thread, (uint32_t)cpu);
    run->cpus[cpu].task = run->cpus[cpu].latest = task;
    task->state = TASK_RUNNING;
    task->cpu = cpu;
    task->began_cycle = task->cycle = thread_cycle(task->thread);
    task->was_woken = false;
    g_ptr_array_add(run->running, task);
    refresh_sibling(run, cpu);
}

void placement_add(struct run *run, struct task *task)
{
    int32_t cpu = choose_cpu(run, task);
    task->state = TASK_QUEUED;
    if (cpu != NO_CPU) {
        place(run, task, cpu);
        return;
    }
    GList *before = task->was_woken ? run->queue.head : NULL;
    while (before && ((const struct task *)before->data)->was_woken)
        before = before->next;
    g_queue_insert_before(&run->queue, before, task);
}

static GList *first_waiter(const struct run *run, int32_t cpu)
{
    GList *link = run->queue.head;
    while (link && (!allows(link->data, cpu) || ((const struct task *)link->data)->fate))
        link = link->next;
    return link;
}

static void vacate(struct run *run, struct task *task, bool switches)
{
    if (switches) {
        thread_enter(run->simulation, task->thread);
        thread_charge(run->simulation, KERNEL_SWITCHES, 1);
    }
    order_release(run, task, true);
    run->cpus[task->cpu].idle_cycle = thread_cycle(task->thread);
    thread_leave(run->simulation, task->thread);
    run->cpus[task->cpu].task = NULL;
    g_ptr_array_remove(run->running, task);
    refresh_sibling(run, task->cpu);
    GList *waiter = first_waiter(run, task->cpu);
    if (waiter) {
        place(run, waiter->data, task->cpu);
        g_queue_delete_link(&run->queue, waiter);
    }
}

void placement_remove(struct run *run, struct task *task, bool switches)
{
    if (task->state == TASK_RUNNING)
        vacate(run, task, switches);
    else
        g_queue_remove(&run->queue, task);
    task->state = TASK_BLOCKED;
}

void placement_forget(struct run *run, const struct task *task)
{
    if (task->cpu != NO_CPU && run->cpus[task->cpu].latest == task)
        run->cpus[task->cpu].latest = NULL;
}

static bool must_give_way(const struct run *run, const struct task *task)
{
    double slice = run->machine->kernel.time_slice_ms * 1e6 * run->machine->clock_ghz;
    double used = (double)task->cycle - (double)task->began_cycle;
    GList *waiter =
        task->yields || used * WAKER_SLICES >= slice ? first_waiter(run, task->cpu) : NULL;
    return waiter && (task->yields || used >= slice || ((struct task *)waiter->data)->was_woken);
}

/* A lower core on which a lone thread has had no sibling for a while; or NO_CPU. */
static int32_t find_partner(const struct run *run, const struct task *task)
{
    uint64_t patience = (uint64_t)(PAIRING_NS * run->machine->clock_ghz);
    for (int32_t cpu = 0; run->has_smt && !run->cpus[task->cpu ^ 1].task && cpu < (task->cpu & ~1);
         cpu++)
        if (is_open(run, task, cpu) && run->cpus[cpu ^ 1].task &&
            task->cycle > run->cpus[cpu].idle_cycle + patience)
            return cpu;
    return NO_CPU;
}

bool placement_review(struct run *run, struct task *task)
{
    int32_t partner = find_partner(run, task);
    bool moves = partner != NO_CPU || !allows(task, task->cpu) || must_give_way(run, task);
    task->yields = false;
    if (!moves)
        return false;
    vacate(run, task, true);
    if (partner != NO_CPU)
        place(run, task, partner);
    else
        placement_add(run, task);
    return true;
}

int placement_restrict(struct run *run, struct task *task, struct cpu_set cpus)
{
    struct cpu_set allowed = {0};
    uint64_t any = 0;
    for (uint32_t cpu = 0; cpu < run->cpu_count; cpu++)
        any |= allowed.bits[cpu / 64] |= cpus.bits[cpu / 64] & UINT64_C(1) << cpu % 64;
    if (!any)
        return EINVAL;
    task->affinity = allowed;
    if (task->state == TASK_QUEUED && choose_cpu(run, task) != NO_CPU) {
        struct moment now = run_moment(run);
        g_queue_remove(&run->queue, task);
        thread_wake(run->simulation, task->thread, &now, false);
        placement_add(run, task);
    }
    return 0;
}
