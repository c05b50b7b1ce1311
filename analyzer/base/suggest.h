/* "Did you mean": the known name nearest to a misspelt one. */
#ifndef PARE_BASE_SUGGEST_H
#define PARE_BASE_SUGGEST_H

#include "base/diagnostics.h"

/* Adds a remedy to the last message: the nearest of `names`, or the list if none is near. */
void suggest_name(struct diagnostics *diagnostics, const char *typed, const char *const *names,
                  size_t count);

#endif
