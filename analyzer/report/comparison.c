#include "report/comparison.h"

#include "report/text.h"

#include <stdlib.h>

enum {
    SCREEN_COLUMNS = 100,
    /* Counts of up to this many digits are no wider than a rounded one. */
    NEVER_ROUNDED_DIGITS = 7,
    ALWAYS_ROUNDED_DIGITS = 64,
};

void comparison_print_heading(const struct model *model, FILE *out)
{
    char *name = text_printable(model->name);
    fputs(name, out);
    free(name);
    for (int i = 0; model_size(model, i); i++) {
        isl_val *value = isl_val_int_from_si(model->ctx, model_size(model, i)->value);
        char *size = text_count(value);
        fprintf(out, "%s %s = %s", i == 0 ? " at" : ",", model_size(model, i)->name, size);
        free(size);
        isl_val_free(value);
    }
    fputc('\n', out);
}

static char *busy_cell(const struct figures *figures)
{
    if (!figures->steps || !figures->processors || !figures->busy_processor_steps)
        return format("?");
    isl_val *all = isl_val_mul(isl_val_copy(figures->steps), isl_val_copy(figures->processors));
    char *text = text_share(figures->busy_processor_steps, all);
    isl_val_free(all);
    return text;
}

static struct table mapping_table(const struct model *model, struct figures *const *figures,
                                  int most_digits)
{
    struct table table = {.alignment = "lrrrrrrr"};
    table_add_row(&table, (const char *[]){"", "", "", "peak", "", "", "input", ""});
    table_add_row(&table, (const char *[]){"mapping", "processors", "steps", "memory", "broadcasts",
                                           "unicasts", "broadcasts", "busy"});
    for (int i = 0; i < model->mapping_count; i++) {
        const struct figures *own = figures[i] ? figures[i] : &(struct figures){0};
        table_add(&table, "%s", model->mappings[i].name);
        table_take(&table, text_short_count(own->processors, most_digits));
        table_take(&table, text_short_count(own->steps, most_digits));
        table_take(&table, text_bytes(own->peak_bytes, ROUND_UP));
        table_take(&table, text_short_count(own->broadcasts, most_digits));
        table_take(&table, text_short_count(own->unicasts, most_digits));
        table_take(&table, text_short_count(own->input_broadcasts, most_digits));
        table_take(&table, busy_cell(own));
    }
    return table;
}

static bool has_rounded_count(const struct table *table)
{
    for (size_t i = 0; i < table->cell_count; i++) {
        if (table->cells[i][0] == '~')
            return true;
    }
    return false;
}

void comparison_print(const struct model *model, struct figures *const *figures, FILE *out)
{
    int most_digits = ALWAYS_ROUNDED_DIGITS;
    struct table table = mapping_table(model, figures, most_digits);
    while (table_width(&table) > SCREEN_COLUMNS && most_digits > NEVER_ROUNDED_DIGITS) {
        table_free(&table);
        table = mapping_table(model, figures, --most_digits);
    }
    bool rounded = has_rounded_count(&table);
    table_print(&table, 0, out);
    fputs("\nPeak memory is on the fullest processor. Busy is the share of processor-steps that "
          "compute.\n",
          out);
    if (rounded)
        fputs("Counts with ~ are rounded to fit; --json gives every digit.\n", out);
}

static void print_variables(const struct model *model, const struct figures *figures, FILE *out)
{
    struct table table = {.alignment = "llr"};
    table_add_row(&table, (const char *[]){"variable", "type", "peak (values)"});
    for (int i = 0; i < model->variable_count; i++) {
        table_add(&table, "%s", model->variables[i].name);
        table_add(&table, "%s", type_facts[model->variables[i].type].name);
        table_take(&table, text_count(figures->variable_peaks[i]));
    }
    table_print(&table, 0, out);
}

static void print_dependences(const struct model *model, const struct figures *figures, FILE *out)
{
    struct table table = {.alignment = "rlrrr"};
    table_add_row(&table, (const char *[]){"equation", "reference", "emitted", "receiver peak",
                                           "emitter peak"});
    for (int i = 0; i < model->reference_count; i++) {
        const struct dependence_figures *own = &figures->dependences[i];
        table_add(&table, "%d", model->references[i].file_number);
        table_add(&table, "%s", model->references[i].text);
        table_take(&table, text_count(own->emitted));
        table_take(&table, text_count(own->peak));
        table_take(&table, text_count(own->emitter_peak));
    }
    table_print(&table, 0, out);
}

void comparison_print_details(const struct model *model, const struct figures *figures, FILE *out)
{
    print_variables(model, figures, out);
    if (model->reference_count > 0) {
        fputc('\n', out);
        print_dependences(model, figures, out);
    }
}
