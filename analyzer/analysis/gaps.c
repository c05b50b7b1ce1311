#include "analysis/gaps.h"

/* What is missing of one sort, as a list in words. */
struct gap {
    struct arena *arena;
    const char *names;
};

static void note(struct gap *gap, bool is_missing, const char *name)
{
    if (is_missing)
        gap->names = gap->names ? arena_format(gap->arena, "%s, %s", gap->names, name) : name;
}

static const char *variable_label(struct gap *gap, const struct variable *variable)
{
    return arena_format(gap->arena, "the peak of %s", variable->name);
}

static const char *dependence_label(struct gap *gap, const struct dependence *dependence)
{
    return arena_format(gap->arena, "%s in equation %d", dependence->text, dependence->file_number);
}

static const char *level_label(struct gap *gap, const struct mapping *mapping, int item)
{
    struct level_row row = level_row(mapping, item / LEVEL_FIGURE_COUNT);
    return arena_format(
        gap->arena, "%s%s%s in %s", level_figure_name(row, item % LEVEL_FIGURE_COUNT),
        row.is_in_bytes ? "" : " of ", row.is_in_bytes ? "" : row.stagings.first->variable,
        row.stagings.first->level);
}

static void find_numbers(struct gap *gap, const struct analysis *analysis,
                         const struct model *model)
{
    struct figures *figures = analysis->figures;
    for (int i = 0; i < TOTAL_COUNT; i++)
        note(gap, !*figure_of_total(figures, (enum total)i), total_names[i]);
    for (int i = 0; i < TALLY_REPORTED; i++)
        note(gap, !*figure_of_tally(figures, (enum tally)i), tally_names[i]);
    note(gap,
         !figures->computations || !figures->most_computations || !figures->busy_processor_steps,
         "the spread of the work");
    for (int i = 0; i < figures->level_count; i++)
        note(gap, !figures->levels[i], level_label(gap, analysis->mapping, i));
    for (int i = 0; i < model->variable_count; i++)
        note(gap, !figures->variable_peaks[i], variable_label(gap, &model->variables[i]));
    for (int i = 0; i < model->reference_count; i++) {
        const struct dependence_figures *own = &figures->dependences[i];
        note(gap, !own->emitted || !own->peak || !own->emitter_peak,
             dependence_label(gap, &model->references[i]));
    }
}

static bool is_absent(struct formula formula)
{
    return formula.certainty == CERTAINTY_NONE;
}

static bool is_close_bound(struct formula formula)
{
    return formula.certainty == CERTAINTY_BOUND && !formula.is_rough;
}

static bool is_rough_bound(struct formula formula)
{
    return formula.certainty == CERTAINTY_BOUND && formula.is_rough;
}

static void find_formulas(struct gap *gap, const struct analysis *analysis,
                          const struct model *model, bool (*is_meant)(struct formula),
                          bool is_brief)
{
    for (int i = 0; i < TOTAL_COUNT; i++)
        note(gap, is_meant(analysis->total_formulas[i]), total_names[i]);
    for (int i = 0; i < TALLY_REPORTED; i++)
        note(gap, is_meant(analysis->tally_formulas[i]), tally_names[i]);
    for (int i = 0; i < model->variable_count; i++)
        note(gap, is_meant(analysis->variables[i].formula),
             variable_label(gap, &model->variables[i]));
    for (int i = 0; i < analysis->figures->level_count; i++)
        note(gap, is_meant(analysis->level_formulas[i]), level_label(gap, analysis->mapping, i));
    for (int i = 0; !is_brief && i < model->reference_count; i++)
        note(gap, is_meant(analysis->dependences[i].formula),
             dependence_label(gap, &model->references[i]));
}

static bool lacks_geometry(const struct dependence_analysis *own)
{
    bool lacks = false;
    for (int i = 0; i < ASPECT_COUNT; i++)
        lacks |= !own->geometry[i];
    return lacks;
}

static void add(struct analysis *analysis, struct gap *gap, const char *sort, enum topic topic,
                const struct limits *limits)
{
    enum outcome outcome = analysis->outcomes[topic];
    outcome = outcome == OUTCOME_DONE ? OUTCOME_NO_ANSWER : outcome;
    const char *remedy = topic == TOPIC_NUMBERS ? "at small sizes, use 'pare simulate'"
                         : outcome == OUTCOME_OUT_OF_WORK
                             ? "try 'pare analyze' with a greater --effort, such as 10"
                             : "use the exact numbers, at any sizes that you give with --set";
    if (gap->names)
        omissions_add_job(&analysis->omissions, arena_format(gap->arena, "%s %s", sort, gap->names),
                          outcome, limits, remedy);
    gap->names = NULL;
}

void gaps_name(struct analysis *analysis, const struct model *model, struct analyze_options options,
               const struct limits *limits)
{
    struct arena arena = {0};
    struct gap gap = {.arena = &arena};
    if (!options.is_brief)
        find_numbers(&gap, analysis, model);
    add(analysis, &gap, "the numbers for", TOPIC_NUMBERS, limits);
    if (options.effort) {
        find_formulas(&gap, analysis, model, is_absent, options.is_brief);
        add(analysis, &gap, "the formulas for", TOPIC_FORMULAS, limits);
        find_formulas(&gap, analysis, model, is_close_bound, options.is_brief);
        add(analysis, &gap, "exact formulas in place of the bounds for", TOPIC_FORMULAS, limits);
        find_formulas(&gap, analysis, model, is_rough_bound, options.is_brief);
        add(analysis, &gap,
            "closer formulas in place of the rough bounds, which may be several times too high, "
            "for",
            TOPIC_FORMULAS, limits);
    }
    for (int i = 0; !options.is_brief && i < model->reference_count; i++)
        note(&gap, analysis->dependences[i].kind.reach == REACH_UNKNOWN,
             dependence_label(&gap, &model->references[i]));
    add(analysis, &gap, "the kinds of", TOPIC_KINDS, limits);
    for (int i = 0; options.has_geometry && i < model->reference_count; i++)
        note(&gap, lacks_geometry(&analysis->dependences[i]),
             dependence_label(&gap, &model->references[i]));
    add(analysis, &gap, "some sets and lifetimes of", TOPIC_GEOMETRY, limits);
    arena_free(&arena);
}
