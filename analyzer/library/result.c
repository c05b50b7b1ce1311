#include "library/result.h"

#include <errno.h>
#include <locale.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct field {
    const char *path;
    const char *text;
};

struct pare_result {
    enum pare_status status;
    char *json;
    char *messages;
    char *storage; /* of the fields' texts */
    size_t field_count;
    struct field *fields; /* sorted by path */
    int mapping_count;
};

struct pare_result *result_failed(enum pare_status status, const char *pattern, ...)
{
    struct pare_result *result = calloc(1, sizeof *result);
    if (!result)
        return NULL;
    va_list arguments;
    va_start(arguments, pattern);
    int length = vasprintf(&result->messages, pattern, arguments);
    va_end(arguments);
    if (length < 0) {
        free(result);
        return NULL;
    }
    result->status = status;
    return result;
}

struct pare_result *result_from_errno(int cause, const char *action, const char *object)
{
    char buffer[128];
    return result_failed(PARE_LIMIT, "pare: error: cannot %s %s: %s\n", action, object,
                         strerror_r(cause, buffer, sizeof buffer));
}

static int compare_fields(const void *a, const void *b)
{
    return strcmp(((const struct field *)a)->path, ((const struct field *)b)->path);
}

static bool list_fields(struct pare_result *result, size_t length)
{
    size_t ends = 0;
    for (size_t i = 0; i < length; i++)
        ends += result->storage[i] == '\0';
    result->fields = calloc(ends / 2 + 1, sizeof *result->fields);
    if (!result->fields)
        return false;
    for (const char *next = result->storage; result->field_count < ends / 2;) {
        const char *text = next + strlen(next) + 1;
        result->fields[result->field_count++] = (struct field){next, text};
        next = text + strlen(text) + 1;
    }
    qsort(result->fields, result->field_count, sizeof *result->fields, compare_fields);
    return true;
}

/* A job that did not reach its end may have written half of anything. */
static struct pare_result *unfinished(struct pare_result *result)
{
    const char *why = *result->messages ? result->messages
                                        : "pare: error: could not finish: the job was killed\n";
    struct pare_result *failure = result_failed(PARE_LIMIT, "%s", why);
    pare_result_free(result);
    return failure;
}

struct pare_result *result_new(char *json, char *messages, struct bytes fields)
{
    struct pare_result *result = calloc(1, sizeof *result);
    if (!result) {
        free(json);
        free(messages);
        free(fields.at);
        return NULL;
    }
    *result = (struct pare_result){.json = json, .messages = messages, .storage = fields.at};
    if (!json || !messages || !fields.at || !list_fields(result, fields.length)) {
        pare_result_free(result);
        return NULL;
    }
    const char *status = pare_text(result, PARE_TOP, "");
    if (!status)
        return unfinished(result);
    result->status = (enum pare_status)(*status - '0');
    while (pare_text(result, result->mapping_count, "name"))
        result->mapping_count++;
    return result;
}

void pare_result_free(struct pare_result *result)
{
    if (!result)
        return;
    free(result->json);
    free(result->messages);
    free(result->storage);
    free(result->fields);
    free(result);
}

enum pare_status pare_status_of(const struct pare_result *result)
{
    return result ? result->status : PARE_LIMIT;
}

const char *pare_messages(const struct pare_result *result)
{
    return result ? result->messages : "pare: error: out of memory\n";
}

const char *pare_json(const struct pare_result *result)
{
    return result && result->json ? result->json : "";
}

int pare_mapping_count(const struct pare_result *result)
{
    return result ? result->mapping_count : 0;
}

/* A path in two parts, so that looking it up needs no memory. */
struct wanted {
    char start[32];
    const char *rest;
};

static int compare_wanted(const void *key, const void *field)
{
    const struct wanted *wanted = key;
    const char *path = ((const struct field *)field)->path;
    size_t length = strlen(wanted->start);
    int order = strncmp(wanted->start, path, length);
    return order ? order : strcmp(wanted->rest, path + length);
}

const char *pare_text(const struct pare_result *result, int mapping, const char *key)
{
    if (!result || !result->fields || !key)
        return NULL;
    struct wanted wanted = {"", key};
    if (mapping != PARE_TOP)
        snprintf(wanted.start, sizeof wanted.start, "mappings/%d/", mapping);
    const struct field *field =
        bsearch(&wanted, result->fields, result->field_count, sizeof *field, compare_wanted);
    return field ? field->text : NULL;
}

bool pare_integer(const struct pare_result *result, int mapping, const char *key, int64_t *value)
{
    const char *text = pare_text(result, mapping, key);
    if (!text)
        return false;
    char *end = NULL;
    errno = 0;
    long long number = strtoll(text, &end, 10);
    if (end == text || *end || errno)
        return false;
    *value = number;
    return true;
}

bool pare_real(const struct pare_result *result, int mapping, const char *key, double *value)
{
    const char *text = pare_text(result, mapping, key);
    /* The caller's locale may have a decimal comma. */
    locale_t plain = text ? newlocale(LC_ALL_MASK, "C", NULL) : NULL;
    if (!plain)
        return false;
    char *end = NULL;
    errno = 0;
    double number = strtod_l(text, &end, plain);
    bool is_number = end != text && !*end && !errno;
    freelocale(plain);
    if (is_number)
        *value = number;
    return is_number;
}

bool pare_is_true(const struct pare_result *result, int mapping, const char *key)
{
    const char *text = pare_text(result, mapping, key);
    return text && strcmp(text, "true") == 0;
}
