#include "runner.h"

#include "code.h"
#include "sibling.h"

#include <fnmatch.h>
#include <math.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_STAGES = 64, WORD_BYTES = 80, PASSES = 9, FOREMOST_PASSES = 5 };

struct task {
    const struct stage *stage;
    bool has_run;
    bool is_spoilt; /* by a sibling, or because what it needs has been measured again */
};

struct schedule {
    struct task tasks[MOST_STAGES];
    size_t count;
};

static const struct stage *stage_at(size_t index)
{
    static const struct stage *const lists[] = {front_stages, back_stages, class_stages,
                                                memory_stages, chip_stages};
    for (size_t list = 0; list < sizeof lists / sizeof(void *); list++)
        for (const struct stage *stage = lists[list]; stage->name; stage++)
            if (!index--)
                return stage;
    return NULL;
}

/* Takes the next word off a list. */
static bool next_word(const char **list, char word[WORD_BYTES])
{
    if (!*list)
        return false;
    *list += strspn(*list, ", ");
    size_t length = strcspn(*list, ", ");
    snprintf(word, WORD_BYTES, "%.*s", (int)length, *list);
    *list += length;
    return length;
}

static bool is_under(const char *key, const char *beginning)
{
    size_t length = strlen(beginning);
    return strncmp(key, beginning, length) == 0 && key[length] == '.';
}

static bool stage_finds(const struct stage *stage, const char *key)
{
    char pattern[WORD_BYTES];
    for (const char *list = stage->keys; next_word(&list, pattern);)
        if (fnmatch(pattern, key, 0) == 0 || is_under(pattern, key))
            return true;
    return (stage->finds && stage->finds(key)) || strcmp(key, probe_group_names[stage->group]) == 0;
}

static const struct stage *stage_for(const char *key)
{
    const struct stage *stage;
    for (size_t i = 0; (stage = stage_at(i)) && !stage_finds(stage, key);)
        i++;
    return stage;
}

char *runner_unknown_key(const char *only)
{
    char key[WORD_BYTES] = "";
    if (only && !only[strspn(only, ", ")])
        return strdup(only);
    while (next_word(&only, key))
        if (!stage_for(key))
            return strdup(key);
    return NULL;
}

void runner_list(FILE *out)
{
    for (size_t i = 0; stage_at(i); i++)
        fprintf(out, "%-8s %s\n", probe_group_names[stage_at(i)->group], stage_at(i)->keys);
}

static void schedule_stage(struct schedule *schedule, const struct stage *stage)
{
    for (size_t i = 0; i < schedule->count; i++)
        if (schedule->tasks[i].stage == stage)
            return;
    char key[WORD_BYTES];
    for (const char *list = stage->needs; next_word(&list, key);)
        if (stage_for(key))
            schedule_stage(schedule, stage_for(key));
    schedule->tasks[schedule->count++] = (struct task){.stage = stage};
}

static bool is_wanted(const struct stage *stage, struct run_plan plan)
{
    char key[WORD_BYTES];
    for (const char *list = plan.only; next_word(&list, key);)
        if (stage_finds(stage, key))
            return true;
    return !plan.only;
}

static void show_progress(const char *name, size_t done, size_t count)
{
    if (!isatty(STDERR_FILENO) && name)
        fprintf(stderr, "[%zu/%zu] %s\n", done + 1, count, name);
    else if (name)
        fprintf(stderr, "\r\033[K[%zu/%zu] %s", done + 1, count, name);
    else if (isatty(STDERR_FILENO))
        fputs("\r\033[K", stderr);
}

static void skip_stage(struct probe *probe, const struct stage *stage, const char *reason)
{
    char key[WORD_BYTES];
    for (const char *list = stage->keys; next_word(&list, key);)
        if (!strpbrk(key, "*?[") && !finding_get(probe->results, key))
            finding_inconclusive(
                finding_add(probe->results, key, stage->name, stage->group, IN_ENTRIES), reason);
    for (struct finding *finding = probe->results->findings; finding; finding = finding->next)
        finding->owner = finding->owner ? finding->owner : stage;
}

/* A sibling can only take capacity and throughput away, and add time. */
static void doubt_shared(struct finding *finding)
{
    if (finding->status != STATUS_MEASURED || finding->unit == IN_GHZ)
        return;
    if (finding->unit == IN_CYCLES || finding->unit == IN_NS || finding->unit == IN_RATIO ||
        finding->unit == IN_SWITCH) {
        text_set(&finding->reason, "an SMT sibling was busy, which may have changed it");
        finding->low =
            finding->unit == IN_SWITCH ? finding->low : fmin(finding->low, finding->value / 2);
    } else {
        finding_at_least(finding, finding->value, "only seen while an SMT sibling was busy");
    }
}

static void spoil(struct probe *probe, struct task *task)
{
    task->is_spoilt = true;
    for (struct finding *finding = probe->results->findings; finding; finding = finding->next)
        if (finding->owner == task)
            doubt_shared(finding);
}

/* What an earlier run of the stage found, and this one did not, is dropped. */
static void run_task(struct probe *probe, struct task *task, double patience_ns)
{
    struct sampler *sampler = &probe->sampler;
    sampler->patience_ns = patience_ns;
    sampler->estimates = sampler->shared_estimates = 0;
    size_t haunt_count = sampler->haunts.count;
    if (task->stage->group == GROUP_CHIP) { /* there it matters which CPU is which */
        pin_to(probe->results->cpu);
        sampler->haunts.count = 1;
    }
    task->stage->run(probe);
    sampler->haunts.count = haunt_count;
    if (!probe_is_interrupted)
        findings_remove(probe->results, task);
    for (struct finding *finding = probe->results->findings; finding; finding = finding->next) {
        if (!finding->owner && probe_is_interrupted)
            finding_inconclusive(finding, "the run was interrupted");
        finding->owner = finding->owner ? finding->owner : task;
    }
    task->has_run = true;
    task->is_spoilt = false;
    if (sampler->shared_estimates * 20 > sampler->estimates || sampler->may_be_shared)
        spoil(probe, task);
}

static void spoil_dependents(struct schedule *schedule, const struct stage *stage)
{
    char key[WORD_BYTES];
    for (struct task *task = schedule->tasks; task < schedule->tasks + schedule->count; task++)
        for (const char *list = task->stage->needs; next_word(&list, key);)
            task->is_spoilt |= task->has_run && stage_finds(stage, key);
}

/* The time that the stages yet to run leave free. */
static double spare_ns(const struct schedule *schedule, double deadline_ns)
{
    double spare = deadline_ns - now_ns();
    for (size_t i = 0; i < schedule->count; i++)
        spare -= schedule->tasks[i].has_run ? 0 : schedule->tasks[i].stage->seconds * 1e9;
    return spare;
}

/* What a twin depends on most has first claim on the time that a busy sibling leaves. */
static bool is_foremost(const struct stage *stage)
{
    return is_wanted(
        stage,
        (struct run_plan){
            .only = "core.width,core.rob,core.int_renames,core.vector_renames,core.load_queue,"
                    "core.store_queue,branch.return_stack,branch.mispredict_cycles,l1d.size,"
                    "l2.latency,dtlb.entries"});
}

/* Goes through the stages until none is spoilt or time is up. If the window turns out larger than
 * it first seemed, the sentinel was blind, and every stage so far is spoilt. */
static void run_schedule(struct probe *probe, struct schedule *schedule, const char *no_code,
                         double deadline_ns)
{
    for (size_t turn = 0; turn < PASSES * schedule->count && !probe_is_interrupted; turn++) {
        struct task *task = &schedule->tasks[turn % schedule->count];
        const struct stage *stage = task->stage;
        double spare = spare_ns(schedule, deadline_ns);
        if (task->has_run &&
            (!task->is_spoilt || spare < 1.5e9 * stage->seconds || probe->sampler.may_be_shared))
            continue;
        size_t pass = turn / schedule->count;
        if (!is_foremost(stage) && pass > 0 && pass <= FOREMOST_PASSES)
            continue;
        show_progress(stage->name, turn % schedule->count, schedule->count);
        if (no_code && !stage->is_ahead_of_time) {
            skip_stage(probe, stage, no_code);
            task->has_run = true;
            continue;
        }
        run_task(probe, task, fmin(spare / 3, is_foremost(stage) || pass ? 3e9 : 3e8));
        spoil_dependents(schedule, stage);
        if (sibling_was_hidden(probe))
            for (size_t i = 0; i < schedule->count; i++)
                spoil(probe, &schedule->tasks[i]);
    }
}

void runner_run(struct probe *probe, struct run_plan plan)
{
    double start_ns = now_ns();
    struct schedule schedule = {.count = 0};
    for (size_t i = 0; stage_at(i); i++)
        if (is_wanted(stage_at(i), plan) && !(plan.skips_chip && stage_at(i)->group == GROUP_CHIP))
            schedule_stage(&schedule, stage_at(i));
    probe->sampler.haunts =
        cores_haunts(probe->results->cpu, probe->cpus, probe->cpu_count, plan.keeps_to_core);
    const char *no_timer = sampler_start(&probe->sampler), *no_code = code_open();
    if (no_timer || no_code)
        probe_warn(probe->results, "%s", no_timer ? no_timer : no_code);
    for (size_t i = 0; no_timer && i < schedule.count; i++)
        skip_stage(probe, schedule.tasks[i].stage, no_timer);
    if (!no_timer) {
        if (!no_code)
            sibling_watch(probe, plan.seconds * 1e9 / 4);
        run_schedule(probe, &schedule, no_code, start_ns + plan.seconds * 1e9);
        sibling_report(probe);
    }
    for (size_t i = 0; probe_is_interrupted && i < schedule.count; i++)
        if (!schedule.tasks[i].has_run)
            skip_stage(probe, schedule.tasks[i].stage, "the run was interrupted");
    show_progress(NULL, 0, 0);
    probe->results->seconds = (now_ns() - start_ns) / 1e9;
    probe->results->is_complete = !probe_is_interrupted;
}

struct probe_results *probe_repeat_shared(struct probe *probe, const char *key)
{
    struct probe shared = *probe;
    shared.sampler.sentinel.run = NULL;
    shared.results = probe_results_new();
    shared.results->cpu = probe->results->cpu;
    struct schedule schedule = {.count = 0};
    if (stage_for(key))
        schedule_stage(&schedule, stage_for(key));
    for (size_t i = 0; i < schedule.count; i++)
        if (schedule.tasks[i].stage->is_ahead_of_time || !code_open())
            schedule.tasks[i].stage->run(&shared);
    return shared.results;
}

bool pin_to(int cpu)
{
    cpu_set_t set;
    CPU_ZERO(&set);
    CPU_SET(cpu, &set);
    return sched_setaffinity(0, sizeof set, &set) == 0;
}
