#include "cli/serve.h"

#include "library/protocol.h"
#include "report/json.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>

bool serve_begin(struct invocation *call, int count, char **words)
{
    if (count > SERVE_WORDS && strcmp(words[1], PARE_VERSION) == 0)
        call->fields = fdopen(FIELDS_DESCRIPTOR, "w");
    if (!call->fields) {
        report_error(&call->diagnostics, NOWHERE, "this program serves only libpare " PARE_VERSION);
        report_remedy(&call->diagnostics, "install the program and the library together");
        return false;
    }
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    call->model_name = words[2];
    return true;
}

static void write_field(const char *path, const char *text, FILE *out)
{
    fprintf(out, "%s%c%s%c", path, 0, text, 0);
}

/* Takes the path, which starts with a slash unless it is empty. */
static void write_fields(json_object *value, char *path, FILE *out)
{
    if (json_object_is_type(value, json_type_object)) {
        json_object_object_foreach (value, key, member)
            write_fields(member, format("%s/%s", path, key), out);
    } else if (json_object_is_type(value, json_type_array)) {
        for (size_t i = 0; i < json_object_array_length(value); i++)
            write_fields(json_object_array_get_idx(value, i), format("%s/%zu", path, i), out);
    } else if (value) {
        write_field(path + 1, checked((void *)json_object_get_string(value)), out);
    }
    free(path);
}

void answer_json(struct invocation *call, json_object *answer)
{
    if (call->fields)
        write_fields(answer, allocate(1, 1), call->fields);
    json_print(answer, call->out);
}

void serve_end(struct invocation *call, int status)
{
    if (call->fields && fflush(call->fields) == 0 && !ferror(call->fields))
        write_field("", (char[]){(char)('0' + status), 0}, call->fields);
}

/* The library keeps the text, so that its later jobs see the model that was loaded. */
static enum pare_status describe(struct invocation *call)
{
    const struct model *model = call->model;
    json_object *mappings = json_object_new_array();
    for (int i = 0; i < model->mapping_count; i++) {
        json_object *entry = tree_object(mappings, NULL);
        tree_put_text(entry, "name", model->mappings[i].name);
    }
    json_object *answer = json_report(model);
    tree_put(answer, "mappings", mappings);
    tree_put_text(answer, "text", model->source->text);
    answer_json(call, answer);
    return PARE_OK;
}

const struct command load_command = {.name = "load", .reads_model = true, .run = describe};
