/*
 * A checked model: recurrence equations and their candidate mappings. Each part stands twice, as
 * the tree that was written and as an isl object. The isl objects have all of the model's
 * parameters, in order, and a variable's elements lie in a tuple that has its name.
 *
 * Its stages (model/stage.h) are the file's equations, with the values under `fixed` put in. Its
 * definitions and dependences follow from them, and say which value is computed from which.
 *
 * The model owns everything that it points to, except the isl context.
 */
#ifndef PARE_MODEL_MODEL_H
#define PARE_MODEL_MODEL_H

#include "base/names.h"
#include "model/expr.h"

#include <isl/map.h>
#include <isl/set.h>

enum {
    /* The most parameters of a model, indices of a line, subscripts, or coordinates of a vector. */
    MOST_DIMENSIONS = 32,
    MOST_MEMORY_LEVELS = 8, /* in a mapping or a target */
    MOST_DATA_BYTES = 256 << 20,
};

struct parameter {
    const char *name;
    int64_t value; /* the size asked for */
    struct source_location location;
};

/* Whole numbers that index expressions may use, by subscripts from 0. */
struct number_list {
    const char *name;
    int count;
    int64_t *values;
};

struct variable {
    const char *name;
    int position; /* in the model's variables */
    int rank;
    enum value_type type;
    bool is_input;
    bool is_output;
    bool is_partial;  /* it has the partial results of another variable's reductions */
    bool is_complex;  /* the lines that define it leave out its last subscript, which is 0 or 1 */
    bool is_constant; /* an input that is read-only, and never sent */
    bool is_stream;   /* an input or output that passes once, in row-major order */
    /*
     * `state: {P: Pn}` links the input P and the output Pn, each to the other; otherwise NULL. The
     * two have the same type and elements.
     */
    const struct variable *state;
    const char *outside;        /* the value of a read beyond its elements, as text; or NULL */
    struct expr *outside_value; /* the same, cast to its type; references have no positions */
    const char **indices;       /* names for its subscripts, unlike each other and the parameters */
    isl_set *elements;          /* all that are inputs or defined, at sizes that meet `assume` */
    struct source_location location;
    const struct variable *partials; /* those of its reductions, or NULL */
    const struct variable *result;   /* whose partial results it has, or NULL */
    int stage_count;
    const struct stage **stages; /* that define it; partial results have none of their own */
    int read_count;
    const struct read **reads; /* of it, in any stage; links are not among them */
    int use_count;
    const struct dependence **uses; /* that read it */
    int need_count;
    const struct dependence **needs; /* whose reader it is */
};

/* What the elements of one definition read through one reference. Some may read nothing. */
struct dependence {
    const struct definition *definition;
    const struct variable *reader;   /* the one that it defines */
    const struct variable *variable; /* the one read */
    const struct read *read;         /* a read or link of its stage, or a read of a start */
    const char *text;                /* of that read */
    int file_number;                 /* of the equation that has that read */
    isl_map *reads;                  /* { X[defined element] -> Y[element read] } */
    int listed_as;                   /* its position among the model's `references` */
    const struct dependence *more;   /* among those: the same reference with another reader X */
};

/*
 * The elements of one variable that one stage computes. A reduction has two definitions: of its
 * partial results, and of its result by the last terms. A stage that only starts others has none.
 */
struct definition {
    int position; /* in the model's definitions */
    const struct stage *stage;
    const struct variable *variable;
    isl_set *instances; /* { [indices] }: some of the stage's */
    isl_map *writes;    /* { [indices] -> X[element] } on the instances, one to one */
    isl_set *elements;  /* the range of `writes` */
    int dependence_count;
    struct dependence *dependences; /* a slice of the model's */
};

/* A function of the user's own. */
struct user_function {
    const char *name;
    struct source_location location;
    int argument_count;
    const char *argument_names[MOST_OPERANDS];
    enum value_type argument_types[MOST_OPERANDS];
    enum value_type type;
    int64_t cycles;
    /* Each of these may be NULL. In `value`, an argument is the reference at its position. */
    const char *code; /* the body in C */
    const char *value_text;
    struct expr *value;
};

/* One key under `schedule` or `allocation`. Its indices are the element's subscripts. */
struct rule {
    const char *text;  /* the key, on one line; NULL where a mapping has no allocation */
    isl_set *elements; /* those that meet its condition, whether or not the variable has them */
    struct expr **coordinates;
    uint32_t replicated; /* a bit for each coordinate that is "*"; its expression is then 0 */
    struct source_location location;
};

/* A variable's schedule, or its allocation before the fold. An input may have only the latter. */
struct assignment {
    int rule_count;
    struct rule *rules;
    /* { X[element] -> [coordinates] }: a function on the variable's elements, not cut to them */
    isl_map *map;
    uint32_t replicated; /* the bits of all its rules; without rules, they hold for each element */
};

/* How one processor coordinate is folded. */
struct fold {
    int64_t processors;
    int64_t cycle_block; /* the B of cyclic(B), or 0 for block */
};

struct scheme {
    bool is_lazy;
    int period_rank;  /* the K of lazy(K) */
    bool is_pipeline; /* it is then lazy too, with one period */
    uint32_t axes;    /* a bit for each processor axis along which a pipeline hands values on */
    bool is_double;   /* the next period's values come from their level during this one */
};

/* A variable's place in a level of memory, which holds all that one period uses of it. */
struct staging {
    const char *level;
    const char *variable; /* its name, which passes on models keep */
    int depth;            /* the coordinates of time that the steps of a period share */
    bool is_double;
    struct source_location location;
};

/* How a GPU's kernel groups the processors of an allocation into blocks (docs/reference/gpu.md). */
struct block_shape {
    const char *variable; /* the name of one that this kernel computes most of */
    struct source_location location;
    int64_t threads[MOST_DIMENSIONS]; /* by processor coordinate */
    int64_t points[MOST_DIMENSIONS];  /* the processors that one thread stands for; likewise */
    int64_t staged; /* turns of a loop whose operands are in shared memory at once, or 0 */
};

struct mapping {
    const char *name;
    struct source_location location;
    int time_rank;
    int processor_rank;             /* 0 without an allocation; its maps then lead to [] */
    struct assignment *schedules;   /* by variable */
    struct assignment *allocations; /* by variable */
    struct fold *folds;             /* by processor coordinate; NULL without a grid */
    struct scheme *schemes;         /* by variable */
    int staging_count;
    struct staging *stagings; /* level by level, the outermost first */
    bool keeps_results;
    bool has_launch_rank;
    int launch_rank; /* the first coordinates of time, which number a GPU's launches */
    int shape_count;
    struct block_shape *shapes;
    const bool *is_spread; /* by partial variable, as planned for a GPU: it cannot accumulate */
    bool is_hostless;      /* as planned for a microcontroller; no file says so */
};

/* isl objects that are freed together. A zeroed list is empty. */
struct kept_objects {
    isl_set_list *sets;
    isl_map_list *maps;
};

struct model {
    isl_ctx *ctx;
    struct arena arena;
    const struct source *source;
    const char *name;
    int parameter_count;
    struct parameter *parameters;
    int fixed_count;
    struct parameter *fixed;
    int list_count;
    struct number_list *lists;
    int function_count;
    struct user_function *functions;
    isl_set *assumptions;                 /* the sizes that meet `assume`, as a parameter set */
    const char *assume_text;              /* NULL if there is no `assume` */
    bool pins_fixed;                      /* that text holds each fixed value to what it is */
    bool fuses;                           /* `multiply_add: fused`; see fused_operand */
    const char *constants_file;           /* as the file has it, or NULL */
    const char *constants_path;           /* the same from the working directory */
    const struct source *given_constants; /* from the command line, in place of that; or NULL */
    int input_count;
    const char **input_texts; /* the lines under `inputs` */
    int variable_count;
    struct variable *variables; /* inputs, then as first defined, then partial results */
    struct name_table variable_table;
    int written_count;
    const char **written_texts; /* the lines under `equations` */
    int stage_count;
    /* In the order of the lines under `equations`, and then those for reductions' empty ranges. */
    struct stage *stages;
    int definition_count;
    struct definition *definitions; /* in the order of their stages */
    int dependence_count;
    struct dependence *dependences; /* in the order of their definitions */
    /* The dependences as the file has them, and as figures are given: each joins those of one text
     * in one equation.
     */
    int reference_count;
    struct dependence *references;
    int mapping_count;
    struct mapping *mappings;
    struct kept_objects kept; /* those of the assignments, which mappings may share */
    struct model *owned;      /* one that it was derived from, and that is freed with it; or NULL */
};

void model_free(struct model *model);

/* Has `origin` freed with a model that points into it, or now if that is NULL. Gives the model. */
struct model *model_owning(struct model *model, struct model *origin);

/*
 * For a sum or difference of floats in a model that fuses: the operand, if any, that is a product
 * of that type and so is not rounded by itself. Of two such it is the second. Otherwise -1.
 */
int fused_operand(const struct model *model, const struct expr *expr);

/* Whether any variable stands under `outside`. */
bool has_outside(const struct model *model);

/*
 * A shallow copy with parameters of its own, which the arena owns. They get the values `sizes`
 * unless that is NULL. The model's checks and mappings hold for any that meet `assume`.
 */
struct model *model_at_sizes(const struct model *model, const int64_t *sizes, struct arena *arena);

/* These take an object, and give it back as one that `kept` owns. */
isl_set *keep_set(struct kept_objects *kept, __isl_take isl_set *set);
isl_map *keep_map(struct kept_objects *kept, __isl_take isl_map *map);
void kept_objects_free(struct kept_objects *kept);

/* Whether `count` is at most MOST_DIMENSIONS, after a message if not. */
bool within_dimensions(struct diagnostics *diagnostics, int count, struct source_location location,
                       const char *what);

/* The parameters, and then the fixed values; NULL past the last. */
struct parameter *model_size(const struct model *model, int nth);

/* These give -1 or NULL for any other name. */
const struct variable *variable_named(const struct model *model, const char *name);
int parameter_position(const struct model *model, const char *name);
const struct parameter *find_fixed(const struct model *model, const char *name);

/* Whether a name is a parameter's, or stands under `fixed`. */
bool is_size(const struct model *model, const char *name);

/* { Y[element] }: what one of the `references` reads */
__isl_give isl_set *emission_set(const struct dependence *reference);

/* { Y[element] }: those that something reads */
__isl_give isl_set *elements_in_use(const struct variable *variable);

/* These put in the parameters' values. The result has no parameters. */
__isl_give isl_set *set_at_sizes(__isl_take isl_set *set, const struct model *model);
__isl_give isl_map *map_at_sizes(__isl_take isl_map *map, const struct model *model);

#endif
