/* What each dependence looks like: its kind, sets and lifetimes. */
#include "analysis/tasks.h"

static bool find_kind(struct subject *subject, int item)
{
    subject->analysis->dependences[item].kind =
        kind_of(subject->analysis->mapping, &subject->model->references[item]);
    return true;
}

static void pass_kind(struct channel *channel, struct subject *subject, int item)
{
    struct kind *kind = &subject->analysis->dependences[item].kind;
    int reach = (int)kind->reach;
    pass_number(channel, &kind->local);
    pass_number(channel, &kind->simultaneous);
    pass_number(channel, &kind->anticipated);
    pass_number(channel, &kind->handed_on);
    pass_number(channel, &reach);
    kind->reach = (enum reach)reach;
}

const struct task kind_tasks[] = {
    {false, ALL_ITEMS, count_dependences, NULL, find_kind, pass_kind},
    {0},
};

static int count_aspects(const struct model *model)
{
    return model->reference_count * ASPECT_COUNT;
}

static char **aspect_text(const struct subject *subject, int item)
{
    return &subject->analysis->dependences[item / ASPECT_COUNT].geometry[item % ASPECT_COUNT];
}

/* At all sizes a fold has more cases than anyone would read. */
static bool find_aspect(struct subject *subject, int item)
{
    bool is_general = subject->general && !subject->analysis->mapping->folds;
    *aspect_text(subject, item) = geometry_describe(
        is_general ? subject->general : subject->given,
        &subject->model->references[item / ASPECT_COUNT], (enum aspect)(item % ASPECT_COUNT));
    return true;
}

static void pass_aspect(struct channel *channel, struct subject *subject, int item)
{
    pass_text(channel, aspect_text(subject, item));
}

const struct task geometry_tasks[] = {
    {false, FEW_ITEMS *ASPECT_COUNT, count_aspects, NULL, find_aspect, pass_aspect},
    {0},
};
