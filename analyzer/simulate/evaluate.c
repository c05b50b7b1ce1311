#include "simulate/evaluate.h"

#include "simulate/arithmetic.h"

#include <stdlib.h>

enum {
    MOST_CYCLE_NAMES = 6,
};

enum progress {
    PROGRESS_KNOWN, /* as inputs are from the start */
    PROGRESS_UNSEEN,
    PROGRESS_WAITING, /* for what it reads */
};

/* Where a computed value comes from, and how far it is. */
struct origin {
    int equation;
    uint32_t instance;
    int reads_known; /* its first so many */
    enum progress progress;
};

/* The results of one equation that did not fit their type. */
struct misfits {
    size_t count;
    uint32_t first;
    struct number first_result;
};

struct evaluation {
    struct data *data;
    struct diagnostics *diagnostics;
    struct origin *origins;  /* by value */
    struct misfits *misfits; /* by equation */
    struct number *operands; /* room for those of any equation */
    /* Values that wait, each for the next. A chain may be far deeper than the call stack. */
    uint32_t *chain;
    size_t depth;
};

static struct origin *list_origins(const struct values *values)
{
    struct origin *origins = allocate(values->count, sizeof *origins);
    for (int equation = 0; equation < values->model->equation_count; equation++) {
        const struct instances *instances = &values->instances[equation];
        for (uint32_t i = 0; i < instances->indices.count; i++)
            origins[instances->defined[i]] = (struct origin){equation, i, 0, PROGRESS_UNSEEN};
    }
    return origins;
}

static const struct equation *equation_of(const struct evaluation *evaluation, uint32_t value)
{
    return &evaluation->data->values->model->equations[evaluation->origins[value].equation];
}

/* The values that a computed value reads, by dependence of its equation. */
static const uint32_t *reads_of(const struct evaluation *evaluation, uint32_t value)
{
    struct origin origin = evaluation->origins[value];
    size_t stride = (size_t)equation_of(evaluation, value)->dependence_count;
    return evaluation->data->values->instances[origin.equation].reads + origin.instance * stride;
}

static void report_division(struct evaluation *evaluation, uint32_t value, const struct expr *expr)
{
    char *name = value_name(evaluation->data->values, value);
    report_error(evaluation->diagnostics, expr->place,
                 "equation %d divides an integer by zero when it computes %s",
                 equation_of(evaluation, value)->file_number, name);
    report_remedy(evaluation->diagnostics,
                  "change the inputs, or guard the divisor itself: a / select(b != 0, b, 1)");
    free(name);
}

/* Computes a value whose operands are known. Gives false after a message. */
static bool compute(struct evaluation *evaluation, uint32_t value)
{
    struct data *data = evaluation->data;
    struct origin origin = evaluation->origins[value];
    const struct equation *equation = equation_of(evaluation, value);
    const uint32_t *reads = reads_of(evaluation, value);
    for (int i = 0; i < equation->dependence_count; i++)
        evaluation->operands[i] = data->numbers[reads[i]];
    struct computation computation = {
        .model = data->values->model,
        .data = data,
        .indices = tuple_at(&data->values->instances[origin.equation].indices, origin.instance),
        .operands = evaluation->operands,
    };
    struct number result = arithmetic_evaluate(equation->value, &computation);
    if (computation.by_zero) {
        report_division(evaluation, value, computation.by_zero);
        return false;
    }
    enum value_type type = equation->variable->type;
    data->numbers[value] = number_convert(result, type);
    struct misfits *misfits = &evaluation->misfits[origin.equation];
    if (!type_facts[type].is_float && !number_fits(result, type) && misfits->count++ == 0)
        *misfits = (struct misfits){1, value, result};
    return true;
}

/* "B[1], which reads C[1], which reads ...": the chain from `start` on. The caller frees it. */
static char *chain_text(const struct evaluation *evaluation, size_t start)
{
    char *text = format("%s", "");
    for (size_t i = start; i < evaluation->depth; i++) {
        bool cut = i - start == MOST_CYCLE_NAMES;
        char *name = cut ? format("%zu more in turn, the last of", evaluation->depth - i)
                         : value_name(evaluation->data->values, evaluation->chain[i]);
        char *longer = format("%s%s%s which reads ", text, name, cut ? "" : ",");
        free(name);
        free(text);
        text = longer;
        if (cut)
            break;
    }
    return text;
}

/* The last value of the chain reads `value`, which is in the chain already. */
static void report_cycle(struct evaluation *evaluation, uint32_t value)
{
    size_t start = 0;
    while (evaluation->chain[start] != value)
        start++;
    const struct dependence *dependence =
        &equation_of(evaluation, value)->dependences[evaluation->origins[value].reads_known];
    char *name = value_name(evaluation->data->values, value);
    char *between = chain_text(evaluation, start + 1);
    report_error(evaluation->diagnostics, dependence->reference->place,
                 "%s depends on itself: it reads %s%s", name, between, name);
    report_remedy(evaluation->diagnostics,
                  "each element is defined once, so an update needs a subscript that counts the "
                  "versions: s[k] = s[k-1] + ...");
    free(between);
    free(name);
}

static void begin_waiting(struct evaluation *evaluation, uint32_t value)
{
    evaluation->origins[value].progress = PROGRESS_WAITING;
    evaluation->chain[evaluation->depth++] = value;
}

/* Computes `wanted`, and first all that it needs. Gives false after a message. */
static bool demand(struct evaluation *evaluation, uint32_t wanted)
{
    begin_waiting(evaluation, wanted);
    while (evaluation->depth > 0) {
        uint32_t value = evaluation->chain[evaluation->depth - 1];
        struct origin *origin = &evaluation->origins[value];
        if (origin->reads_known == equation_of(evaluation, value)->dependence_count) {
            if (!compute(evaluation, value))
                return false;
            origin->progress = PROGRESS_KNOWN;
            evaluation->depth--;
            continue;
        }
        uint32_t read = reads_of(evaluation, value)[origin->reads_known];
        switch (evaluation->origins[read].progress) {
        case PROGRESS_KNOWN:
            origin->reads_known++;
            break;
        case PROGRESS_UNSEEN:
            begin_waiting(evaluation, read);
            break;
        case PROGRESS_WAITING:
            report_cycle(evaluation, read);
            return false;
        }
    }
    return true;
}

static void warn_of_misfits(struct evaluation *evaluation, struct misfits misfits)
{
    const struct equation *equation = equation_of(evaluation, misfits.first);
    const char *type = type_facts[equation->variable->type].name;
    char *name = value_name(evaluation->data->values, misfits.first);
    char *others = misfits.count > 1 ? format(" (and %zu more)", misfits.count - 1) : NULL;
    report_warning(evaluation->diagnostics, equation->place,
                   "the store to %s %s: %s does not fit in %s and becomes %s%s", name,
                   type_facts[misfits.first_result.type].is_float ? "saturates" : "wraps",
                   number_write(misfits.first_result).text, type,
                   number_write(evaluation->data->numbers[misfits.first]).text,
                   others ? others : "");
    report_remedy(evaluation->diagnostics,
                  "give %s a wider type under 'types:', or write %s(...) if this is meant",
                  equation->variable->name, type);
    free(others);
    free(name);
}

/* Whether each function that a tree calls has a value, after a message if not. */
static bool check_calls(const struct expr *expr, struct diagnostics *diagnostics)
{
    for (int i = 0; i < expr->operand_count; i++) {
        if (!check_calls(expr->operands[i], diagnostics))
            return false;
    }
    if (expr->kind != EXPR_CALL || expr->callee->value)
        return true;
    report_error(diagnostics, expr->callee->place,
                 "the function %s has no 'value', and eval does not run C", expr->text);
    report_remedy(diagnostics, "say under 'value' what it computes, or run the program that "
                               "'pare generate' writes");
    return false;
}

bool data_evaluate(struct data *data, struct diagnostics *diagnostics)
{
    const struct values *values = data->values;
    const struct model *model = values->model;
    for (int i = 0; i < model->equation_count; i++) {
        if (!check_calls(model->equations[i].value, diagnostics))
            return false;
    }
    struct evaluation evaluation = {
        .data = data,
        .diagnostics = diagnostics,
        .origins = list_origins(values),
        .misfits = allocate((size_t)model->equation_count, sizeof *evaluation.misfits),
        .operands = allocate((size_t)model->dependence_count, sizeof *evaluation.operands),
        .chain = allocate(values->count, sizeof *evaluation.chain),
    };
    bool done = true;
    for (uint32_t value = 0; value < values->count && done; value++) {
        if (evaluation.origins[value].progress == PROGRESS_UNSEEN)
            done = demand(&evaluation, value);
    }
    for (int i = 0; i < model->equation_count; i++) {
        if (evaluation.misfits[i].count > 0)
            warn_of_misfits(&evaluation, evaluation.misfits[i]);
    }
    free(evaluation.origins);
    free(evaluation.misfits);
    free(evaluation.operands);
    free(evaluation.chain);
    return done;
}
