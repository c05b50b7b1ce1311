/* The types of values. */
#ifndef PARE_MODEL_TYPES_H
#define PARE_MODEL_TYPES_H

#include <stdbool.h>

#define SATURATING "sat_" /* before an integer type's name */

enum value_type {
    TYPE_I8,
    TYPE_U8,
    TYPE_I16,
    TYPE_U16,
    TYPE_I32,
    TYPE_U32,
    TYPE_I64,
    TYPE_U64,
    TYPE_F32,
    TYPE_F64,
    TYPE_COUNT,
};

struct type_facts {
    const char *name;   /* as a model writes it */
    const char *c_name; /* in C99 */
    int bytes;
    bool is_float;
    bool is_signed;
};

extern const struct type_facts type_facts[TYPE_COUNT];

/* Gives TYPE_COUNT if no type has this name. */
enum value_type type_named(const char *name);

/* The type that `i8` or `sat_i8` converts to, or TYPE_COUNT if the name is no cast's. */
enum value_type cast_type(const char *name);

#endif
