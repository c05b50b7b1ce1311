/* A node as a process. */
#include "bus.h"
#include "posix.h"

#include <stdio.h>
#include <stdlib.h>

int main(int count, char **words)
{
    char *end = NULL;
    unsigned long number = count == 3 ? strtoul(words[2], &end, 10) : PARE_NODES;
    if (number >= PARE_NODES || end == words[2] || *end) {
        fprintf(stderr, "usage: %s ADDRESS NUMBER, with a number from 0 to %d\n", words[0],
                PARE_NODES - 1);
        return EXIT_FAILURE;
    }
    pare_host_reports = getenv("PARE_HOST_REPORTS") != NULL;
    pare_port_open(words[1], (unsigned)number);
    pare_node((unsigned)number);
    return EXIT_SUCCESS;
}
