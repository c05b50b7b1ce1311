#include "budget/answers.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void answer_put_integer(FILE *answer, isl_val *value)
{
    if (isl_val_is_int(value) != isl_bool_true)
        _exit(EXIT_FAILURE);
    char *digits = isl_val_to_str(value);
    fprintf(answer, "%s\n", digits);
    free(digits);
}

void answer_put_real(FILE *answer, double value)
{
    if (!isfinite(value))
        _exit(EXIT_FAILURE);
    fprintf(answer, "%a\n", value);
}

isl_val *answer_take_integer(char **rest, isl_ctx *ctx)
{
    return isl_val_read_from_str(ctx, strsep(rest, "\n"));
}

double answer_take_real(char **rest)
{
    return strtod(strsep(rest, "\n"), NULL);
}
