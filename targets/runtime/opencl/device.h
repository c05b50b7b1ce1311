/* Runs kernel.cl on an OpenCL device. */
#ifndef PARE_DEVICE_H
#define PARE_DEVICE_H

#include "config.h"

#include <stddef.h>
#include <stdint.h>

struct pare_stream {
    unsigned char *bytes;
    size_t used;
    size_t capacity;
};

/* What a processing element says at the end. */
struct pare_report {
    uint64_t moved[3]; /* values, by route */
    uint64_t failure;  /* see kernel.cl */
};

/* Sends all of `feed`, and fills `results` and `reports`. Any problem ends the process. */
void pare_launch(const struct pare_stream *feed, const struct pare_stream *results,
                 struct pare_report *reports);

#endif
