/*
 * A new program, unlike a fork, shares no locks, buffers, handlers or libraries with the caller.
 * Its streams are files in memory, so that nothing can fill up or raise SIGPIPE.
 */
#include "library/program.h"

#include "library/protocol.h"
#include "library/result.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <pthread.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    STREAM_COUNT = FIELDS_DESCRIPTOR + 1
};

static const char FROM_LIBRARY[] = "/../bin/pare";
static char program[PATH_MAX + sizeof FROM_LIBRARY];

/* This runs as the library is loaded, while a relative path to it still holds. */
__attribute__((constructor)) static void find_program(void)
{
    Dl_info library;
    char path[PATH_MAX];
    if (dladdr(program, &library) && realpath(library.dli_fname, path))
        snprintf(program, sizeof program, "%s%s", dirname(path), FROM_LIBRARY);
}

/* Gives a number above those that the streams have in the program, or -1. */
static int open_stream(void)
{
    int first = memfd_create("pare", MFD_CLOEXEC);
    if (first < 0 || first >= STREAM_COUNT)
        return first;
    int higher = fcntl(first, F_DUPFD_CLOEXEC, STREAM_COUNT);
    close(first);
    return higher;
}

/* Gives 0 or an error number, as do the next two. */
static int open_streams(int *streams, const char *input)
{
    for (int i = 0; i < STREAM_COUNT; i++) {
        streams[i] = open_stream();
        if (streams[i] < 0)
            return errno;
    }
    return dprintf(streams[STDIN_FILENO], "%s", input) < 0 ? errno : 0;
}

static int hand_over(posix_spawn_file_actions_t *actions, const int *streams)
{
    int failure = 0;
    for (int i = 0; i < STREAM_COUNT && !failure; i++)
        failure = posix_spawn_file_actions_adddup2(actions, streams[i], i);
    return failure ? failure : posix_spawn_file_actions_addclosefrom_np(actions, STREAM_COUNT);
}

static int run(char *const *words, const int *streams)
{
    /* The caller's environment may preload libraries, and the program needs none of it. */
    static char *const environment[] = {NULL};
    posix_spawn_file_actions_t actions;
    int failure = posix_spawn_file_actions_init(&actions);
    if (failure)
        return failure;
    pid_t child = 0;
    failure = hand_over(&actions, streams);
    if (!failure)
        failure = posix_spawn(&child, program, &actions, NULL, words, environment);
    posix_spawn_file_actions_destroy(&actions);
    /* However the caller treats its children, any other return means that this one has ended. */
    while (!failure && waitpid(child, NULL, 0) < 0 && errno == EINTR)
        continue;
    return failure;
}

/* Without memory, the bytes are at NULL. */
static struct bytes read_stream(int stream)
{
    struct stat facts;
    if (fstat(stream, &facts) != 0)
        return (struct bytes){0};
    struct bytes bytes = {calloc((size_t)facts.st_size + 1, 1), (size_t)facts.st_size};
    if (bytes.at && pread(stream, bytes.at, bytes.length, 0) == facts.st_size)
        return bytes;
    free(bytes.at);
    return (struct bytes){0};
}

struct pare_result *program_run(char *const *words, const char *input)
{
    int streams[STREAM_COUNT] = {-1, -1, -1, -1};
    int cancellation = 0;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellation);
    int failure = open_streams(streams, input);
    if (!failure)
        failure = run(words, streams);
    struct pare_result *result = failure ? result_from_errno(failure, "start", program)
                                         : result_new(read_stream(streams[STDOUT_FILENO]).at,
                                                      read_stream(streams[STDERR_FILENO]).at,
                                                      read_stream(streams[FIELDS_DESCRIPTOR]));
    for (int i = 0; i < STREAM_COUNT && streams[i] >= 0; i++)
        close(streams[i]);
    pthread_setcancelstate(cancellation, NULL);
    return result;
}
