#include "cli/options.h"

#include "base/suggest.h"

#include <errno.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    MOST_OPTIONS = 32,
    DEFAULT_SECONDS = 60,
    MOST_SECONDS = 1000000,
    DEFAULT_MEBIBYTES = 4096,
};

static const struct option_spec model_options[] = {
    {"--set", "NAME=SIZE", "give a parameter another value (repeatable)", .repeats = true},
    {"--mapping", "NAME", "use only this mapping (repeatable)", .repeats = true},
    {0},
};

static const struct option_spec common_options[] = {
    {.name = "--json", .help = "print the result as JSON"},
    {.name = "--timeout",
     "SECONDS",
     "stop with exit status 3 after this long (default 60; report 600)"},
    {.name = "--max-memory", "MIB", "the most memory for each process (default 4096)"},
    {"--jobs", "COUNT", "processes that work at once (default: one a core)", .alias = "-j"},
    {.name = "--help", .help = "show this text", .alias = "-h"},
    {0},
};

/* Lists the command's options, and gives their number. */
static size_t list_options(const struct command *command, const struct option_spec **specs)
{
    const struct option_spec *tables[] = {
        command->options, command->reads_model ? model_options : NULL, common_options};
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        for (const struct option_spec *spec = tables[i]; spec && spec->name; spec++)
            specs[count++] = spec;
    }
    return count;
}

static const char *operand_name(const struct command *command)
{
    return command->reads_model ? "MODEL" : command->operand;
}

void options_print_help(const struct command *command, FILE *out)
{
    const struct option_spec *specs[MOST_OPTIONS];
    size_t count = list_options(command, specs);
    fprintf(out, "Usage: pare %s", command->name);
    if (operand_name(command))
        fprintf(out, command->default_operand ? " [%s]" : " %s", operand_name(command));
    if (command->second_operand)
        fprintf(out, " %s", command->second_operand);
    for (size_t i = 0; i < count; i++) {
        if (specs[i]->required)
            fprintf(out, " %s %s", specs[i]->alias ? specs[i]->alias : specs[i]->name,
                    specs[i]->value);
    }
    fprintf(out, " [OPTIONS]\n\n%s\n\nOptions:\n", command->details);
    for (size_t i = 0; i < count; i++) {
        const struct option_spec *spec = specs[i];
        char *usage = format("%s%s%s %s", spec->alias ? spec->alias : "", spec->alias ? ", " : "",
                             spec->name, spec->value ? spec->value : "");
        fprintf(out, "  %-22s %s\n", usage, spec->help);
        free(usage);
    }
    fprintf(out, "\nExample:\n  %s\n", command->example);
}

const char *option_value(const struct invocation *call, const char *name, int nth)
{
    for (size_t i = 0; i < call->given_count; i++) {
        if (strcmp(call->given[i].spec->name, name) == 0 && nth-- == 0)
            return call->given[i].value;
    }
    return NULL;
}

const char **option_values(const struct invocation *call, const char *name, int *count)
{
    const char **values = allocate(call->given_count + 1, sizeof *values);
    for (*count = 0; (values[*count] = option_value(call, name, *count));)
        ++*count;
    return values;
}

/* Whether a value touches a one-letter option, as in -j4 or a compiler's -DN=4. */
static bool touches_value(const struct option_spec *spec, const char *word)
{
    return spec->value && spec->alias && strncmp(word, spec->alias, 2) == 0 && word[2] &&
           word[2] != '=';
}

static const struct option_spec *find_option(struct invocation *call, const char *word)
{
    const struct option_spec *specs[MOST_OPTIONS];
    const char *names[MOST_OPTIONS];
    size_t count = list_options(call->command, specs);
    char *name = format("%.*s", (int)strcspn(word, "="), word);
    const struct option_spec *found = NULL;
    for (size_t i = 0; i < count; i++) {
        names[i] = specs[i]->name;
        if (strcmp(name, names[i]) == 0 ||
            (specs[i]->alias && strcmp(name, specs[i]->alias) == 0) ||
            touches_value(specs[i], word))
            found = specs[i];
    }
    if (!found) {
        report_error(&call->diagnostics, NOWHERE, "'pare %s' has no option '%s'",
                     call->command->name, name);
        suggest_name(&call->diagnostics, name, names, count);
    }
    free(name);
    return found;
}

/* Reads the option at `words[0]`, and gives how many words it took, or 0 after a message. */
static int read_option(struct invocation *call, char **words)
{
    const struct option_spec *spec = find_option(call, words[0]);
    if (!spec)
        return 0;
    const char *before_value = touches_value(spec, words[0]) ? words[0] + 1 : strchr(words[0], '=');
    const char *value = !spec->value ? "" : before_value ? before_value + 1 : words[1];
    if (!value)
        report_error(&call->diagnostics, NOWHERE, "%s needs a value: %s %s", spec->name, spec->name,
                     spec->value);
    else if (before_value && !spec->value)
        report_error(&call->diagnostics, NOWHERE, "%s takes no value", spec->name);
    else if (spec->value && !spec->repeats && option_value(call, spec->name, 0))
        report_error(&call->diagnostics, NOWHERE, "%s is given twice; keep one", spec->name);
    if (call->diagnostics.errors)
        return 0;
    call->given = grow(call->given, call->given_count, sizeof *call->given);
    call->given[call->given_count++] = (struct given_option){spec, value};
    return spec->value && !before_value ? 2 : 1;
}

static int read_operand(struct invocation *call, const char *word)
{
    if (operand_name(call->command) && !call->model_path) {
        call->model_path = word;
        return 1;
    }
    if (call->command->second_operand && !call->second_path) {
        call->second_path = word;
        return 1;
    }
    report_error(&call->diagnostics, NOWHERE, "unexpected argument '%s'", word);
    if (strchr(word, '='))
        report_remedy(&call->diagnostics, "to choose a size, write --set %s", word);
    else
        report_remedy(&call->diagnostics, "see 'pare %s --help'", call->command->name);
    return 0;
}

bool option_integer(struct invocation *call, const char *name, long long least, long long most,
                    long long *value)
{
    const char *text = option_value(call, name, 0);
    if (!text)
        return true;
    char *end = NULL;
    errno = 0;
    *value = strtoll(text, &end, 10);
    if (end != text && !*end && !errno && least <= *value && *value <= most)
        return true;
    report_error(&call->diagnostics, NOWHERE, "%s takes a whole number from %lld to %lld, not '%s'",
                 name, least, most, text);
    return false;
}

static double read_timeout(struct invocation *call)
{
    const char *text = option_value(call, "--timeout", 0);
    if (!text)
        return call->command->default_seconds ? call->command->default_seconds : DEFAULT_SECONDS;
    char *end = NULL;
    double seconds = strtod(text, &end);
    if (!(seconds > 0 && seconds <= MOST_SECONDS) || (*end && strcmp(end, "s") != 0))
        report_error(&call->diagnostics, NOWHERE,
                     "--timeout takes seconds, above 0 and up to %d, not '%s'", MOST_SECONDS, text);
    return seconds;
}

static void read_limits(struct invocation *call)
{
    cpu_set_t cores;
    long long jobs = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
    long long mebibytes = DEFAULT_MEBIBYTES;
    option_integer(call, "--jobs", 1, CPU_SETSIZE, &jobs);
    option_integer(call, "--max-memory", 1, 1LL << 30, &mebibytes);
    double seconds = read_timeout(call);
    call->limits = (struct limits){
        .seconds = seconds,
        .deadline = seconds_now() + seconds,
        .memory = (uint64_t)mebibytes << 20,
        .jobs = (int)jobs,
        .progress = isatty(STDERR_FILENO),
    };
}

static void check_required(struct invocation *call)
{
    const struct command *command = call->command;
    if (operand_name(command) && !call->model_path)
        report_error(&call->diagnostics, NOWHERE, "'pare %s' needs %s", command->name,
                     command->reads_model ? "a model file" : command->operand);
    if (command->second_operand && !call->second_path)
        report_error(&call->diagnostics, NOWHERE, "'pare %s' needs %s", command->name,
                     command->second_operand);
    for (const struct option_spec *spec = command->options; spec && spec->name; spec++) {
        if (spec->required && !option_value(call, spec->name, 0) &&
            !(spec->unless && option_value(call, spec->unless, 0)))
            report_error(&call->diagnostics, NOWHERE, "'pare %s' needs %s %s", command->name,
                         spec->alias ? spec->alias : spec->name, spec->value);
    }
    if (call->diagnostics.errors)
        report_remedy(&call->diagnostics, "for example: %s", command->example);
}

bool options_read(struct invocation *call, int count, char **words)
{
    bool has_options = true;
    for (int at = 0; at < count;) {
        bool is_option = has_options && words[at][0] == '-' && words[at][1];
        if (is_option && strcmp(words[at], "--") == 0) {
            has_options = false;
            at++;
            continue;
        }
        int taken = is_option ? read_option(call, words + at) : read_operand(call, words[at]);
        if (!taken)
            return false;
        at += taken;
    }
    if (option_value(call, "--help", 0))
        return true;
    if (!call->model_path)
        call->model_path = call->command->default_operand;
    check_required(call);
    read_limits(call);
    call->choices.settings = option_values(call, "--set", &call->choices.setting_count);
    call->choices.mappings = option_values(call, "--mapping", &call->choices.mapping_count);
    call->json = option_value(call, "--json", 0) != NULL;
    return call->diagnostics.errors == 0;
}

void options_free(struct invocation *call)
{
    free((void *)call->choices.settings);
    free((void *)call->choices.mappings);
    free(call->given);
}
