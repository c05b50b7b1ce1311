/* A field is a NUL-terminated text after a mark, or empty for NULL. */
#include "base/channel.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct channel channel_writing(FILE *answer)
{
    return (struct channel){.out = answer};
}

struct channel channel_reading(const struct job *job, isl_ctx *ctx)
{
    return (struct channel){
        .ctx = ctx, .next = job->answer, .end = job->answer + job->answer_length};
}

void pass_text(struct channel *channel, char **text)
{
    if (channel->out) {
        fprintf(channel->out, "%s%s%c", *text ? "=" : "", *text ? *text : "", '\0');
        return;
    }
    const char *stop = memchr(channel->next, '\0', (size_t)(channel->end - channel->next));
    free(*text);
    *text = stop && stop > channel->next ? format("%s", channel->next + 1) : NULL;
    channel->next = stop ? stop + 1 : channel->end;
}

void pass_value(struct channel *channel, isl_val **value)
{
    char *text = channel->out && *value ? isl_val_to_str(*value) : NULL;
    pass_text(channel, &text);
    if (!channel->out) {
        isl_val_free(*value);
        *value = text ? isl_val_read_from_str(channel->ctx, text) : NULL;
    }
    free(text);
}

void pass_values(struct channel *channel, isl_val_list **values)
{
    char *text = channel->out && *values ? isl_val_list_to_str(*values) : NULL;
    pass_text(channel, &text);
    if (!channel->out) {
        isl_val_list_free(*values);
        *values = text ? isl_val_list_read_from_str(channel->ctx, text) : NULL;
    }
    free(text);
}

void pass_number(struct channel *channel, int *number)
{
    char *text = format("%d", *number);
    pass_text(channel, &text);
    *number = text ? (int)strtol(text, NULL, 10) : 0;
    free(text);
}

void pass_truth(struct channel *channel, bool *truth)
{
    int number = *truth;
    pass_number(channel, &number);
    *truth = number;
}

void pass_real(struct channel *channel, double *real)
{
    char *text = format("%.17g", *real);
    pass_text(channel, &text);
    *real = text ? strtod(text, NULL) : NAN;
    free(text);
}
