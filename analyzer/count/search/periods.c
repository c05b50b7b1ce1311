#include "count/search/periods.h"

#include "count/search/move.h"
#include "count/search/taylor.h"

enum {
    FEW_POINTS = 64, /* of a narrow coordinate */
    LONG_PERIOD = 9,
    FAR_ERRORS = 8, /* a condition that is this many of its errors from 0 is cut off by a plane */
};

static bool is_narrow(struct range range)
{
    return compare(range_width(range), number_of(FEW_POINTS)) < 0;
}

form narrow_coordinate(const struct region *region, form a)
{
    for (int axis = 0; axis < region->rank; axis++) {
        form coordinate = form_coordinate(region->rank, axis);
        if (!number_is(a[1 + axis], 0) && is_narrow(region_range(region, coordinate)))
            return coordinate;
    }
    return NULL;
}

struct floor_parts periods_of(const struct region *region, struct floor_parts parts)
{
    struct floor_parts periods = {form_new(region->rank), .divisor = number_of(1)};
    for (int axis = 0; axis < region->rank; axis++) {
        form x = form_coordinate(region->rank, axis);
        struct range range = region_range(region, x);
        if (number_is(parts.rest[1 + axis], 0) || is_narrow(range))
            continue;
        if (periods.rest)
            return (struct floor_parts){0};
        periods.rest = x;
        periods.divisor =
            floor_quotient(parts.divisor, common_divisor(parts.rest[1 + axis], parts.divisor));
        periods.values = (struct range){floor_quotient(range.low, periods.divisor),
                                        floor_quotient(range.high, periods.divisor)};
    }
    return periods;
}

form sparing_plane(const struct cell *cell, struct estimates *estimates)
{
    const struct region *region = &cell->region;
    if (cell->open_count) {
        struct estimate condition =
            estimate_affine(estimates, estimates->problem->conditions[cell->condition]);
        struct range range = region_range(region, condition.affine);
        number far = times(condition.error, number_of(FAR_ERRORS));
        if (compare(range.high, far) > 0)
            return condition.affine;
        if (compare(range.low, negated(far)) < 0)
            return form_scaled(region->rank, condition.affine, number_of(1), condition.error);
    }
    int axis = bulging_axis(estimates, cell->settled);
    return axis < 0 ? NULL : upper_half(region, form_coordinate(region->rank, axis));
}

bool has_long_period(const struct problem *problem)
{
    bool has = false;
    for (int i = 0; i < problem->floor_count; i++)
        has |= compare(problem->floors[i].divisor, number_of(LONG_PERIOD)) >= 0;
    return has;
}

bool is_narrow_in_all(const struct problem *problem, const struct range *box)
{
    number points = number_of(1);
    for (int i = 0; i < problem->rank; i++)
        points =
            is_narrow(box[i]) ? times(points, plus(range_width(box[i]), number_of(1))) : points;
    return compare(points, number_of(FEW_POINTS)) <= 0;
}
