/*
 * How libpare and the program talk. The library runs
 *
 *     pare --for-library VERSION NAME COMMAND --json OPTIONS -- MODEL
 *
 * where NAME stands for the path MODEL in messages. The JSON and the messages go where they always
 * do. Each value of the JSON also goes to FIELDS_DESCRIPTOR as a path and a text, both ended by
 * NUL, because JSON libraries round integers past 64 bits.
 *
 * A command that runs to its end adds a last field, with an empty path and the status as a digit.
 * The exit status would not do: a caller that ignores SIGCHLD, or reaps all children, loses it.
 */
#ifndef PARE_LIBRARY_PROTOCOL_H
#define PARE_LIBRARY_PROTOCOL_H

#define FOR_LIBRARY "--for-library"

enum {
    FIELDS_DESCRIPTOR = 3
};

#endif
