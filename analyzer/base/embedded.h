/* The files under targets/ and the reports' style sheet, which the build puts into the program. */
#ifndef PARE_BASE_EMBEDDED_H
#define PARE_BASE_EMBEDDED_H

struct embedded_file {
    const char *path; /* from the top of the source tree: "targets/epiphany.yaml" */
    const char *text;
};

/* Sorted by path, and ended by an entry whose path is NULL. */
extern const struct embedded_file embedded_files[];

#endif
