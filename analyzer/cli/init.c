/* pare init: a model to start from, and the schemas that editors complete it with. */
#include "base/embedded.h"
#include "base/files.h"
#include "cli/command.h"
#include "report/json.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char STARTER[] = "analyzer/cli/starter.yaml";
static const char SCHEMAS[] = "schemas/";

/* Gives whether it wrote the file. If the name is taken there is no message. */
static bool write_new(const char *path, const char *text, struct diagnostics *diagnostics)
{
    /* A signal in between would leave the empty file that claims the name. */
    sigset_t before = signals_block();
    int claim = open(path, O_WRONLY | O_CREAT | O_EXCL, 0666);
    if (claim < 0 && errno != EEXIST)
        report_write_failure(diagnostics, "write", path);
    bool is_written =
        claim >= 0 && close(claim) == 0 && file_write(path, text, strlen(text), diagnostics);
    if (claim >= 0 && !is_written)
        unlink(path);
    signals_restore(before);
    return is_written;
}

static void write_model(struct invocation *call, json_object *written)
{
    if (write_new(call->model_path, embedded_text(STARTER), &call->diagnostics)) {
        tree_put_text(written, NULL, call->model_path);
    } else if (!call->diagnostics.errors) {
        report_error(&call->diagnostics, NOWHERE, "'%s' exists already", call->model_path);
        report_remedy(&call->diagnostics, "name a new file, as in 'pare init filter.yaml'");
    }
}

/* Copies beside the model work offline, and wherever the folder is taken. */
static void write_schemas(struct invocation *call, json_object *written)
{
    const char *slash = strrchr(call->model_path, '/');
    int length = slash ? (int)(slash + 1 - call->model_path) : 0;
    char *folder = format("%.*s.pare-schemas", length, call->model_path);
    mkdir(folder, 0777); /* a failure shows in the first file's message */
    for (const struct embedded_file *file = embedded_files; file->path; file++) {
        if (call->diagnostics.errors || strncmp(file->path, SCHEMAS, strlen(SCHEMAS)) != 0)
            continue;
        char *path = format("%s/%s", folder, file->path + strlen(SCHEMAS));
        if (write_new(path, file->text, &call->diagnostics))
            tree_put_text(written, NULL, path);
        free(path);
    }
    free(folder);
}

static enum pare_status run(struct invocation *call)
{
    bool wants_model = !option_value(call, "--schemas", 0);
    json_object *written = json_object_new_array();
    if (wants_model)
        write_model(call, written);
    if (!call->diagnostics.errors)
        write_schemas(call, written);
    if (call->json) {
        json_object *answer = json_object_new_object();
        tree_put(answer, "written", written);
        json_print(answer, call->out);
        return PARE_OK;
    }
    for (size_t i = 0; i < json_object_array_length(written); i++)
        fprintf(call->out, "Wrote %s\n",
                json_object_get_string(json_object_array_get_idx(written, i)));
    if (!call->diagnostics.errors)
        fputs(wants_model ? "The top of the model has the commands to try next.\n"
                          : "A model uses its schema with this first line:\n"
                            "# yaml-language-server: $schema=.pare-schemas/model.schema.json\n",
              call->out);
    json_object_put(written);
    return PARE_OK;
}

static const struct option_spec options[] = {
    {.name = "--schemas", .help = "write only the schemas, for files that you have already"},
    {0},
};

const struct command init_command = {
    .name = "init",
    .summary = "write a commented model to start from",
    .details =
        "Writes a small model to MODEL, or else to model.yaml. Beside it, .pare-schemas gets the\n"
        "JSON Schemas with which editors complete models, targets and studies. It replaces no\n"
        "file.",
    .example = "pare init smooth.yaml\n"
               "  pare check smooth.yaml --target can",
    .operand = "MODEL",
    .default_operand = "model.yaml",
    .options = options,
    .run = run,
};
