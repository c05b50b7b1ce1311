#include "report/pages/shown.h"

#include <math.h>

enum {
    MOST_DIGITS = 15
};

const char *shown_count(struct page *page, json_object *object, const char *path)
{
    isl_val *count = integer_at(object, path, page->ctx);
    const char *text = arena_take(page->arena, text_short_count(count, MOST_DIGITS));
    isl_val_free(count);
    return text;
}

/* Without its sign. */
static const char *shown_amount(struct page *page, isl_val *bytes, enum rounding rounding)
{
    bytes = isl_val_abs(bytes);
    const char *text = arena_take(page->arena, text_bytes(bytes, rounding));
    isl_val_free(bytes);
    return text;
}

const char *shown_bytes(struct page *page, json_object *object, const char *path)
{
    return shown_amount(page, integer_at(object, path, page->ctx), ROUND_UP);
}

const char *shown_room(struct page *page, json_object *object, const char *path)
{
    return shown_amount(page, integer_at(object, path, page->ctx), ROUND_DOWN);
}

const char *shown_seconds(struct page *page, json_object *object, const char *path)
{
    double seconds = real_at(object, path);
    return isnan(seconds) ? "?" : arena_take(page->arena, text_seconds(seconds));
}

const char *shown_vector(struct page *page, json_object *list)
{
    const char *text = "";
    EACH (item, list)
        text = arena_format(page->arena, "%s%s%s", text, item.at ? ", " : "",
                            json_object_get_string(item.it));
    return arena_format(page->arena, "[%s]", text);
}

const char *shown_sizes(struct page *page, json_object *sizes)
{
    const char *text = "";
    json_object_object_foreach (sizes, name, size) {
        (void)size;
        text = arena_format(page->arena, "%s%s%s = %s", text, *text ? ", " : "", name,
                            shown_count(page, sizes, name));
    }
    return text;
}

const char *shown_model(struct page *page, json_object *model)
{
    const char *sizes = shown_sizes(page, tree_at(model, "parameters"));
    return arena_format(page->arena, "%s%s%s%s", text_at(model, "model"), *sizes ? " at " : "",
                        sizes, truth_at(model, "after_lccp") ? ", after LCCP" : "");
}
