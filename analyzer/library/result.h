/* What a job left behind. */
#ifndef PARE_LIBRARY_RESULT_H
#define PARE_LIBRARY_RESULT_H

#include <pare/pare.h>

/* Allocated bytes, with a NUL after them. */
struct bytes {
    char *at;
    size_t length;
};

/* From what the program wrote (see protocol.h). Takes all three. NULL without memory. */
struct pare_result *result_new(char *json, char *messages, struct bytes fields);

/* A result that has only a status and messages. NULL without memory. */
struct pare_result *result_failed(enum pare_status status, const char *pattern, ...)
    __attribute__((format(printf, 2, 3)));

/* The same for a failure of the system, with its `errno`. */
struct pare_result *result_from_errno(int cause, const char *action, const char *object);

#endif
