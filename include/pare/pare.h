/* What a program that runs pare can rely on: its version and how a job ends. */
#ifndef PARE_PARE_H
#define PARE_PARE_H

#define PARE_VERSION "0.1.0"

/* How a job ended. These are also the exit statuses of the `pare` command. */
enum pare_status {
    PARE_OK = 0,
    PARE_DOES_NOT_FIT = 1, /* a budget is exceeded */
    PARE_BAD_INPUT = 2,    /* bad input or usage */
    PARE_LIMIT = 3,        /* a limit on time, memory or size was reached */
};

#endif
