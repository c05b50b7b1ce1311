#include "report/pages/bars.h"

#include <math.h>

enum {
    BAR_PITCH = 38,
    BAR_HEIGHT = 14,
    LABEL_LENGTH = 34,
    OFF_SCALE = 4, /* times the other lengths, at which a limit or a bar is not drawn to scale */
};

static double bar_length(const struct bar *bar)
{
    double length = 0;
    for (size_t i = 0; i < COLOURS; i++)
        length += bar->parts[i];
    return length;
}

static void draw_bar(struct page *page, const struct bars *bars, const struct bar *bar, double y)
{
    const struct axis *x = &bars->axis;
    bool is_cut = bar_length(bar) > x->high;
    plot_text(page, "halo", x->from + 2, y - 4,
              arena_format(page->arena, "%s: %s%s", shortened(page, bar->label, LABEL_LENGTH),
                           bar->figure, is_cut ? " (cut off)" : ""));
    double length = 0;
    for (size_t i = 0; i < COLOURS; i++) {
        double left = axis_place(x, length);
        length += bar->parts[i];
        if (bar->parts[i] > 0 && left < x->to)
            plot_box(page, colour_class(page, i), left, y, fmax(axis_place(x, length) - left, 0.5),
                     BAR_HEIGHT, bars->series[i]);
    }
    if (bars->mark_name && bar->mark <= x->high)
        plot_diamond(page, axis_place(x, bar->mark), y + BAR_HEIGHT / 2.0);
}

/* Neither a roomy limit nor one huge bar may squeeze the rest to nothing. */
static double bars_reach(const struct bars *bars)
{
    double longest = 0;
    double shortest = INFINITY;
    for (size_t i = 0; i < bars->count; i++) {
        longest = fmax(longest, bar_length(&bars->items[i]));
        shortest = fmin(shortest, bar_length(&bars->items[i]));
    }
    if (!bars->limit_name || bars->limit > OFF_SCALE * OFF_SCALE * longest)
        return longest;
    return fmin(fmax(longest, bars->limit), OFF_SCALE * fmax(bars->limit, shortest));
}

void bars_draw(struct page *page, struct bars *bars)
{
    if (bars->count == 0)
        return;
    struct axis *x = &bars->axis;
    struct axis y = {.from = (double)bars->count * BAR_PITCH + 4};
    x->from = 8;
    x->to = PLOT_RIGHT;
    x->high = bars_reach(bars);
    axis_settle(x);
    figure_start(page, bars->title, y.from + AXIS_HEIGHT);
    plot_x_axis(page, x, &y);
    bool shows_limit = bars->limit_name && bars->limit <= x->high;
    if (shows_limit)
        plot_line(page, "limit", axis_place(x, bars->limit), 0, axis_place(x, bars->limit), y.from);
    for (size_t i = 0; i < bars->count; i++)
        draw_bar(page, bars, &bars->items[i], (double)i * BAR_PITCH + 19);
    plot_end(page);
    for (size_t i = 0; i < COLOURS; i++) {
        if (bars->series[i])
            plot_legend(page, colour_class(page, i), bars->series[i]);
    }
    if (bars->mark_name)
        plot_legend(page, "mark", bars->mark_name);
    if (bars->limit_name)
        plot_legend(page, "limit",
                    arena_format(page->arena, "%s%s", bars->limit_name,
                                 shows_limit ? "" : ", far off to the right"));
    figure_end(page, bars->note);
}
