#include "model/types.h"

#include <string.h>

const struct type_facts type_facts[TYPE_COUNT] = {
    [TYPE_I8] = {"i8", "int8_t", 1, false, true},
    [TYPE_U8] = {"u8", "uint8_t", 1, false, false},
    [TYPE_I16] = {"i16", "int16_t", 2, false, true},
    [TYPE_U16] = {"u16", "uint16_t", 2, false, false},
    [TYPE_I32] = {"i32", "int32_t", 4, false, true},
    [TYPE_U32] = {"u32", "uint32_t", 4, false, false},
    [TYPE_I64] = {"i64", "int64_t", 8, false, true},
    [TYPE_U64] = {"u64", "uint64_t", 8, false, false},
    [TYPE_F32] = {"f32", "float", 4, true, true},
    [TYPE_F64] = {"f64", "double", 8, true, true},
};

enum value_type type_named(const char *name)
{
    enum value_type type = 0;
    while (type < TYPE_COUNT && strcmp(name, type_facts[type].name) != 0)
        type++;
    return type;
}

enum value_type cast_type(const char *name)
{
    if (strncmp(name, SATURATING, strlen(SATURATING)) != 0)
        return type_named(name);
    enum value_type type = type_named(name + strlen(SATURATING));
    return type != TYPE_COUNT && !type_facts[type].is_float ? type : TYPE_COUNT;
}
