/* The library's jobs, each as a command line for the program. */
#include "library/program.h"
#include "library/protocol.h"
#include "library/result.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char STANDARD_INPUT[] = "/dev/stdin";
static const struct pare_options DEFAULTS;

/* Words that end with NULL. A zeroed line is empty. */
struct line {
    char **words;
    size_t count;
    bool lacks_memory;
};

struct pare_model {
    struct pare_result *result; /* which has the model's text */
    char *name;
    struct line sizes;
};

__attribute__((format(printf, 2, 3))) static void add(struct line *line, const char *pattern, ...)
{
    char **words = realloc(line->words, (line->count + 2) * sizeof *words);
    if (!words) {
        line->lacks_memory = true;
        return;
    }
    line->words = words;
    va_list arguments;
    va_start(arguments, pattern);
    if (vasprintf(&words[line->count], pattern, arguments) < 0)
        line->lacks_memory = true;
    else
        line->count++;
    va_end(arguments);
    words[line->count] = NULL;
}

static void line_free(struct line *line)
{
    while (line->count > 0)
        free(line->words[--line->count]);
    free(line->words);
}

static void add_number(struct line *line, const char *option, int value)
{
    if (value)
        add(line, "%s=%d", option, value);
}

static void add_text(struct line *line, const char *option, const char *value)
{
    if (value)
        add(line, "%s=%s", option, value);
}

static void add_sizes(struct line *line, const char *option, const struct pare_size *sizes,
                      size_t count)
{
    for (size_t i = 0; i < count; i++)
        add(line, "%s=%s=%" PRId64, option, sizes[i].name ? sizes[i].name : "", sizes[i].value);
}

static struct line begin(const char *command, const struct pare_model *model,
                         const struct pare_options *options)
{
    const char *const start[] = {"pare", FOR_LIBRARY, PARE_VERSION, model->name, command, "--json"};
    struct line line = {.lacks_memory = model->sizes.lacks_memory};
    for (size_t i = 0; i < sizeof start / sizeof *start; i++)
        add(&line, "%s", start[i]);
    for (size_t i = 0; i < model->sizes.count; i++)
        add(&line, "%s", model->sizes.words[i]);
    add_number(&line, "--timeout", options->timeout);
    add_number(&line, "--max-memory", options->max_memory);
    add_number(&line, "--jobs", options->jobs);
    add_text(&line, "--mapping", options->mapping);
    return line;
}

/* Takes the line. */
static struct pare_result *finish(struct line line, const char *path, const char *input)
{
    add(&line, "--");
    add(&line, "%s", path);
    struct pare_result *result = line.lacks_memory ? NULL : program_run(line.words, input);
    line_free(&line);
    return result;
}

static struct pare_result *missing(const char *what)
{
    return result_failed(PARE_BAD_INPUT, "pare: error: %s is NULL\n", what);
}

static struct pare_model *model_new(const char *name, const struct pare_size *sizes, size_t count)
{
    struct pare_model *model = calloc(1, sizeof *model);
    if (!model)
        return NULL;
    add_sizes(&model->sizes, "--set", sizes, count);
    model->name = strdup(name ? name : "model");
    if (model->name)
        return model;
    pare_model_free(model);
    return NULL;
}

struct pare_model *pare_load_file(const char *path, const struct pare_size *sizes, size_t count,
                                  const struct pare_options *options)
{
    struct pare_model *model = model_new(path, sizes, count);
    if (model)
        model->result = path ? finish(begin("load", model, options ? options : &DEFAULTS), path, "")
                             : missing("the model's path");
    return model;
}

struct pare_model *pare_load_text(const char *text, const char *name, const struct pare_size *sizes,
                                  size_t count, const struct pare_options *options)
{
    struct pare_model *model = model_new(name, sizes, count);
    if (model)
        model->result =
            text ? finish(begin("load", model, options ? options : &DEFAULTS), STANDARD_INPUT, text)
                 : missing("the model's text");
    return model;
}

const struct pare_result *pare_model_result(const struct pare_model *model)
{
    return model ? model->result : NULL;
}

void pare_model_free(struct pare_model *model)
{
    if (!model)
        return;
    pare_result_free(model->result);
    line_free(&model->sizes);
    free(model->name);
    free(model);
}

static const char *text_of(const struct pare_model *model)
{
    return pare_text(pare_model_result(model), PARE_TOP, "text");
}

static struct pare_result *failure_of(const struct pare_model *model)
{
    const struct pare_result *load = pare_model_result(model);
    return result_failed(pare_status_of(load), "%s", pare_messages(load));
}

struct pare_result *pare_analyze(const struct pare_model *model, const struct pare_options *options)
{
    if (!text_of(model))
        return failure_of(model);
    options = options ? options : &DEFAULTS;
    struct line line = begin("analyze", model, options);
    if (options->lccp)
        add(&line, "--lccp");
    if (options->effort)
        add(&line, "--effort=%d", options->effort == PARE_NO_FORMULAS ? 0 : options->effort);
    return finish(line, STANDARD_INPUT, text_of(model));
}

struct pare_result *pare_check(const struct pare_model *model, const char *target,
                               const struct pare_options *options)
{
    if (!text_of(model))
        return failure_of(model);
    if (!target)
        return missing("the target");
    options = options ? options : &DEFAULTS;
    struct line line = begin("check", model, options);
    if (options->lccp)
        add(&line, "--lccp");
    add_text(&line, "--target", target);
    add_text(&line, "--backend", options->backend);
    add_text(&line, "--period", options->period);
    add_text(&line, "--largest", options->largest);
    return finish(line, STANDARD_INPUT, text_of(model));
}

struct pare_result *pare_evaluate(const struct pare_model *model, const char *formula,
                                  const struct pare_size *values, size_t count,
                                  const struct pare_options *options)
{
    if (!text_of(model))
        return failure_of(model);
    if (!formula)
        return missing("the formula");
    struct line line = begin("formula", model, options ? options : &DEFAULTS);
    add_text(&line, "--formula", formula);
    add_sizes(&line, "--at", values, count);
    return finish(line, STANDARD_INPUT, text_of(model));
}

const char *pare_version(void)
{
    return PARE_VERSION;
}
