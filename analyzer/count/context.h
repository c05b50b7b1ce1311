/* Apart from count.h, whose names PolyLib's headers also declare. */
#ifndef PARE_COUNT_CONTEXT_H
#define PARE_COUNT_CONTEXT_H

#include <isl/ctx.h>

/* An isl context for counting. Linking this also brings in the guard around barvinok. */
isl_ctx *count_context_new(void);

#endif
