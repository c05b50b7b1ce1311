#include "budget/cause.h"

#include "budget/levels.h"
#include "budget/points.h"
#include "model/allocation.h"
#include "model/staging.h"
#include "plan/levels.h"

#include <math.h>

struct part {
    double bytes;
    const char *text;
};

static const char *why_held(const struct plan *plan, const struct variable *variable)
{
    const struct mapping *mapping = plan->mapping;
    if (variable->state)
        return "a state that stays from call to call";
    if (is_staged(mapping, variable))
        return "which is what one epoch takes from a level; a greater K under 'broadcast' gives "
               "less";
    if (variable->is_input && mapping->is_hostless && !variable->is_stream)
        return "an input that lies whole in memory when a call starts";
    if (variable->is_input && !mapping->schemes[variable->position].is_lazy)
        return "an input that is sent whole before the first step";
    if (is_kept(mapping, variable))
        return "a result that is kept to the end";
    return "whose values wait long for their last reader under this schedule";
}

static struct part largest_buffer(const struct plan *plan, struct arena *arena)
{
    for (int i = 0; i < plan->holding_count; i++) {
        const struct variable *variable = plan->holdings[i].variable;
        if (plan->holdings[i].buffer == 0)
            return (struct part){isl_val_get_d(plan->storage->buffers->bytes),
                                 arena_format(arena, "%s, %s", plan->storage->buffers->name,
                                              why_held(plan, variable))};
    }
    return (struct part){0, "its buffers"};
}

static const char *share_text(const struct part *parts, size_t count, double all, const char *of,
                              struct arena *arena)
{
    const struct part *largest = parts;
    for (size_t i = 1; i < count; i++)
        largest = parts[i].bytes > largest->bytes ? &parts[i] : largest;
    return arena_format(arena, "%.0f%% of the %s that it needs is for %s",
                        floor(100 * largest->bytes / all), of, largest->text);
}

static const char *level_cause(const struct placed_mapping *placed, struct arena *arena)
{
    const struct plan *plan = placed->plan;
    if (!levels_suit(&placed->setup))
        return "its 'levels' were written for another target";
    int level = 0, count = 0;
    while (level_has_room(&placed->setup, plan, level))
        level++;
    struct part *parts = arena_allocate(arena, plan->mapping->staging_count, sizeof *parts);
    for (int i = 0; i < plan->mapping->staging_count; i++) {
        const struct tile_buffer *tiles = &plan->level_buffers[i].tiles;
        if (plan->level_buffers[i].level == level)
            parts[count++] =
                (struct part){real_of(tile_buffer_bytes(tiles)), tiles->variable->name};
    }
    return share_text(parts, count, isl_val_get_d(plan->levels[level].bytes),
                      setup_level(&placed->setup, level)->name, arena);
}

const char *cause_find(const struct placed_mapping *placed, struct arena *arena)
{
    const struct verdict *verdict = &placed->verdict;
    const struct target *target = placed->setup.target;
    if (!verdict->has_processors && !placed->setup.mapping->folds)
        return "any fold would put two owners of inputs on one board, which pare does only if you "
               "write the 'grid'";
    if (!verdict->has_processors)
        return "its grid has more processors than can be used";
    if (!verdict->has_levels)
        return level_cause(placed, arena);
    enum {
        IN_FLASH = 2
    };
    const struct part parts[] = {
        {isl_val_get_d(target->flash ? verdict->flash_bytes : placed->plan->constant_bytes),
         target->processors > 1 ? "the constants, which each node has whole" : "the constants"},
        {verdict->image.code_bytes, "code"},
        {verdict->image.stack_bytes, "the stack"},
        {verdict->image.library_bytes, "the C library's data"},
        {(double)(placed->runtime.message_bytes + placed->runtime.state_bytes),
         "the back end's messages and state"},
        largest_buffer(placed->plan, arena),
    };
    if (!verdict->has_flash)
        return share_text(parts, IN_FLASH, real_of(verdict_flash_bytes(verdict, target)), "flash",
                          arena);
    size_t first = target->flash ? IN_FLASH : 0;
    return share_text(parts + first, COUNT_OF(parts) - first,
                      real_of(verdict_ram_bytes(verdict, target)), "memory", arena);
}

bool constants_overfill_flash(const struct placed_mapping *placed)
{
    int64_t flash = placed->setup.target->flash;
    return flash > 0 && isl_val_cmp_si(placed->verdict.flash_bytes, flash) > 0 &&
           isl_val_cmp_si(placed->plan->constant_bytes, flash) > 0;
}

bool may_fit_when_built(const struct placed_mapping *placed)
{
    const struct verdict *verdict = &placed->verdict;
    return verdict->has_processors && verdict->has_levels &&
           isl_val_cmp_si(verdict->allocated_bytes, target_available(placed->setup.target)) <= 0 &&
           !constants_overfill_flash(placed);
}
