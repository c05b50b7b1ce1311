/* The files that the build puts into the program: targets/, schemas/, and analyzer/'s CSS and YAML.
 */
#ifndef PARE_BASE_EMBEDDED_H
#define PARE_BASE_EMBEDDED_H

struct embedded_file {
    const char *path; /* from the top of the source tree: "targets/epiphany.yaml" */
    const char *text;
};

/* Sorted by path, and ended by an entry whose path is NULL. */
extern const struct embedded_file embedded_files[];

/* The text of a file that must be among them. */
const char *embedded_text(const char *path);

#endif
