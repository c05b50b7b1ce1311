#include "budget/trials.h"

#include "budget/long_messages.h"
#include "budget/run_time.h"

#include <math.h>
#include <stdlib.h>

static const uint64_t TRIAL_WORK = 30000000;

/* Whether the variable is a stream once those of these kinds are made so. */
static bool would_stream(const struct variable *variable, unsigned kinds)
{
    unsigned kind = variable->is_input ? STREAM_INPUTS : variable->is_output ? STREAM_OUTPUTS : 0;
    return variable->is_stream || ((kinds & kind) && !variable->state && !variable->is_constant);
}

const char *streams_key(const struct model *model, unsigned streams, struct arena *arena)
{
    const char *names = NULL;
    bool adds = false;
    for (const struct variable *one = model->variables;
         one < model->variables + model->variable_count; one++) {
        adds |= would_stream(one, streams) && !one->is_stream;
        if (would_stream(one, streams))
            names = names ? arena_format(arena, "%s, %s", names, one->name) : one->name;
    }
    return adds ? arena_format(arena, "streams: [%s]", names) : NULL;
}

/* The verdict is flushed first, and so stands if the time takes too much work. */
static void plan_trial(void *context, int depth, FILE *answer)
{
    const struct trial *trial = context;
    struct variable *variables = trial->setup.model->variables; /* this process's own copy */
    for (int i = 0; i < trial->setup.model->variable_count; i++)
        variables[i].is_stream = would_stream(&variables[i], trial->streams);
    struct placed_mapping *placed = placed_mapping_plan(trial->setup);
    if (!placed)
        job_fail();
    struct diagnostics quiet = {0};
    if (depth == TRIAL_DATA || (depth == TRIAL_VERDICT && !placed->verdict.fits) ||
        (depth == TRIAL_TIME && placed->verdict.fits && lengthen_messages(placed, NULL)) ||
        verdict_add_image(&placed->verdict, &placed->setup, placed->plan, &quiet)) {
        struct channel channel = channel_writing(answer);
        pass_verdict(&channel, &placed->verdict, &placed->setup);
        fflush(answer);
        if (depth == TRIAL_TIME && placed->verdict.fits && !timing_lacks(placed->setup.target)) {
            struct wire_use wire = wire_use_find(placed, used_delivery(&placed->setup));
            struct run_time time = run_time_of(placed, computing_find(placed), &wire.totals);
            pass_real(&channel, &time.total);
            pass_real(&channel, &time.margin);
            wire_use_free(&wire);
        }
    }
    placed_mapping_free(placed);
}

static void read_trial(struct trial *trial, const struct job *job)
{
    struct channel channel = channel_reading(job, trial->setup.model->ctx);
    trial->verdict = (struct verdict){0};
    trial->outcome = OUTCOME_DONE;
    if (!pass_verdict(&channel, &trial->verdict, &trial->setup)) {
        verdict_free(&trial->verdict);
        trial->outcome = job->outcome == OUTCOME_DONE ? OUTCOME_NO_ANSWER : job->outcome;
    }
    trial->seconds = NAN;
    pass_real(&channel, &trial->seconds);
    pass_real(&channel, &trial->margin);
}

void trials_run(struct trial *trials, size_t count, enum trial_depth depth,
                const struct limits *limits)
{
    struct job *jobs = allocate(count, sizeof *jobs);
    for (size_t i = 0; i < count; i++)
        jobs[i] = (struct job){plan_trial, &trials[i], (int)depth,
                               .work = work_for(trials[i].setup.model, TRIAL_WORK)};
    jobs_run(jobs, count, limits, "planning");
    for (size_t i = 0; i < count; i++) {
        read_trial(&trials[i], &jobs[i]);
        free(jobs[i].answer);
    }
    free(jobs);
}
