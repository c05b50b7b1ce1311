#include "report/budget.h"

#include "report/comparison.h"
#include "report/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_BUFFER_ROWS = 8,
    MOST_CHANGE_ROWS = 4,
    LONGEST_BUFFER_NAME = 60,
    MOST_DIGITS = 12,
};

/* Texts for one printing, all freed at its end. */
struct page {
    FILE *out;
    isl_ctx *ctx;
    struct arena arena;
};

/* These two take the value. */
static const char *bytes_text(struct page *page, isl_val *bytes, enum rounding rounding)
{
    const char *text = arena_take(&page->arena, text_bytes(bytes, rounding));
    isl_val_free(bytes);
    return text;
}

static const char *count_text(struct page *page, isl_val *count)
{
    const char *text = arena_take(&page->arena, text_short_count(count, MOST_DIGITS));
    isl_val_free(count);
    return text;
}

static const char *needed(struct page *page, isl_val *bytes)
{
    return bytes_text(page, isl_val_copy(bytes), ROUND_UP);
}

static const char *fixed_bytes(struct page *page, int64_t bytes, enum rounding rounding)
{
    return bytes_text(page, isl_val_int_from_si(page->ctx, bytes), rounding);
}

static const char *seconds_text(struct page *page, double seconds)
{
    return arena_take(&page->arena, text_seconds(seconds));
}

/* "3 KiB", or "-3 KiB" for a shortfall. */
static const char *headroom_text(struct page *page, const struct verdict *verdict,
                                 const struct target *target)
{
    isl_val *amount = isl_val_abs(verdict_headroom(verdict, target));
    return arena_format(&page->arena, "%s%s", verdict->has_room ? "" : "-",
                        bytes_text(page, amount, verdict->has_room ? ROUND_DOWN : ROUND_UP));
}

static const char *frames_text(struct page *page, const struct wire_use *use)
{
    const char *text = count_text(page, value_of_whole(page->ctx, wire_frames(&use->totals)));
    return use->is_exact || *text == '~' ? text : arena_format(&page->arena, "~%s", text);
}

char *budget_shortfall(const struct fit *fit)
{
    struct page page = {.ctx = fit->setup.model->ctx};
    const struct target *target = fit->setup.target;
    const char *processors = "";
    const char *memory = "";
    if (!fit->verdict.has_processors)
        processors = arena_format(&page.arena, "%s processors, where %lld can be used",
                                  count_text(&page, isl_val_copy(fit->verdict.processors)),
                                  (long long)setup_processors(&fit->setup));
    if (!fit->verdict.has_room)
        memory = arena_format(&page.arena, "%s more than the %s available",
                              headroom_text(&page, &fit->verdict, target) + 1,
                              fixed_bytes(&page, target_available(target), ROUND_DOWN));
    if (!fit->verdict.has_flash)
        memory =
            arena_format(&page.arena, "%s%s%s of flash for its constants, where there is %s",
                         memory, *memory ? ", and " : "", needed(&page, fit->verdict.flash_bytes),
                         fixed_bytes(&page, target->flash, ROUND_DOWN));
    char *text =
        format("it needs %s%s%s", processors, *processors && *memory ? ", and " : "", memory);
    arena_free(&page.arena);
    return text;
}

static void add_summary_row(struct page *page, struct table *table, const struct assessment *one)
{
    const struct fit *fit = one->fit;
    const struct wire_use *wire = &one->wire[DELIVERY_BROADCAST];
    const char *row[] = {
        fit->written->name,
        assessment_passes(one) ? "fits"
        : fit->verdict.fits    ? "TOO SLOW"
                               : "DOES NOT FIT",
        count_text(page, isl_val_copy(fit->verdict.processors)),
        needed(page, one->peak_bytes),
        needed(page, fit->verdict.allocated_bytes),
        headroom_text(page, &fit->verdict, fit->setup.target),
        one->has_wire[DELIVERY_BROADCAST] ? frames_text(page, wire) : "-",
        one->has_time ? seconds_text(page, one->time.total) : "-",
    };
    table_add_row(table, row);
}

static void print_summary(struct page *page, const struct assessment *items, size_t count)
{
    const struct setup *setup = &items->fit->setup;
    const struct target *target = setup->target;
    comparison_print_heading(setup->model, page->out);
    fprintf(page->out, "on %s: %lld processor%s with %s available%s, back end %s\n\n",
            arena_take(&page->arena, text_printable(target->name)), (long long)target->processors,
            target->processors == 1 ? "" : "s",
            fixed_bytes(page, target_available(target), ROUND_DOWN),
            target->processors == 1 ? "" : " each", backend_names[setup->backend]);
    struct table table = {.alignment = "llrrrrrr"};
    table_add_row(&table, (const char *[]){"mapping", "verdict", "processors", "peak", "allocated",
                                           "headroom", "frames", "est. time"});
    for (size_t i = 0; i < count; i++)
        add_summary_row(page, &table, &items[i]);
    table_print(&table, 0, page->out);
    if (timing_lacks(target))
        fprintf(page->out, "An estimate of the time needs %s in the target.\n",
                timing_lacks(target));
}

static void print_fold(struct page *page, const struct fit *fit)
{
    fprintf(page->out, "  folded as %s", arena_take(&page->arena, folds_text(fit->setup.mapping)));
    if (fit->folds.compared > 1)
        fprintf(page->out, ", the least memory of %s%d folds",
                fit->folds.compared + fit->folds.given_up < fit->folds.listed ? "the likeliest "
                                                                              : "",
                fit->folds.compared);
    if (fit->folds.given_up > 0)
        fprintf(page->out, " (%d took too much work to compare)", fit->folds.given_up);
    fputc('\n', page->out);
}

/* Takes the bytes. A row of none is left out. */
static void add_memory_row(struct page *page, struct table *table, isl_val *bytes, const char *what)
{
    if (isl_val_is_zero(bytes) == isl_bool_false)
        table_add_row(table, (const char *[]){needed(page, bytes), what});
    isl_val_free(bytes);
}

static void add_buffer_row(struct page *page, struct table *table, const struct buffer *buffer)
{
    bool is_long = strlen(buffer->name) > LONGEST_BUFFER_NAME;
    const char *what = arena_format(&page->arena, "%.*s%s", LONGEST_BUFFER_NAME, buffer->name,
                                    is_long ? "..." : "");
    if (isl_val_ne(buffer->bytes, buffer->added_bytes))
        what = arena_format(&page->arena, "%s (%s, in shared space)", what,
                            needed(page, buffer->bytes));
    table_add_row(table, (const char *[]){needed(page, buffer->added_bytes), what});
}

static void print_memory(struct page *page, const struct fit *fit)
{
    const struct plan *plan = fit->plan;
    int shown = plan->buffer_count > MOST_BUFFER_ROWS ? MOST_BUFFER_ROWS - 1 : plan->buffer_count;
    struct table table = {.alignment = "rl"};
    isl_val *others = isl_val_copy(plan->buffer_bytes);
    for (int i = 0; i < shown; i++) {
        add_buffer_row(page, &table, &plan->buffers[i]);
        others = isl_val_sub(others, isl_val_copy(plan->buffers[i].added_bytes));
    }
    add_memory_row(page, &table, others,
                   arena_format(&page->arena, "%d smaller buffers", plan->buffer_count - shown));
    add_memory_row(page, &table, fit_padding(fit), "(padding)");
    if (fit->setup.target->flash == 0)
        add_memory_row(page, &table, isl_val_copy(plan->constant_bytes),
                       "(constants, as the target has no flash)");
    add_memory_row(page, &table, isl_val_int_from_si(page->ctx, fit->runtime.message_bytes),
                   "(messages)");
    add_memory_row(page, &table, isl_val_int_from_si(page->ctx, fit->runtime.state_bytes),
                   "(runtime state)");
    table_print(&table, 4, page->out);
    if (isl_val_is_pos(fit->verdict.flash_bytes) == isl_bool_true)
        fprintf(page->out, "  flash: %s of constants, in %s\n",
                needed(page, fit->verdict.flash_bytes),
                fixed_bytes(page, fit->setup.target->flash, ROUND_DOWN));
}

static void print_wire(struct page *page, const struct assessment *one, enum delivery delivery)
{
    const struct wire_use *use = &one->wire[delivery];
    fprintf(page->out, "  %s: ", delivery == DELIVERY_BROADCAST ? "broadcast" : "point to point");
    if (!one->has_wire[delivery]) {
        fputs("not counted within the limits\n", page->out);
        return;
    }
    fprintf(page->out, "%s of values in %s frames", bytes_text(page, wire_bytes(use), ROUND_UP),
            frames_text(page, use));
    if (use->totals.bus_seconds > 0)
        fprintf(page->out, ", %s on the bus", seconds_text(page, use->totals.bus_seconds));
    fputs(use->is_exact ? "\n" : " (frames estimated)\n", page->out);
}

static void print_time(struct page *page, const struct assessment *one)
{
    const struct run_time *time = &one->time;
    if (!one->has_time) {
        fputs("  time: not estimated within the limits\n", page->out);
        return;
    }
    fprintf(page->out, "  estimated time: %s, of which computing %s",
            seconds_text(page, time->total), seconds_text(page, time->computing));
    if (time->host_link > 0)
        fprintf(page->out, ", host link %s", seconds_text(page, time->host_link));
    if (one->fit->setup.target->bus.bit_rate > 0)
        fprintf(page->out, "; bus load %.0f%%%s\n", ceil(100 * assessment_bus_load(one)),
                one->period > 0 ? " of the period" : "");
    else
        fputs("; the bus has no bit rate, and is left out\n", page->out);
    if (one->period > 0)
        fprintf(page->out, "  by this estimate it %s the period of %s, %s %s\n",
                one->meets_period ? "meets" : "MISSES", seconds_text(page, one->period),
                one->meets_period ? "leaving" : "by",
                seconds_text(page, fabs(one->period - time->total)));
}

static void print_advice(struct page *page, const struct advice *advice,
                         const struct target *target)
{
    if (advice->count == 0) {
        fputs(advice->ruled_out ? "  no change of scheme, fold or results was found to fit\n" : "",
              page->out);
        return;
    }
    bool helps = advice->changes[0].verdict.fits;
    if (helps)
        fputs("  each of these changes was planned, and fits:\n", page->out);
    else
        fprintf(page->out, "  no change that was tried fits; the nearest of %d planned:\n",
                advice->count);
    struct table table = {.alignment = "lrlrl"};
    for (int i = 0; i < advice->count && i < MOST_CHANGE_ROWS; i++) {
        const struct change *change = &advice->changes[i];
        if (i == 0 || change->verdict.fits)
            table_add_row(&table, (const char *[]){
                                      change->keys, needed(page, change->verdict.allocated_bytes),
                                      "allocated", headroom_text(page, &change->verdict, target),
                                      "headroom"});
    }
    table_print(&table, 4, page->out);
}

static void print_evidence(FILE *out, const struct largest *largest, const char *name)
{
    if (largest->misses_through >= 0)
        fprintf(out, "    planned: no %s%s up to %lld fits\n", largest->size < 0 ? "" : "larger ",
                name, (long long)largest->misses_through);
    if (largest->sampled > 0)
        fprintf(out, "    only sampled: %d other size%s up to %lld did not fit\n", largest->sampled,
                largest->sampled == 1 ? "" : "s", (long long)largest->sampled_through);
    if (largest->ceiling >= 0)
        fprintf(out, "    proven: no %s from %lld up %s\n", name, (long long)largest->ceiling,
                largest->ceiling_is_assumed ? "meets 'assume'"
                                            : "can fit, with any fold or layout");
    if (largest->smaller_miss >= 0)
        fprintf(out, "    not every smaller size fits: %s = %lld does not\n", name,
                (long long)largest->smaller_miss);
}

static void print_largest(FILE *out, const struct largest *largest, const struct model *model)
{
    const char *name = model->parameters[largest->parameter].name;
    const char *status = largest->is_proven ? "proven" : "found by search, not proven";
    if (largest->outcome != OUTCOME_DONE)
        status = "the search was cut short";
    else if (largest->reaches_end)
        status = "the search ends there; memory may set no limit";
    if (largest->size < 0)
        fprintf(out, "  largest %s that fits: none (%s)\n", name, status);
    else
        fprintf(out, "  largest %s that fits: %lld (%s)\n", name, (long long)largest->size, status);
    print_evidence(out, largest, name);
}

static void print_details(struct page *page, const struct assessment *one)
{
    const struct fit *fit = one->fit;
    const struct target *target = fit->setup.target;
    fprintf(page->out, "\n%s ", arena_take(&page->arena, text_printable(fit->written->name)));
    if (fit->verdict.fits)
        fprintf(page->out, "fits, with %s to spare\n", headroom_text(page, &fit->verdict, target));
    else
        fprintf(page->out, "does not fit: %s\n", arena_take(&page->arena, budget_shortfall(fit)));
    if (fit_was_folded(fit))
        print_fold(page, fit);
    print_memory(page, fit);
    if (!one->peak_bytes)
        fputs("  peak: not found within the limits; the verdict does not depend on it\n",
              page->out);
    print_advice(page, &one->advice, target);
    if (fit->verdict.has_processors) {
        print_wire(page, one, DELIVERY_BROADCAST);
        if (isl_val_cmp_si(fit->verdict.processors, 1) > 0)
            print_wire(page, one, DELIVERY_POINT_TO_POINT);
        if (!timing_lacks(target))
            print_time(page, one);
    }
    if (one->has_largest)
        print_largest(page->out, &one->largest, fit->setup.model);
}

void budget_print(const struct assessments *assessments, FILE *out)
{
    const struct assessment *items = assessments->items;
    for (size_t first = 0, end = 0; first < assessments->count; first = end) {
        const struct setup *setup = &items[first].fit->setup;
        while (end < assessments->count && items[end].fit->setup.target == setup->target)
            end++;
        struct page page = {.out = out, .ctx = setup->model->ctx};
        fputs(first > 0 ? "\n\n" : "", out);
        print_summary(&page, items + first, end - first);
        for (size_t i = first; i < end; i++)
            print_details(&page, &items[i]);
        arena_free(&page.arena);
    }
}

void budget_print_targets(struct target *const *targets, size_t count, isl_ctx *ctx, FILE *out)
{
    struct page page = {.out = out, .ctx = ctx};
    struct table table = {.alignment = "llrrrl"};
    table_add_row(&table, (const char *[]){"target", "kind", "processors", "memory", "reserved",
                                           "description"});
    for (size_t i = 0; i < count; i++) {
        const struct target *target = targets[i];
        table_add(&table, "%s", target->name);
        table_add(&table, "%s", target_kind_names[target->kind]);
        table_add(&table, "%lld", (long long)target->processors);
        table_add(&table, "%s", fixed_bytes(&page, target->memory, ROUND_DOWN));
        table_add(&table, "%s", fixed_bytes(&page, target->reserved, ROUND_UP));
        table_add(&table, "%s", target->description);
    }
    table_print(&table, 0, out);
    arena_free(&page.arena);
}
