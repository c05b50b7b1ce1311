#include "base/diagnostics.h"

#include <stdarg.h>
#include <stdbool.h>
#include <string.h>

enum {
    MOST_ERRORS = 20,
    CONTEXT_BYTES = 120, /* of a long line, on each side of the caret */
};

static bool starts_character(char byte)
{
    return ((unsigned char)byte & 0xC0) != 0x80;
}

static int characters(const char *from, const char *to)
{
    int count = 0;
    for (; from < to; from++)
        count += starts_character(*from);
    return count;
}

/* Gives the start of the line that holds `at`, and its number. */
static const char *find_line(const char *text, const char *at, int *number)
{
    const char *start = text;
    *number = 1;
    for (; text < at; text++) {
        if (*text == '\n' || (*text == '\r' && text[1] != '\n')) {
            start = text + 1;
            ++*number;
        }
    }
    return start;
}

static void print_excerpt(FILE *out, const char *line, const char *at, size_t length)
{
    const char *start = at - line > CONTEXT_BYTES ? at - CONTEXT_BYTES : line;
    while (start < at && !starts_character(*start))
        start++;
    size_t rest = strcspn(at, "\r\n");
    const char *end = at + (rest > CONTEXT_BYTES ? CONTEXT_BYTES : rest);
    while (end > at && !starts_character(*end))
        end--;

    fputs("    ", out);
    /* Control characters would move the caret, or command the terminal. */
    for (const char *byte = start; byte < end; byte++)
        fputc((unsigned char)*byte < ' ' ? ' ' : *byte, out);
    fprintf(out, "\n    %*s^", characters(start, at), "");
    for (int i = characters(at, length < (size_t)(end - at) ? at + length : end); i > 1; i--)
        fputc('~', out);
    fputc('\n', out);
}

static bool is_quiet(const struct diagnostics *diagnostics)
{
    return !diagnostics->out || diagnostics->errors > MOST_ERRORS;
}

static void print_message(struct diagnostics *diagnostics, struct place place, const char *label,
                          const char *pattern, va_list arguments) PRINTF_LIKE(4, 0);
static void print_message(struct diagnostics *diagnostics, struct place place, const char *label,
                          const char *pattern, va_list arguments)
{
    if (is_quiet(diagnostics))
        return;
    FILE *out = diagnostics->out;
    const char *at = NULL;
    const char *line = NULL;
    if (place.source) {
        int number = 0;
        at = place.source->text + place.offset;
        line = find_line(place.source->text, at, &number);
        fprintf(out, "%s:%d:%d: %s: ", place.source->path, number, characters(line, at) + 1, label);
    } else {
        fprintf(out, "pare: %s: ", label);
    }
    vfprintf(out, pattern, arguments);
    fputc('\n', out);
    if (line)
        print_excerpt(out, line, at, place.length);
}

static void count_error(struct diagnostics *diagnostics, enum pare_status status)
{
    if (diagnostics->errors++ == 0)
        diagnostics->status = status;
    if (diagnostics->errors == MOST_ERRORS + 1 && diagnostics->out)
        fprintf(diagnostics->out, "pare: only the first %d errors are shown\n", MOST_ERRORS);
}

void report_error(struct diagnostics *diagnostics, struct place place, const char *pattern, ...)
{
    count_error(diagnostics, PARE_BAD_INPUT);
    va_list arguments;
    va_start(arguments, pattern);
    print_message(diagnostics, place, "error", pattern, arguments);
    va_end(arguments);
}

void report_limit(struct diagnostics *diagnostics, struct place place, const char *pattern, ...)
{
    count_error(diagnostics, PARE_LIMIT);
    va_list arguments;
    va_start(arguments, pattern);
    print_message(diagnostics, place, "error", pattern, arguments);
    va_end(arguments);
}

void report_warning(struct diagnostics *diagnostics, struct place place, const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    print_message(diagnostics, place, "warning", pattern, arguments);
    va_end(arguments);
}

void report_remedy(struct diagnostics *diagnostics, const char *pattern, ...)
{
    if (is_quiet(diagnostics))
        return;
    va_list arguments;
    va_start(arguments, pattern);
    fputs("  help: ", diagnostics->out);
    vfprintf(diagnostics->out, pattern, arguments);
    fputc('\n', diagnostics->out);
    va_end(arguments);
}
