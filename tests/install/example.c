/*
 * Uses the installed libpare: prints each mapping's peak at size N and at ten times that, and
 * whether it fits a target.
 *
 *     cc example.c $(pkg-config --cflags --libs pare) -o example
 *     ./example gauss.yaml can 32
 */
#include <inttypes.h>
#include <pare/pare.h>
#include <stdio.h>
#include <stdlib.h>

static void print_forecast(const struct pare_model *model, const struct pare_result *figures,
                           int mapping, struct pare_size size)
{
    const char *formula = pare_text(figures, mapping, "formulas/peak_bytes/isl");
    bool is_exact = pare_is_true(figures, mapping, "formulas/peak_bytes/exact");
    struct pare_result *result = pare_evaluate(model, formula, &size, 1, NULL);
    if (pare_status_of(result) == PARE_OK)
        printf(", and %s%s at N=%" PRId64, is_exact ? "" : "at most ",
               pare_text(result, PARE_TOP, "value"), size.value);
    pare_result_free(result);
}

static enum pare_status print_peaks(const struct pare_model *model, struct pare_size larger)
{
    struct pare_result *figures = pare_analyze(model, NULL);
    enum pare_status status = pare_status_of(figures);
    fputs(pare_messages(figures), stderr);
    for (int i = 0; status == PARE_OK && i < pare_mapping_count(figures); i++) {
        printf("%s: %s bytes", pare_text(figures, i, "name"), pare_text(figures, i, "peak_bytes"));
        print_forecast(model, figures, i, larger);
        putchar('\n');
    }
    pare_result_free(figures);
    return status;
}

static enum pare_status print_verdicts(const struct pare_model *model, const char *target)
{
    struct pare_result *verdicts = pare_check(model, target, NULL);
    enum pare_status status = pare_status_of(verdicts);
    fputs(pare_messages(verdicts), stderr);
    for (int i = 0; i < pare_mapping_count(verdicts); i++) {
        int64_t bytes = 0;
        if (pare_integer(verdicts, i, "allocated_bytes", &bytes))
            printf("%s %s %s with %" PRId64 " bytes\n", pare_text(verdicts, i, "name"),
                   pare_is_true(verdicts, i, "fits") ? "fits" : "does not fit", target, bytes);
    }
    pare_result_free(verdicts);
    return status;
}

int main(int count, char **words)
{
    if (count != 4) {
        fputs("usage: example MODEL TARGET N\n", stderr);
        return PARE_BAD_INPUT;
    }
    struct pare_size size = {"N", atoi(words[3])};
    struct pare_model *model = pare_load_file(words[1], &size, 1, NULL);
    enum pare_status status = print_peaks(model, (struct pare_size){"N", 10 * size.value});
    if (status == PARE_OK)
        status = print_verdicts(model, words[2]);
    pare_model_free(model);
    return (int)status;
}
