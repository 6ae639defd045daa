/* main.c: the standalone probe's options and output. */
#include "code.h"
#include "cores.h"
#include "runner.h"

#include <errno.h>
#include <getopt.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { EXIT_BAD_INPUT = 2, EXIT_INTERRUPTED = 130, RUN_SECONDS = 52 };

static const char help[] =
    "Usage: cputwin-probe [OPTION...]\n"
    "Measures this processor by timing alone, and prints what it finds.\n"
    "\n"
    "  --only KEY,...  measure only these, such as core.rob, l1d or memory\n"
    "  --list          name the keys\n"
    "  --cpu N         measure this CPU; the default is one of each kind\n"
    "  --json FILE     also write the results and raw curves to FILE; - for stdout\n"
    "  --no-table      print no table\n"
    "\n"
    "`cputwin probe --from FILE` turns the JSON into a machine file and a page.\n";

struct options {
    const char *only, *json_path, *cpu;
    bool has_table;
};

static _Noreturn __attribute__((format(printf, 1, 2))) void refuse(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("cputwin: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    exit(EXIT_BAD_INPUT);
}

static struct options parse_options(int argc, char **argv)
{
    static const struct option known[] = {{"only", required_argument, NULL, 'o'},
                                          {"cpu", required_argument, NULL, 'c'},
                                          {"json", required_argument, NULL, 'j'},
                                          {"no-table", no_argument, NULL, 'n'},
                                          {"list", no_argument, NULL, 'l'},
                                          {"help", no_argument, NULL, 'h'},
                                          {0}};
    struct options options = {.has_table = true};
    for (int letter; (letter = getopt_long(argc, argv, "h", known, NULL)) != -1;) {
        if (letter == '?')
            refuse("see `%s --help`", argv[0]);
        if (letter == 'h')
            fputs(help, stdout);
        if (letter == 'l')
            runner_list(stdout);
        if (letter == 'h' || letter == 'l')
            exit(0);
        options.only = letter == 'o' ? optarg : options.only;
        options.cpu = letter == 'c' ? optarg : options.cpu;
        options.json_path = letter == 'j' ? optarg : options.json_path;
        options.has_table &= letter != 'n';
    }
    if (optind < argc)
        refuse("'%s' is not an option; see `%s --help`", argv[optind], argv[0]);
    char *unknown = runner_unknown_key(options.only);
    if (unknown) {
        runner_list(stderr);
        refuse("the probe does not measure '%s'; its groups and keys are above", unknown);
    }
    return options;
}

static int parse_cpu(const char *text, const int *cpus, size_t count)
{
    char *end;
    long cpu = strtol(text, &end, 10);
    for (size_t i = 0; i < count && end > text && !*end; i++)
        if (cpus[i] == cpu)
            return cpus[i];
    refuse("--cpu is '%s', which is not among the %zu CPUs that it may use, from %d to %d", text,
           count, cpus[0], cpus[count - 1]);
}

/* Opened to append, so that an earlier file lasts until there is something to replace it. */
static FILE *open_json(const char *path)
{
    FILE *file = strcmp(path, "-") == 0 ? stdout : fopen(path, "a");
    if (!file)
        refuse("cannot write %s: %s", path, strerror(errno));
    return file;
}

static void write_json(FILE *file, const char *path, const struct probe_results *results)
{
    if (file != stdout)
        file = freopen(path, "w", file);
    if (file)
        probe_print_json(file, results);
    if (!file || ferror(file) || fclose(file) != 0)
        refuse("cannot write %s: %s", path, strerror(errno));
}

static void interrupt(int signal_number)
{
    (void)signal_number;
    probe_is_interrupted = 1;
}

static struct probe_results *probe_core(int cpu, const int *cpus, size_t count,
                                        struct run_plan plan)
{
    struct probe probe = {.results = probe_results_new(), .seed = 1, cpus, count};
    probe.results->cpu = cpu;
    probe.results->cpu_name = cores_name(cpu);
    text_set(&probe.results->isa, "%s", code_target->isa);
    if (!pin_to(cpu))
        probe_warn(probe.results, "it could not stay on CPU %d, so it may have seen others", cpu);
    runner_run(&probe, plan);
    return probe.results;
}

int main(int argc, char **argv)
{
    static int cpus[MOST_CPUS], chosen[MOST_CPUS];
    struct options options = parse_options(argc, argv);
    size_t count = cores_allowed(cpus), kinds = 1;
    if (options.cpu)
        chosen[0] = parse_cpu(options.cpu, cpus, count);
    else
        kinds = cores_of_each_kind(cpus, count, chosen);
    FILE *json = options.json_path ? open_json(options.json_path) : NULL;
    static const int endings[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < sizeof endings / sizeof *endings; i++)
        sigaction(endings[i], &(struct sigaction){.sa_handler = interrupt, .sa_flags = SA_RESTART},
                  NULL);

    struct probe_results *results = NULL, **last = &results;
    for (size_t i = 0; i < kinds && !(i && probe_is_interrupted); i++, last = &(*last)->next)
        *last = probe_core(
            chosen[i], cpus, count,
            (struct run_plan){options.only, i > 0, options.cpu, RUN_SECONDS / (double)kinds});
    if (options.has_table)
        probe_print_table(json == stdout ? stderr : stdout, results);
    if (json && (json == stdout || !probe_results_are_void(results) || ftell(json) <= 0))
        write_json(json, options.json_path, results);
    probe_results_free(results);
    return probe_is_interrupted ? EXIT_INTERRUPTED : 0;
}
