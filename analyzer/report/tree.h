/*
 * JSON as a tree to build and to walk. A path is keys joined by dots: "traffic.broadcast.bytes".
 * What is missing, or of another type, reads as NULL, empty, false or NaN.
 */
#ifndef PARE_REPORT_TREE_H
#define PARE_REPORT_TREE_H

#include "base/diagnostics.h"

#include <isl/val.h>
#include <json-c/json.h>
#include <stdbool.h>

enum {
    MOST_TREE_BYTES = 64 << 20
};

/* Keeps every digit of an integer. Gives NULL after a message. */
json_object *tree_parse(const struct source *source, struct diagnostics *diagnostics);

/* Prints the tree and frees it. */
void json_print(json_object *tree, FILE *out);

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

/* A number with all of its digits, however many; null for NULL. */
json_object *json_integer(__isl_keep isl_val *value);

/* A list of such numbers; null for NULL. */
json_object *json_vector(__isl_keep isl_val_list *values);

/* These add a member, or with a NULL key append to a list. A NULL value is null. */
void tree_put(json_object *object, const char *key, json_object *value); /* takes it */
void tree_put_text(json_object *object, const char *key, const char *text);
void tree_put_truth(json_object *object, const char *key, bool truth);
void tree_put_integer(json_object *object, const char *key, int64_t integer);
void tree_put_value(json_object *object, const char *key, __isl_keep isl_val *value);
void tree_take_value(json_object *object, const char *key, __isl_take isl_val *value);
void tree_put_real(json_object *object, const char *key, double real);   /* to nine digits */
void tree_put_whole(json_object *object, const char *key, double whole); /* with every digit */

/* These add an empty list or object in the same way, and give it. */
json_object *tree_list(json_object *parent, const char *key);
json_object *tree_object(json_object *parent, const char *key);

#endif
