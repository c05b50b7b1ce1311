/*
 * JSON as a tree to build and to walk. A path is keys joined by dots: "traffic.broadcast.bytes".
 * What is missing, or of another type, reads as NULL, empty, false or NaN.
 */
#ifndef PARE_REPORT_TREE_H
#define PARE_REPORT_TREE_H

#include "base/diagnostics.h"
#include "report/json.h"

enum {
    MOST_TREE_BYTES = 64 << 20
};

/* Keeps every digit of an integer. Gives NULL after a message. */
json_object *tree_parse(const struct source *source, struct diagnostics *diagnostics);

/* Indented, but with each list that has no objects on one line. The caller frees it. */
char *tree_text(json_object *tree);

json_object *tree_at(json_object *object, const char *path);
const char *text_at(json_object *object, const char *path);
bool truth_at(json_object *object, const char *path);
double real_at(json_object *object, const char *path);
__isl_give isl_val *integer_at(json_object *object, const char *path, isl_ctx *ctx);

size_t length_of(json_object *list);
json_object *item_of(json_object *list, size_t position);
double real_item(json_object *list, size_t position);

/* The first object in a list whose `key` is this text, or NULL. */
json_object *item_with(json_object *list, const char *key, const char *text);

/* Goes through a list up to its first null: `item.it` is the item, and `item.at` its position. */
#define EACH(item, list)                                                                           \
    for (struct {                                                                                  \
             json_object *all, *it;                                                                \
             size_t at;                                                                            \
         }(item) = {.all = (list)};                                                                \
         ((item).it = item_of((item).all, (item).at)); (item).at++)

/* These take the value. A NULL text is null. */
void tree_put(json_object *object, const char *key, json_object *value);
void tree_put_text(json_object *object, const char *key, const char *text);
void tree_put_truth(json_object *object, const char *key, bool truth);
void tree_put_integer(json_object *object, const char *key, int64_t integer);

/* These add an empty list or object, and give it. A NULL key appends to a list. */
json_object *tree_list(json_object *parent, const char *key);
json_object *tree_object(json_object *parent, const char *key);

/* Takes the value. */
json_object *tree_integer(__isl_take isl_val *value);

#endif
