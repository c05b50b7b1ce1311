/* First fit, the largest buffer first. A pool is as large as the buffer that started it. */
#include "plan/pools.h"

#include "plan/buffers.h"

static bool are_live_together(const struct plan *plan, struct conflicts *conflicts, int a, int b)
{
    for (int i = 0; i < plan->holding_count; i++) {
        for (int j = 0; j < plan->holding_count; j++) {
            if (plan->holdings[i].buffer == a && plan->holdings[j].buffer == b &&
                conflicts_exist(conflicts, i, j))
                return true;
        }
    }
    return false;
}

isl_val *round_up(isl_val *bytes, int unit)
{
    return isl_val_mul_ui(isl_val_ceil(isl_val_div_ui(bytes, unit)), unit);
}

/* Puts a buffer into the pool that `first` started, after all there that it is live with. */
static bool try_pool(struct plan *plan, struct conflicts *conflicts, int position, int first)
{
    struct buffer *buffer = &plan->buffers[position];
    const struct buffer *leader = &plan->buffers[first];
    int cell_bytes = type_facts[buffer->type].bytes;
    /* Otherwise C would pad the pool. */
    isl_val *padded = round_up(isl_val_copy(leader->bytes), cell_bytes);
    bool fits = isl_val_eq(padded, leader->bytes) == isl_bool_true;
    isl_val_free(padded);

    isl_val *offset = isl_val_zero(plan->model->ctx);
    for (int i = first; fits && i < position; i++) {
        const struct buffer *other = &plan->buffers[i];
        if (other->pool != leader->pool || !are_live_together(plan, conflicts, i, position))
            continue;
        isl_val *after = isl_val_add(isl_val_copy(other->offset), isl_val_copy(other->bytes));
        offset = isl_val_max(offset, round_up(after, cell_bytes));
        isl_val *end = isl_val_add(isl_val_copy(offset), isl_val_copy(buffer->bytes));
        fits = isl_val_le(end, leader->bytes) == isl_bool_true;
        isl_val_free(end);
    }
    if (!fits) {
        isl_val_free(offset);
        return false;
    }
    buffer->pool = leader->pool;
    buffer->offset = offset;
    buffer->added_bytes = isl_val_zero(plan->model->ctx);
    return true;
}

static bool join_pool(struct plan *plan, struct conflicts *conflicts, int position)
{
    if (!is_worth_saving(plan->buffers[position].bytes, plan->buffers[0].bytes))
        return false;
    for (int first = 0; first < position; first++) {
        bool started_pool = isl_val_is_pos(plan->buffers[first].added_bytes) == isl_bool_true;
        if (started_pool && try_pool(plan, conflicts, position, first))
            return true;
    }
    return false;
}

void pools_find(struct plan *plan, struct conflicts *conflicts)
{
    isl_ctx *ctx = plan->model->ctx;
    plan->buffer_bytes = isl_val_zero(ctx);
    for (int i = 0; i < plan->buffer_count; i++) {
        if (join_pool(plan, conflicts, i))
            continue;
        struct buffer *buffer = &plan->buffers[i];
        buffer->pool = plan->pool_count++;
        buffer->offset = isl_val_zero(ctx);
        buffer->added_bytes = isl_val_copy(buffer->bytes);
        plan->buffer_bytes = isl_val_add(plan->buffer_bytes, isl_val_copy(buffer->bytes));
    }
    /* A C struct cannot be empty. */
    isl_val *bytes = isl_val_max(isl_val_copy(plan->buffer_bytes), isl_val_one(ctx));
    plan->memory_bytes = round_up(bytes, WORD_BYTES);
}
