#include "team.h"

#include "claims.h"

#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdlib.h>

enum { STACK_BYTES = 256 << 10 };

struct gate {
    sem_t opened;
    bool is_complete; /* the whole team has been started */
};

struct member {
    struct team *team;
    struct gate *gate;
    size_t index;
    pthread_t thread;
};

static void *serve(void *context)
{
    struct member *member = context;
    while (sem_wait(&member->gate->opened) != 0) {
    }
    if (member->gate->is_complete)
        member->team->work(member->team, member->index);
    return NULL;
}

static bool start_member(struct member *member, int cpu)
{
    cpu_set_t set;
    CPU_ZERO(&set);
    CPU_SET(cpu, &set);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    bool has_started = pthread_attr_setaffinity_np(&attributes, sizeof set, &set) == 0 &&
                       pthread_create(&member->thread, &attributes, serve, member) == 0;
    pthread_attr_destroy(&attributes);
    return has_started;
}

bool team_run(const struct probe *probe, const int *cpus, size_t size,
              void (*work)(struct team *team, size_t member), void *context)
{
    struct team team = {size, context, work};
    struct gate gate;
    struct member *members = must_resize(NULL, size * sizeof *members);
    sem_init(&gate.opened, 0, 0);
    size_t started = 1;
    for (; started < size; started++) {
        members[started] = (struct member){&team, &gate, started};
        if (!start_member(&members[started], cpus[started]))
            break;
    }
    gate.is_complete = started == size && pin_to(cpus[0]);
    for (size_t i = 1; i < started; i++)
        sem_post(&gate.opened);
    if (gate.is_complete)
        work(&team, 0);
    for (size_t i = 1; i < started; i++)
        pthread_join(members[i].thread, NULL);
    pin_to(probe->results->cpu);
    sem_destroy(&gate.opened);
    free(members);
    return gate.is_complete;
}

void team_meet(struct team *team, size_t meeting)
{
    atomic_fetch_add(&team->arrivals, 1);
    while (atomic_load(&team->arrivals) < meeting * team->size) {
    }
}

size_t team_cores(const struct probe *probe, int *cpus)
{
    cpu_set_t seen;
    CPU_ZERO(&seen);
    CPU_SET(claimed_core(probe->results->cpu), &seen);
    cpus[0] = probe->results->cpu;
    size_t count = 1;
    for (size_t i = 0; i < probe->cpu_count; i++) {
        int core = claimed_core(probe->cpus[i]);
        if (!CPU_ISSET(core, &seen))
            cpus[count++] = probe->cpus[i];
        CPU_SET(core, &seen);
    }
    return count;
}

int team_sibling(const struct probe *probe)
{
    int core = claimed_core(probe->results->cpu);
    for (size_t i = 0; i < probe->cpu_count; i++)
        if (probe->cpus[i] != probe->results->cpu && claimed_core(probe->cpus[i]) == core)
            return probe->cpus[i];
    return -1;
}
