/* A folder of generated files, written whole or not at all, and never over a user's work. */
#ifndef PARE_BASE_FOLDER_H
#define PARE_BASE_FOLDER_H

#include "base/diagnostics.h"

#include <stdbool.h>
#include <stdint.h>

struct folder_file {
    const char *name; /* without a slash */
    const char *text;
};

/* A zeroed folder is empty. Names and texts must outlive it; its arena is there for them. */
struct folder {
    struct arena arena;
    size_t count;
    struct folder_file *files;
};

/* Adds a file, or replaces the one of that name. */
void folder_put(struct folder *folder, const char *name, const char *text);
void folder_drop(struct folder *folder, const char *name);

/* The text of a file, or NULL. */
const char *folder_get(const struct folder *folder, const char *name);

/*
 * Writes the files, and a list of their checksums, into `path`, which it makes if need be. Files
 * of an earlier list that are unchanged are replaced or removed. Any other file in the way is an
 * error. Gives false after a message, with all as it was.
 */
bool folder_write(const struct folder *folder, const char *path, struct diagnostics *diagnostics);

void folder_free(struct folder *folder);

#endif
