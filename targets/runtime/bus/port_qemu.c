/*
 * The host's end of the serial line to one emulated board (see board.c). The address is the
 * command that starts the emulator, with the line on its standard input and output.
 */
#include "config.h"
#include "posix.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#if PARE_NODES != 1
#error "the emulator runs a program of one node: generate a mapping without an allocation"
#endif

static int line;
static pid_t emulator;

/* A board that has finished reports its stack and stops the emulator, which closes the line. */
static void stop_emulator(void)
{
    uint8_t rest[256];
    uint32_t since = pare_port_milliseconds();
    while (pare_port_milliseconds() - since < 2000 &&
           (!pare_readable(line, 100) || recv(line, rest, sizeof rest, 0) > 0)) {
    }
    kill(emulator, SIGKILL);
    waitpid(emulator, NULL, 0);
}

const char *pare_port_open(const char *address, unsigned node)
{
    const struct timeval limit = {.tv_sec = 2};
    int ends[2] = {-1, -1};
    (void)node;
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0 || (emulator = fork()) < 0)
        pare_cannot("start", address);
    if (emulator == 0) {
        dup2(ends[1], STDIN_FILENO);
        dup2(ends[1], STDOUT_FILENO);
        execl("/bin/sh", "sh", "-c", address, (char *)NULL);
        pare_cannot("start", address);
    }
    close(ends[1]);
    line = ends[0];
    setsockopt(line, SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit);
    setsockopt(line, SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit);
    atexit(stop_emulator);
    /* The board speaks first: a byte that is sent before it is ready would be lost. */
    if (!pare_readable(line, 30000))
        pare_port_stop(PARE_SILENT_NODE, 0);
    return address;
}

void pare_port_broadcast(const uint8_t *frame, unsigned length)
{
    uint8_t bytes[2 + PARE_FRAME_BYTES] = {(uint8_t)length, (uint8_t)(length >> 8)};
    for (unsigned i = 0; i < length; i++)
        bytes[2 + i] = frame[i];
    send(line, bytes, 2 + length, MSG_NOSIGNAL);
}

static uint8_t read_byte(void)
{
    uint8_t byte = 0;
    if (recv(line, &byte, 1, 0) != 1)
        pare_port_stop(PARE_SILENT_NODE, 0);
    return byte;
}

unsigned pare_port_receive(uint8_t *frame, unsigned capacity, uint32_t milliseconds)
{
    if (!pare_readable(line, milliseconds))
        return 0;
    if (recv(line, frame, 1, MSG_PEEK) != 1) {
        usleep(1000 * milliseconds); /* a board that has stopped is a silent one */
        return 0;
    }
    unsigned length = read_byte();
    length |= (unsigned)read_byte() << 8;
    for (unsigned i = 0; i < length; i++) {
        uint8_t byte = read_byte();
        if (i < capacity)
            frame[i] = byte;
    }
    return length < capacity ? length : capacity;
}
