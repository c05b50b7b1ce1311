/*
 * Each variable's scheme is a choice, and so is what becomes of the results. They are made one
 * after another. Where that gives too many combinations, those that others beat are dropped first.
 */
#include "explore/screen.h"

#include "explore/schemes.h"
#include "explore/usage.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* The choice at `position` is that variable's scheme. The last one is 1 if results are kept. */
struct option {
    uint8_t code;
    struct usage usage[2]; /* by sample */
};

struct choice {
    int count;
    struct option *options;
};

struct combination {
    uint8_t *picks; /* by choice: the option */
    struct scores guess;
    int beaten_by;
};

struct screen {
    const struct space *space;
    const struct samples *samples;
    const struct totals *totals;
    struct tariff tariff;
    struct trace *traces[2];
    struct meter *meters[2];
    double cycles[2];

    struct arena arena; /* for one outline */
    struct outline outline;
    int choice_count;
    struct choice *choices;
};

struct screen *screen_new(const struct space *space, const struct samples *samples,
                          const struct totals *totals)
{
    struct screen *screen = allocate(1, sizeof *screen);
    *screen = (struct screen){space, samples, totals, .tariff = tariff_new(&space->problem->setup)};
    for (int i = 0; i < samples->count; i++) {
        screen->traces[i] = trace_new(space, samples->items[i]);
        screen->meters[i] = meter_new(screen->traces[i], &screen->tariff);
    }
    return screen;
}

void screen_free(struct screen *screen)
{
    for (int i = 0; i < screen->samples->count; i++) {
        meter_free(screen->meters[i]);
        trace_free(screen->traces[i]);
    }
    tariff_free(&screen->tariff);
    arena_free(&screen->arena);
    free(screen);
}

/* Nothing is sent, or the longer periods of the scheme before it were no different. */
static bool adds_nothing(const struct choice *choice, const struct option *option)
{
    if (choice->count == 0)
        return false;
    const struct option *last = &choice->options[choice->count - 1];
    return option->usage[0].periods == 0 || (scheme_of_code(last->code).is_lazy &&
                                             last->usage[0].periods == option->usage[0].periods);
}

static struct choice scheme_choice(struct screen *screen, const struct variable *variable)
{
    struct scheme schemes[MOST_SCHEMES];
    int count = schemes_list(screen->space->problem, variable,
                             outline_time_rank(screen->space, screen->outline), schemes);
    struct choice choice = {0,
                            arena_allocate(&screen->arena, (size_t)count, sizeof(struct option))};
    for (int i = 0; i < count; i++) {
        struct option *option = &choice.options[choice.count];
        option->code = (uint8_t)scheme_code(schemes[i]);
        for (int j = 0; j < screen->samples->count; j++)
            meter_reads(screen->meters[j], variable, schemes[i], &option->usage[j]);
        choice.count += screen->samples->count == 0 ? i < 2 : !adds_nothing(&choice, option);
    }
    return choice;
}

/* Outputs that are sent in the same steps share their messages. */
static void add_output(const struct screen *screen, int sample, struct usage *sum,
                       const struct usage *one)
{
    for (int i = 0; i < WATCHED_CELLS; i++)
        sum->held[i] += one->held[i];
    sum->most_held += one->most_held;
    sum->route = ROUTE_RESULTS;
    sum->bytes += one->bytes;
    sum->seconds += one->seconds;
    if (one->messages > 0 && one->signature == sum->signature)
        sum->seconds = one->messages * tariff_guess(&screen->tariff, ROUTE_RESULTS,
                                                    screen->traces[sample]->processor_count,
                                                    sum->bytes / one->messages);
    sum->signature = one->signature;
    sum->messages = fmax(sum->messages, one->messages);
    sum->most_messages += one->most_messages;
}

static struct choice results_choice(struct screen *screen)
{
    const struct problem *problem = screen->space->problem;
    const struct model *model = problem->setup.model;
    struct choice choice = {0, arena_allocate(&screen->arena, 2, sizeof(struct option))};
    for (uint8_t keeps = 0; keeps <= 1; keeps++) {
        if (problem_fixes(problem, "results") && keeps != problem->setup.mapping->keeps_results)
            continue;
        struct option *option = &choice.options[choice.count++];
        option->code = keeps;
        for (int i = 0; i < model->variable_count; i++) {
            for (int j = 0; j < screen->samples->count && model->variables[i].is_output; j++) {
                struct usage usage;
                meter_results(screen->meters[j], &model->variables[i], keeps, &usage);
                add_output(screen, j, &option->usage[j], &usage);
            }
        }
    }
    return choice;
}

static const struct option *picked(const struct screen *screen, const uint8_t *picks, int choice)
{
    return &screen->choices[choice].options[picks[choice]];
}

/* What the first `count` choices of a combination add up to, on one sample. */
struct sum {
    double peak;
    double own_peaks; /* of each variable alone, added up */
    double bytes;
    double seconds;
};

/* Variables that are sent in the same steps share their messages. */
static double wire_seconds(const struct screen *screen, const uint8_t *picks, int count, int sample)
{
    double seconds = 0;
    for (int i = 0; i < count; i++) {
        const struct usage *own = &picked(screen, picks, i)->usage[sample];
        double bytes = 0;
        for (int j = 0; j < count && own->messages > 0; j++) {
            const struct usage *other = &picked(screen, picks, j)->usage[sample];
            bytes += other->signature == own->signature ? other->bytes : 0;
        }
        if (bytes <= own->bytes)
            seconds += own->seconds;
        else
            seconds += own->bytes / bytes * own->messages *
                       tariff_guess(&screen->tariff, own->route,
                                    screen->traces[sample]->processor_count, bytes / own->messages);
    }
    return seconds;
}

static struct sum add_up(const struct screen *screen, const uint8_t *picks, int count, int sample)
{
    struct sum sum = {.seconds = wire_seconds(screen, picks, count, sample)};
    int32_t held[WATCHED_CELLS] = {0};
    for (int i = 0; i < count; i++) {
        const struct usage *usage = &picked(screen, picks, i)->usage[sample];
        for (int j = 0; j < WATCHED_CELLS; j++)
            held[j] += usage->held[j];
        sum.own_peaks += usage->most_held;
        sum.bytes += usage->bytes;
    }
    int32_t peak = 0;
    for (int j = 0; j < WATCHED_CELLS; j++)
        peak = MAX(peak, held[j]);
    sum.peak = peak;
    return sum;
}

/* A figure that grows as a power of the sizes grows by the same factor with each equal step. */
static double extrapolate(const struct screen *screen, double first, double second)
{
    if (screen->samples->count < 2 || second <= 0 || first <= second)
        return first;
    return fmin(first * pow(first / second, screen->samples->reach), 1e100);
}

/* Buffers are shared between variables less often than the peak would allow. */
static double buffer_guess(const struct sum *sum)
{
    return 0.75 * sum->peak + 0.25 * sum->own_peaks;
}

static struct scores guess_scores(const struct screen *screen, const uint8_t *picks, int count)
{
    struct sum sums[2] = {0};
    for (int i = 0; i < screen->samples->count; i++)
        sums[i] = add_up(screen, picks, count, i);
    int processors = screen->samples->count ? screen->traces[0]->processor_count : 1;
    double seconds = extrapolate(screen, sums[0].seconds, sums[1].seconds) +
                     1.5 * tariff_standing_charge(&screen->tariff, processors);
    return (struct scores){{
        screen->totals->runtime_bytes +
            extrapolate(screen, buffer_guess(&sums[0]), buffer_guess(&sums[1])),
        problem_time(screen->space->problem,
                     extrapolate(screen, screen->cycles[0], screen->cycles[1]), seconds),
        extrapolate(screen, sums[0].bytes, sums[1].bytes),
    }};
}

/* What a route carries. */
struct load {
    double messages; /* at least */
    double most_messages;
    double bytes;
};

static struct scores bound_of(const struct screen *screen, double peak, int processors,
                              double most_processors, const struct load loads[ROUTE_COUNT])
{
    /* Time is summed in another order, and sampled, in what this bounds. */
    static const double SLACK = 1 - 1e-12;
    double seconds = tariff_standing_charge(&screen->tariff, processors);
    double bytes = 0;
    for (enum route route = 0; route < ROUTE_COUNT; route++) {
        const struct load *load = &loads[route];
        seconds += tariff_bound(&screen->tariff, route, processors, load->messages,
                                load->most_messages, load->bytes);
        bytes += load->bytes;
    }
    double cycles = screen->totals->all_cycles / most_processors;
    return (struct scores){{
        screen->totals->runtime_bytes + ceil(peak * SLACK / 8) * 8,
        problem_time(screen->space->problem, cycles * SLACK, seconds * SLACK),
        bytes < 0x1p53 ? bytes : bytes * SLACK,
    }};
}

static struct scores traced_bound(const struct screen *screen, const uint8_t *picks)
{
    struct load loads[ROUTE_COUNT] = {0};
    for (int i = 0; i < screen->choice_count; i++) {
        const struct usage *usage = &picked(screen, picks, i)->usage[0];
        struct load *load = &loads[usage->route];
        load->messages = fmax(load->messages, usage->messages);
        load->bytes += usage->bytes;
        load->most_messages += usage->most_messages;
    }
    int processors = screen->traces[0]->processor_count;
    return bound_of(screen, add_up(screen, picks, screen->choice_count, 0).peak, processors,
                    processors, loads);
}

/* Without a trace at the model's sizes: eager inputs and kept results must all be somewhere. */
static struct scores counted_bound(const struct screen *screen, const uint8_t *picks)
{
    const struct model *model = screen->space->form.model;
    struct load loads[ROUTE_COUNT] = {0};
    double eager = 0;
    for (int i = 0; i < model->variable_count; i++) {
        double bytes = screen->totals->host_bytes[i];
        struct load *load = &loads[model->variables[i].is_input ? ROUTE_INPUTS : ROUTE_RESULTS];
        load->bytes += bytes;
        load->most_messages += bytes / screen->tariff.smallest_value;
        if (model->variables[i].is_input && !scheme_of_code(picked(screen, picks, i)->code).is_lazy)
            eager += bytes;
    }
    double kept =
        picked(screen, picks, model->variable_count)->code ? loads[ROUTE_RESULTS].bytes : 0;
    double processors = (double)spread_processors(&screen->space->spreads[screen->outline.spread]);
    return bound_of(screen, fmax(eager, kept) / processors, 1, processors, loads);
}

static int compare_combinations(const void *first, const void *second, void *count)
{
    const struct combination *a = first;
    const struct combination *b = second;
    if (a->beaten_by != b->beaten_by)
        return a->beaten_by - b->beaten_by;
    double memory = a->guess.of[OBJECTIVE_MEMORY] - b->guess.of[OBJECTIVE_MEMORY];
    return memory != 0 ? (memory > 0) - (memory < 0) : memcmp(a->picks, b->picks, *(size_t *)count);
}

/* Keeps `most`. If more than that are unbeaten, it keeps some at even distances. */
static void thin_out(const struct screen *screen, struct combination *all, size_t count,
                     size_t most, int choices)
{
    const struct wishes *wishes = screen->space->problem->wishes;
    for (size_t i = 0; i < count; i++)
        all[i].guess = guess_scores(screen, all[i].picks, choices);
    size_t unbeaten = 0;
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < count; j++)
            all[i].beaten_by += scores_cover(wishes, &all[j].guess, &all[i].guess) &&
                                (j < i || !scores_cover(wishes, &all[i].guess, &all[j].guess));
        unbeaten += all[i].beaten_by == 0;
    }
    qsort_r(all, count, sizeof *all, compare_combinations, &(size_t){(size_t)choices});
    for (size_t i = 1; unbeaten > most && i < most; i++)
        all[i] = all[i * (unbeaten - 1) / (most - 1)];
}

/* Gives how many combinations it has put in `*result`. */
static size_t combine(struct screen *screen, size_t most, struct combination **result)
{
    size_t length = (size_t)screen->choice_count;
    struct combination *all = arena_allocate(&screen->arena, 1, sizeof *all);
    all->picks = arena_allocate(&screen->arena, length, 1);
    size_t count = 1;
    for (int i = 0; i < screen->choice_count; i++) {
        size_t options = (size_t)screen->choices[i].count;
        if (options == 1)
            continue;
        struct combination *more = arena_allocate(&screen->arena, count * options, sizeof *more);
        for (size_t j = 0; j < count * options; j++) {
            more[j].picks =
                memcpy(arena_allocate(&screen->arena, length, 1), all[j / options].picks, length);
            more[j].picks[i] = (uint8_t)(j % options);
        }
        all = more;
        count *= options;
        if (count > most)
            thin_out(screen, all, count, most, i + 1);
        count = MIN(count, most);
    }
    *result = all;
    return count;
}

static struct screened describe(struct screen *screen, const uint8_t *picks)
{
    int variables = screen->choice_count - 1;
    const struct spread *spread = &screen->space->spreads[screen->outline.spread];
    bool is_traced =
        screen->samples->count == 1 && spread_processors(spread) <= MOST_TRACED_PROCESSORS;
    struct screened one = {
        .schemes = arena_allocate(&screen->arena, (size_t)variables, 1),
        .keeps_results = picked(screen, picks, variables)->code,
        .bound = is_traced ? traced_bound(screen, picks) : counted_bound(screen, picks),
        .guess = guess_scores(screen, picks, screen->choice_count),
    };
    for (int i = 0; i < variables; i++)
        one.schemes[i] = picked(screen, picks, i)->code;
    for (int i = 0; i < OBJECTIVE_COUNT; i++)
        one.guess.of[i] = fmax(one.guess.of[i], one.bound.of[i]);
    return one;
}

struct screening screen_outline(struct screen *screen, struct outline outline, size_t most)
{
    const struct model *model = screen->space->form.model;
    arena_free(&screen->arena);
    screen->outline = outline;
    for (int i = 0; i < screen->samples->count; i++) {
        trace_follow(screen->traces[i], outline);
        meter_reset(screen->meters[i]);
        screen->cycles[i] = trace_cycles(screen->traces[i], screen->totals->cycles);
    }
    screen->choice_count = model->variable_count + 1;
    screen->choices =
        arena_allocate(&screen->arena, (size_t)screen->choice_count, sizeof(struct choice));
    struct screening screening = {.count = 1};
    for (int i = 0; i < screen->choice_count; i++) {
        screen->choices[i] = i < model->variable_count ? scheme_choice(screen, &model->variables[i])
                                                       : results_choice(screen);
        screening.count *= screen->choices[i].count;
    }
    struct combination *combinations = NULL;
    screening.listed = screening.count > 0 ? combine(screen, most, &combinations) : 0;
    screening.items = arena_allocate(&screen->arena, screening.listed, sizeof(struct screened));
    for (size_t i = 0; i < screening.listed; i++)
        screening.items[i] = describe(screen, combinations[i].picks);
    return screening;
}
