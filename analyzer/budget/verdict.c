#include "budget/verdict.h"

#include "budget/levels.h"
#include "plan/levels.h"
#include "plan/node_classes.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

uint64_t work_for(const struct model *model, uint64_t usual)
{
    enum {
        USUAL_DEPENDENCES = 40
    };
    return usual * (uint64_t)MAX(model->dependence_count, USUAL_DEPENDENCES) / USUAL_DEPENDENCES;
}

int64_t setup_processors(const struct setup *setup)
{
    int64_t processors = setup->target->processors;
    if (setup->backend == BACKEND_BUS)
        return MIN(processors, bus_most_nodes(setup->target));
    return is_point_to_point(setup->backend) ? MIN(processors, UINT16_MAX) : processors;
}

static isl_val *plus(isl_val *bytes, double more)
{
    return isl_val_add_ui(isl_val_copy(bytes), (unsigned long)more);
}

isl_val *verdict_ram_bytes(const struct verdict *verdict, const struct target *target)
{
    const struct image_estimate *image = &verdict->image;
    return plus(verdict->allocated_bytes, image->library_bytes + image->stack_bytes +
                                              (target->flash ? 0 : image->code_bytes));
}

isl_val *verdict_flash_bytes(const struct verdict *verdict, const struct target *target)
{
    if (target->flash && verdict->image.fullest_bytes > 0)
        return isl_val_int_from_si(isl_val_get_ctx(verdict->flash_bytes),
                                   (long)verdict->image.fullest_bytes);
    return plus(verdict->flash_bytes, target->flash ? verdict->image.code_bytes : 0);
}

static void hold_to_limits(struct verdict *verdict, const struct setup *setup)
{
    isl_val *ram = verdict_ram_bytes(verdict, setup->target);
    isl_val *flash = verdict_flash_bytes(verdict, setup->target);
    verdict->has_room = isl_val_cmp_si(ram, target_available(setup->target)) <= 0;
    verdict->has_flash = isl_val_cmp_si(flash, setup->target->flash) <= 0;
    verdict->has_processors = isl_val_cmp_si(verdict->processors, setup_processors(setup)) <= 0;
    verdict->fits =
        verdict->has_room && verdict->has_flash && verdict->has_processors && verdict->has_levels;
    isl_val_free(ram);
    isl_val_free(flash);
}

struct runtime_size runtime_of(const struct setup *setup, const struct plan *plan)
{
    struct runtime_size runtime = plan_runtime_size(plan, setup->target);
    double tiles = fmin(fmax(isl_val_get_d(plan->processor_count), 1), INT32_MAX);
    if (setup->backend == BACKEND_TILES)
        runtime.message_bytes += tile_inbox_bytes(runtime) * (int64_t)tiles;
    runtime.state_bytes += copy_state_bytes(plan);
    return runtime;
}

struct verdict verdict_of(const struct setup *setup, const struct plan *plan)
{
    struct runtime_size runtime = runtime_of(setup, plan);
    isl_val *allocated =
        isl_val_add_ui(isl_val_copy(plan->memory_bytes),
                       (unsigned long)(runtime.message_bytes + runtime.state_bytes));
    isl_val *flash = has_own_constants(setup->target, setup->backend)
                         ? most_constant_bytes(plan)
                         : isl_val_copy(plan->constant_bytes);
    if (setup->target->flash == 0) {
        allocated = isl_val_add(allocated, flash);
        flash = isl_val_zero(setup->model->ctx);
    }
    struct verdict verdict = {allocated, flash, .processors = isl_val_copy(plan->processor_count),
                              .has_levels = levels_fit(setup, plan)};
    hold_to_limits(&verdict, setup);
    return verdict;
}

bool verdict_add_image(struct verdict *verdict, const struct setup *setup, const struct plan *plan,
                       struct diagnostics *diagnostics)
{
    if (!has_image(setup->target, setup->backend) || !verdict->has_processors ||
        !verdict->has_levels || !stagings_have_program(setup))
        return true;
    /* What does not fit needs no program to say so. */
    bool is_needed = verdict->fits;
    verdict->image = image_estimate(plan, setup->target, setup->backend, NULL,
                                    is_needed ? diagnostics : &(struct diagnostics){0});
    isl_val *counted = setup->target->flash ? verdict->flash_bytes : plan->constant_bytes;
    double growth = fmax(verdict->image.table_bytes - isl_val_get_d(counted), 0);
    if (setup->target->flash)
        verdict->flash_bytes = isl_val_add_ui(verdict->flash_bytes, (unsigned long)growth);
    else
        verdict->image.code_bytes += growth;
    hold_to_limits(verdict, setup);
    return verdict->image.is_known || !is_needed;
}

void verdict_free(struct verdict *verdict)
{
    isl_val_free(verdict->allocated_bytes);
    isl_val_free(verdict->flash_bytes);
    isl_val_free(verdict->processors);
    *verdict = (struct verdict){0};
}

isl_val *verdict_headroom(const struct verdict *verdict, const struct target *target)
{
    isl_val *excess =
        isl_val_sub_ui(verdict_ram_bytes(verdict, target), (unsigned long)target_available(target));
    return isl_val_neg(excess);
}

bool pass_verdict(struct channel *channel, struct verdict *verdict, const struct setup *setup)
{
    pass_value(channel, &verdict->allocated_bytes);
    pass_value(channel, &verdict->flash_bytes);
    pass_value(channel, &verdict->processors);
    pass_truth(channel, &verdict->has_levels);
    pass_truth(channel, &verdict->image.is_known);
    pass_real(channel, &verdict->image.stack_bytes);
    pass_real(channel, &verdict->image.library_bytes);
    pass_real(channel, &verdict->image.code_bytes);
    pass_real(channel, &verdict->image.fullest_bytes);
    if (!verdict->allocated_bytes || !verdict->processors)
        return false;
    hold_to_limits(verdict, setup);
    return true;
}
