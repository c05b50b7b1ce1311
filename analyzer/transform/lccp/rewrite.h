/* Writes the equations with their lookups. */
#ifndef PARE_TRANSFORM_LCCP_REWRITE_H
#define PARE_TRANSFORM_LCCP_REWRITE_H

#include "transform/lccp/temporaries.h"

enum {
    MOST_VARIANTS = 256 /* the equations that one equation may be split into */
};

/* The lines under `equations`, each temporary's before its first reader. */
struct rewriting {
    int line_count;
    struct equation *lines; /* only their texts */
    int temporary_count;
    struct temporary **temporaries; /* in the order of their lines */
};

/* `terms` owns the texts. Gives false after a message. The caller frees the result either way. */
bool rewriting_make(struct rewriting *rewriting, struct terms *terms,
                    struct diagnostics *diagnostics);
void rewriting_free(struct rewriting *rewriting);

/* An equation as it was written, but for its right side. */
const char *equation_text(struct arena *arena, const struct equation *equation,
                          const struct expr *value);

/* A node that is written as `text`. */
struct expr *expr_of_text(struct arena *arena, const char *text);

#endif
