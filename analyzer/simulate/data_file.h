/* Reads data files of either kind, as docs/reference/data.md describes them. */
#ifndef PARE_SIMULATE_DATA_FILE_H
#define PARE_SIMULATE_DATA_FILE_H

#include "simulate/data.h"

/* Reads a text or a .npy file. The arena owns the result. Gives NULL after a message. */
const struct source *data_file_read(const char *path, struct arena *arena,
                                    struct diagnostics *diagnostics);

/*
 * Fills in the inputs of a part. Gives false after messages unless the file has each of their
 * values exactly once. It may have other inputs too; constants must then agree with the data's.
 */
bool data_parse(struct data *data, const struct source *source, enum data_part part,
                struct diagnostics *diagnostics);

/* Fills in the constants from `path` or, if that is NULL, from those that the model has. */
bool data_read_constants(struct data *data, const char *path, struct diagnostics *diagnostics);

#endif
