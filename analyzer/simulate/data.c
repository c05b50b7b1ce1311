#include "simulate/data.h"

#include <math.h>
#include <stdlib.h>

struct data *data_new(const struct model *model, struct diagnostics *diagnostics)
{
    if (!values_within_limits(model, diagnostics)) {
        report_remedy(diagnostics, "choose smaller sizes with --set");
        return NULL;
    }
    struct values *values = values_list(model, diagnostics);
    if (!values)
        return NULL;
    struct data *data = allocate(1, sizeof *data);
    data->values = values;
    data->numbers = allocate(values->count, sizeof *data->numbers);
    return data;
}

void data_free(struct data *data)
{
    if (!data)
        return;
    values_free(data->values);
    free(data->numbers);
    free(data);
}

bool data_part_has(enum data_part part, const struct variable *variable)
{
    if (part == DATA_CONSTANTS)
        return variable->is_constant;
    return part == DATA_INPUTS ? variable->is_input : variable->is_output;
}

/* From 1 to `most`. POSIX fixes the sequence of nrand48, so it is the same everywhere. */
static long draw(unsigned short state[3], long most)
{
    return 1 + (nrand48(state) >> 8) % most;
}

static struct number seeded_integer(enum value_type type, unsigned short state[3])
{
    long magnitude = draw(state, 100);
    bool negative = type_facts[type].is_signed && draw(state, 4) == 1;
    return number_from_bits(type, (uint64_t)(negative ? -magnitude : magnitude));
}

static struct number seeded_float(enum value_type type, const struct tuples *elements,
                                  size_t position, unsigned short state[3])
{
    const int64_t *subscripts = tuple_at(elements, position);
    double real = (double)draw(state, 1024) / 1024;
    /* More than the length of a row, of a square or of a triangle. */
    if (elements->width == 2 && subscripts[0] == subscripts[1])
        real += 2 * ceil(sqrt((double)elements->count));
    return number_from_real(type, real);
}

void data_seed(struct data *data, uint64_t seed)
{
    const struct values *values = data->values;
    unsigned short state[3] = {(unsigned short)(seed >> 32), (unsigned short)seed,
                               (unsigned short)(seed >> 16)};
    for (int v = 0; v < values->model->variable_count; v++) {
        const struct variable *variable = &values->model->variables[v];
        const struct tuples *elements = &values->elements[v];
        for (size_t i = 0; variable->is_input && i < elements->count; i++)
            data->numbers[values->first[v] + i] =
                type_facts[variable->type].is_float
                    ? seeded_float(variable->type, elements, i, state)
                    : seeded_integer(variable->type, state);
    }
}
