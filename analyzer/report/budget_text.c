#include "report/budget.h"

#include "budget/cause.h"
#include "language/snippet.h"
#include "plan/blocks.h"
#include "report/comparison.h"
#include "report/level_budgets.h"
#include "report/omissions.h"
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
struct printer {
    FILE *out;
    isl_ctx *ctx;
    struct arena arena;
};

/* These two take the value. */
static const char *bytes_text(struct printer *printer, isl_val *bytes, enum rounding rounding)
{
    const char *text = arena_take(&printer->arena, text_bytes(bytes, rounding));
    isl_val_free(bytes);
    return text;
}

static const char *count_text(struct printer *printer, isl_val *count)
{
    const char *text = arena_take(&printer->arena, text_short_count(count, MOST_DIGITS));
    isl_val_free(count);
    return text;
}

static const char *needed(struct printer *printer, isl_val *bytes)
{
    return bytes_text(printer, isl_val_copy(bytes), ROUND_UP);
}

static const char *fixed_bytes(struct printer *printer, int64_t bytes, enum rounding rounding)
{
    return bytes_text(printer, isl_val_int_from_si(printer->ctx, bytes), rounding);
}

static const char *seconds_text(struct printer *printer, double seconds)
{
    return arena_take(&printer->arena, text_seconds(seconds));
}

/* "3 KiB", or "-3 KiB" for a shortfall. */
static const char *headroom_text(struct printer *printer, const struct verdict *verdict,
                                 const struct target *target)
{
    isl_val *amount = isl_val_abs(verdict_headroom(verdict, target));
    return arena_format(&printer->arena, "%s%s", verdict->has_room ? "" : "-",
                        bytes_text(printer, amount, verdict->has_room ? ROUND_DOWN : ROUND_UP));
}

static const char *frames_text(struct printer *printer, const struct wire_use *use)
{
    const char *text = count_text(printer, value_of_whole(printer->ctx, wire_frames(&use->totals)));
    return use->is_exact || *text == '~' ? text : arena_format(&printer->arena, "~%s", text);
}

const char *budget_not_counted(const struct placed_mapping *fit)
{
    const struct setup *setup = &fit->setup;
    if (!setup->target->core)
        return "stack and code, as the target has no 'core'";
    if (!has_image(setup->target, setup->backend))
        return "stack and code, as this back end does not run on the target's core";
    if (!fit->verdict.image.is_known)
        return "stack and code, as it has no program";
    for (int i = 0; i < setup->model->function_count; i++) {
        if (setup->model->functions[i].code || !setup->model->functions[i].value)
            return "the stack and code of your own functions";
    }
    return NULL;
}

char *budget_shortfall(const struct placed_mapping *fit)
{
    struct printer printer = {.ctx = fit->setup.model->ctx};
    const struct target *target = fit->setup.target;
    const char *processors = "";
    const char *memory = "";
    if (!fit->verdict.has_processors)
        processors = arena_format(&printer.arena, "%s processors, where %lld can be used",
                                  count_text(&printer, isl_val_copy(fit->verdict.processors)),
                                  (long long)setup_processors(&fit->setup));
    if (!fit->verdict.has_room)
        memory = arena_format(&printer.arena, "%s more than the %s available",
                              headroom_text(&printer, &fit->verdict, target) + 1,
                              fixed_bytes(&printer, target_available(target), ROUND_DOWN));
    if (!fit->verdict.has_flash)
        memory =
            arena_format(&printer.arena, "%s%s%s of flash for its %s, where there is %s", memory,
                         *memory ? ", and " : "",
                         bytes_text(&printer, verdict_flash_bytes(&fit->verdict, target), ROUND_UP),
                         fit->verdict.image.is_known ? "constants and code" : "constants",
                         fixed_bytes(&printer, target->flash, ROUND_DOWN));
    if (!fit->verdict.has_levels)
        memory = arena_format(&printer.arena, "%s%s%s", memory, *memory ? ", and " : "",
                              arena_take(&printer.arena, level_shortfall(fit)));
    char *text =
        format("it needs %s%s%s", processors, *processors && *memory ? ", and " : "", memory);
    arena_free(&printer.arena);
    return text;
}

static void add_summary_row(struct printer *printer, struct table *table,
                            const struct check_result *one)
{
    const struct placed_mapping *fit = one->placed;
    const struct wire_use *wire = &one->wire[DELIVERY_BROADCAST];
    const char *row[] = {
        fit->written->name,
        check_result_passes(one) ? "fits"
        : !fit->verdict.fits     ? "DOES NOT FIT"
        : one->has_time          ? "TOO SLOW"
                                 : "TIME UNKNOWN",
        count_text(printer, isl_val_copy(fit->verdict.processors)),
        needed(printer, one->peak_bytes),
        needed(printer, fit->verdict.allocated_bytes),
        headroom_text(printer, &fit->verdict, fit->setup.target),
        one->has_wire[DELIVERY_BROADCAST] && fit->setup.backend != BACKEND_MCU
            ? frames_text(printer, wire)
            : "-",
        one->has_time ? seconds_text(printer, one->time.total) : "-",
    };
    table_add_row(table, row);
}

static void print_summary(struct printer *printer, const struct check_result *items, size_t count)
{
    const struct setup *setup = &items->placed->setup;
    const struct target *target = setup->target;
    comparison_print_heading(setup->model, printer->out);
    fprintf(printer->out, "on %s: %lld processor%s with %s available%s, back end %s\n\n",
            arena_take(&printer->arena, text_printable(target->name)),
            (long long)target->processors, target->processors == 1 ? "" : "s",
            fixed_bytes(printer, target_available(target), ROUND_DOWN),
            target->processors == 1 ? "" : " each", backend_names[setup->backend]);
    struct table table = {.alignment = "llrrrrrr"};
    table_add_row(&table, (const char *[]){"mapping", "verdict", "processors", "peak", "allocated",
                                           "headroom", "frames", "est. time"});
    for (size_t i = 0; i < count; i++)
        add_summary_row(printer, &table, &items[i]);
    table_print(&table, 0, printer->out);
    if (timing_lacks(target))
        fprintf(printer->out, "An estimate of the time needs %s in the target.\n",
                timing_lacks(target));
}

static void print_fold(struct printer *printer, const struct placed_mapping *fit)
{
    fprintf(printer->out, "  folded as %s",
            arena_take(&printer->arena, folds_text(fit->setup.mapping)));
    if (fit->folds.compared > 1)
        fprintf(printer->out, ", the least memory of %s%d folds",
                fit->folds.compared + fit->folds.given_up < fit->folds.listed ? "the likeliest "
                                                                              : "",
                fit->folds.compared);
    if (fit->folds.given_up > 0)
        fprintf(printer->out, " (%d %s)", fit->folds.given_up,
                fit->folds.has_fault ? "could not be planned" : "took too much work to compare");
    fputc('\n', printer->out);
}

/* Takes the bytes. A row of none is left out. */
static void add_memory_row(struct printer *printer, struct table *table, isl_val *bytes,
                           const char *what)
{
    if (isl_val_is_zero(bytes) == isl_bool_false)
        table_add_row(table, (const char *[]){needed(printer, bytes), what});
    isl_val_free(bytes);
}

static void add_buffer_row(struct printer *printer, struct table *table,
                           const struct buffer *buffer)
{
    bool is_long = strlen(buffer->name) > LONGEST_BUFFER_NAME;
    const char *what = arena_format(&printer->arena, "%.*s%s", LONGEST_BUFFER_NAME, buffer->name,
                                    is_long ? "..." : "");
    if (isl_val_ne(buffer->bytes, buffer->added_bytes))
        what = arena_format(&printer->arena, "%s (%s, in shared space)", what,
                            needed(printer, buffer->bytes));
    table_add_row(table, (const char *[]){needed(printer, buffer->added_bytes), what});
}

static void print_memory(struct printer *printer, const struct placed_mapping *fit)
{
    const struct plan *plan = fit->plan;
    const struct storage *storage = plan->storage;
    bool is_cut = storage->buffer_count > MOST_BUFFER_ROWS;
    int shown = 0;
    struct table table = {.alignment = "rl"};
    isl_val *others = isl_val_copy(plan->buffer_bytes);
    for (int i = 0; i < storage->buffer_count && shown < MOST_BUFFER_ROWS - is_cut; i++) {
        if (is_cut && isl_val_is_zero(storage->buffers[i].added_bytes) == isl_bool_true)
            continue;
        add_buffer_row(printer, &table, &storage->buffers[i]);
        others = isl_val_sub(others, isl_val_copy(storage->buffers[i].added_bytes));
        shown++;
    }
    if (is_cut)
        table_add_row(&table, (const char *[]){needed(printer, others),
                                               arena_format(&printer->arena, "%d other buffers",
                                                            storage->buffer_count - shown)});
    isl_val_free(others);
    add_memory_row(printer, &table, plan_padding(plan), "(padding)");
    if (fit->setup.target->flash == 0)
        add_memory_row(printer, &table, isl_val_copy(plan->constant_bytes),
                       "(constants, as the target has no flash)");
    add_memory_row(printer, &table, isl_val_int_from_si(printer->ctx, fit->runtime.message_bytes),
                   "(messages)");
    add_memory_row(printer, &table, isl_val_int_from_si(printer->ctx, fit->runtime.state_bytes),
                   "(runtime state)");
    const struct image_estimate *image = &fit->verdict.image;
    int64_t flash = fit->setup.target->flash;
    add_memory_row(printer, &table, value_of_whole(printer->ctx, image->library_bytes),
                   "(the C library's data, at most)");
    add_memory_row(printer, &table, value_of_whole(printer->ctx, image->stack_bytes),
                   "(stack, at most)");
    if (flash == 0)
        add_memory_row(printer, &table, value_of_whole(printer->ctx, image->code_bytes),
                       "(code, at most, as the target has no flash)");
    table_print(&table, 4, printer->out);
    if (flash > 0 && image->fullest_bytes > 0)
        fprintf(printer->out,
                "  flash: at most %s of constants and code on the fullest node, in %s\n",
                fixed_bytes(printer, (int64_t)image->fullest_bytes, ROUND_UP),
                fixed_bytes(printer, flash, ROUND_DOWN));
    else if (flash > 0 && image->is_known)
        fprintf(printer->out, "  flash: %s of constants and at most %s of code, in %s\n",
                needed(printer, fit->verdict.flash_bytes),
                fixed_bytes(printer, (int64_t)image->code_bytes, ROUND_UP),
                fixed_bytes(printer, flash, ROUND_DOWN));
    else if (isl_val_is_pos(fit->verdict.flash_bytes) == isl_bool_true)
        fprintf(printer->out, "  flash: %s of constants, in %s\n",
                needed(printer, fit->verdict.flash_bytes), fixed_bytes(printer, flash, ROUND_DOWN));
    if (image->is_known)
        fprintf(printer->out,
                "  stack and code are bounds for %sgcc %s with the generated Makefile's flags\n",
                fit->setup.target->core->gcc_prefix, CALIBRATED_GCC);
}

static void print_wire(struct printer *printer, const struct check_result *one,
                       enum delivery delivery)
{
    const struct wire_use *use = &one->wire[delivery];
    if (!one->has_wire[delivery])
        return;
    fprintf(printer->out,
            "  %s: ", delivery == DELIVERY_BROADCAST ? "broadcast" : "point to point");
    fprintf(printer->out, "%s of values in %s frames",
            bytes_text(printer, wire_bytes(use), ROUND_UP), frames_text(printer, use));
    if (use->totals.bus_seconds > 0)
        fprintf(printer->out, ", %s on the bus", seconds_text(printer, use->totals.bus_seconds));
    fputs(use->is_exact ? "\n" : " (frames estimated)\n", printer->out);
    if (delivery == used_delivery(&one->placed->setup) && is_in_blocks(one->placed->plan))
        fputs("    values wait for each other, and travel in blocks of steps\n", printer->out);
}

static void print_time(struct printer *printer, const struct check_result *one)
{
    const struct run_time *time = &one->time;
    fprintf(printer->out, "  estimated time: %s, of which computing %s",
            seconds_text(printer, time->total), seconds_text(printer, time->computing));
    if (time->host_link > 0)
        fprintf(printer->out, ", host link %s", seconds_text(printer, time->host_link));
    if (time->levels > 0)
        fprintf(printer->out, ", waiting for levels %s", seconds_text(printer, time->levels));
    if (one->placed->setup.target->bus.bit_rate > 0)
        fprintf(printer->out, "; bus load %.0f%%%s\n", ceil(100 * check_result_bus_load(one)),
                one->deadline > 0 ? " of the period" : "");
    else if (one->placed->setup.target->kind == TARGET_MCU)
        fputc('\n', printer->out);
    else
        fputs("; the bus has no bit rate, and is left out\n", printer->out);
    if (one->wire[DELIVERY_BROADCAST].totals.overlap.lag > 0)
        fprintf(printer->out, "  calls overlap: in a series of them, one ends every %s\n",
                seconds_text(printer, time->period));
    if (one->deadline == 0)
        return;
    fputs("  by this estimate", printer->out);
    if (time->margin > 0)
        fprintf(printer->out, ", with %s added for its known error%s,",
                seconds_text(printer, time->margin),
                one->placed->verdict.image.slower_cycles > 0 ? " and for slower data" : "");
    else if (!one->placed->verdict.image.is_known)
        fputs(", which leaves out loops and addressing,", printer->out);
    fprintf(printer->out, " it %s the period of %s, %s %s\n",
            one->meets_deadline ? "meets" : "MISSES", seconds_text(printer, one->deadline),
            one->meets_deadline ? "leaving" : "by",
            seconds_text(printer, fabs(one->deadline - time->total - time->margin)));
}

static void print_instructions(struct printer *printer, const struct check_result *one)
{
    fprintf(printer->out, "  one call: about %s instructions%s modelled as %s cycles\n",
            count_text(printer, value_of_whole(printer->ctx, one->time.instructions)),
            isl_val_cmp_si(one->placed->verdict.processors, 1) > 0
                ? " on the slowest node; with its waits for others,"
                : ",",
            count_text(printer, value_of_whole(printer->ctx, one->time.cycles)));
}

static const char *change_cost_text(struct printer *printer, const struct change *change,
                                    const struct check_result *one)
{
    const struct target *target = one->placed->setup.target;
    if (!change->verdict.has_flash)
        return arena_format(
            &printer->arena, "%s of flash",
            bytes_text(printer, verdict_flash_bytes(&change->verdict, target), ROUND_UP));
    if (isnan(change->seconds))
        return "";
    const char *text = seconds_text(printer, change->seconds);
    double ratio = one->has_time && one->time.total > 0 ? change->seconds / one->time.total : 0;
    if (ratio > 0)
        text = arena_format(&printer->arena, "%s, %.3g times as %s", text, fmax(ratio, 1 / ratio),
                            ratio < 1 ? "fast" : "long");
    bool is_late = one->deadline > 0 && change->seconds + change->margin > one->deadline;
    return is_late ? arena_format(&printer->arena, "%s, MISSES the period", text) : text;
}

static void print_changes(struct printer *printer, const struct check_result *one)
{
    const struct advice *advice = &one->advice;
    if (advice->cheapest)
        fputs("  each of these changes was planned, and fits:\n", printer->out);
    else
        fprintf(printer->out, "  no change that was tried fits; the nearest of %d planned:\n",
                advice->count);
    struct table table = {.alignment = "lrlrll"};
    for (int i = 0; i < advice->count; i++) {
        const struct change *change = &advice->changes[i];
        if (advice->cheapest
                ? change == advice->cheapest || (change->verdict.fits && i < MOST_CHANGE_ROWS)
                : i == 0)
            table_add_row(&table,
                          (const char *[]){
                              change->keys, needed(printer, change->verdict.allocated_bytes),
                              "allocated",
                              headroom_text(printer, &change->verdict, one->placed->setup.target),
                              "headroom", change_cost_text(printer, change, one)});
    }
    table_print(&table, 4, printer->out);
}

static void print_advice(struct printer *printer, const struct check_result *one)
{
    const struct change *cheapest = one->advice.cheapest;
    fprintf(printer->out, "  cause: %s\n", one->advice.cause);
    if (may_fit_when_built(one->placed))
        fputs("  stack and code err high, so the real image may fit: 'pare measure' builds it\n",
              printer->out);
    if (one->advice.count > 0)
        print_changes(printer, one);
    if (cheapest) {
        fprintf(printer->out, "  for the %s of them, put this %s, in place of any such keys:\n\n",
                isnan(cheapest->seconds) ? "smallest" : "quickest",
                cheapest->is_of_model ? "at the top of the model" : "under the mapping's name");
        print_indented(cheapest->yaml, cheapest->is_of_model ? 0 : 4, printer->out);
        fputc('\n', printer->out);
    } else if (one->placed->setup.target->level_count > 0) {
        fputs(
            "  'pare explore' also tries other schedules, and other uses of the target's levels\n",
            printer->out);
    } else if (constants_overfill_flash(one->placed) && setup_processors(&one->placed->setup) > 1 &&
               one->placed->setup.backend == BACKEND_BUS) {
        fputs("  a node has only the constants of its own stages: 'pare explore' tries to spread "
              "those\n",
              printer->out);
    } else if (constants_overfill_flash(one->placed)) {
        fputs("  no mapping changes the constants: give them smaller types, take more flash, or "
              "spread them over the nodes of a bus\n",
              printer->out);
    } else {
        fputs("  'pare explore' also tries other schedules and allocations\n", printer->out);
    }
}

static void print_evidence(FILE *out, const struct largest *largest, const char *name,
                           bool has_grid)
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
                : has_grid                  ? "can fit on this grid, with any fold or layout"
                                            : "can fit, with any fold or layout");
    if (largest->smaller_miss >= 0)
        fprintf(out, "    not every smaller size fits: %s = %lld does not\n", name,
                (long long)largest->smaller_miss);
}

static void print_largest(FILE *out, const struct largest *largest,
                          const struct placed_mapping *fit)
{
    const char *name = fit->setup.model->parameters[largest->parameter].name;
    const char *status = largest->is_proven ? "proven" : "found by search, not proven";
    if (largest->outcome != OUTCOME_DONE)
        status = "the search was cut short";
    else if (largest->reaches_end)
        status = "the search ends there; memory may set no limit";
    if (largest->size < 0)
        fprintf(out, "  largest %s that fits: none (%s)\n", name, status);
    else
        fprintf(out, "  largest %s that fits: %lld (%s)\n", name, (long long)largest->size, status);
    print_evidence(out, largest, name, fit->written->folds != NULL);
}

static void print_details(struct printer *printer, const struct check_result *one)
{
    const struct placed_mapping *fit = one->placed;
    const struct target *target = fit->setup.target;
    const char *uncounted = budget_not_counted(fit);
    fprintf(printer->out, "\n%s ", arena_take(&printer->arena, text_printable(fit->written->name)));
    if (fit->verdict.fits)
        fprintf(printer->out, "fits, with %s to spare%s%s\n",
                headroom_text(printer, &fit->verdict, target), uncounted ? ", not counting " : "",
                uncounted ? uncounted : "");
    else
        fprintf(printer->out, "does not fit: %s\n",
                arena_take(&printer->arena, budget_shortfall(fit)));
    if (placed_mapping_was_folded(fit))
        print_fold(printer, fit);
    print_memory(printer, fit);
    level_budgets_print(one, printer->out);
    if (!fit->verdict.fits)
        print_advice(printer, one);
    if (fit->verdict.has_processors) {
        if (target->kind != TARGET_MCU)
            print_wire(printer, one, DELIVERY_BROADCAST);
        if (isl_val_cmp_si(fit->verdict.processors, 1) > 0)
            print_wire(printer, one, DELIVERY_POINT_TO_POINT);
        if (one->has_cycles && fit->verdict.image.is_known)
            print_instructions(printer, one);
        if (one->has_time)
            print_time(printer, one);
        energy_print(one, printer->out);
    }
    if (one->has_largest)
        print_largest(printer->out, &one->largest, fit);
    omissions_print(&one->omissions, 2, printer->out);
}

void budget_print(const struct check_results *assessments, FILE *out)
{
    const struct check_result *items = assessments->items;
    for (size_t first = 0, end = 0; first < assessments->count; first = end) {
        const struct setup *setup = &items[first].placed->setup;
        while (end < assessments->count && items[end].placed->setup.target == setup->target)
            end++;
        struct printer printer = {.out = out, .ctx = setup->model->ctx};
        fputs(first > 0 ? "\n\n" : "", out);
        print_summary(&printer, items + first, end - first);
        for (size_t i = first; i < end; i++)
            print_details(&printer, &items[i]);
        arena_free(&printer.arena);
    }
}
