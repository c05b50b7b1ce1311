#include "base/workers.h"

#include "base/effort.h"
#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* The share of the time limit that is kept for reporting. */
static const double REPORTING_SHARE = 0.1;
static const double PROGRESS_AFTER_SECONDS = 1;
static const int POLL_MILLISECONDS = 200;

/* A child, and the pipe that it answers through and that closes when it ends. */
struct worker {
    pid_t pid;
    int pipe;
    struct job *job;
};

double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void limit_child(pid_t parent, const struct limits *limits)
{
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    signal(SIGTERM, SIG_DFL);
    if (getppid() != parent)
        _exit(EXIT_FAILURE);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
#ifdef __SANITIZE_ADDRESS__
    (void)limits; /* ASan reserves terabytes of address space */
#else
    setrlimit(RLIMIT_AS, &(struct rlimit){limits->memory, limits->memory});
#endif
}

/* Forks. The pid is 0 in the child, which gets the pipe's writing end, and -1 on failure. */
static struct worker fork_worker(const struct limits *limits)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return (struct worker){.pid = -1};
    fflush(NULL);
    pid_t parent = getpid();
    pid_t pid = fork();
    if (pid == 0)
        limit_child(parent, limits);
    close(ends[pid == 0 ? 0 : 1]);
    if (pid < 0)
        close(ends[0]);
    return (struct worker){.pid = pid, .pipe = ends[pid == 0 ? 1 : 0]};
}

/* Waits for the worker's end, and gives how it went. Exit statuses up to `highest` are normal. */
static enum outcome reap(const struct worker *worker, int highest, int *exit_status)
{
    int status = 0;
    close(worker->pipe);
    while (waitpid(worker->pid, &status, 0) < 0 && errno == EINTR)
        continue;
    if (!WIFEXITED(status))
        return OUTCOME_CRASHED;
    *exit_status = WEXITSTATUS(status);
    if (*exit_status == EXIT_OUT_OF_MEMORY)
        return OUTCOME_OUT_OF_MEMORY;
    if (*exit_status == EXIT_OUT_OF_WORK)
        return OUTCOME_OUT_OF_WORK;
    return *exit_status <= highest ? OUTCOME_DONE : OUTCOME_CRASHED;
}

static enum outcome stop(const struct worker *worker)
{
    int status = 0;
    kill(worker->pid, SIGTERM);
    reap(worker, 0, &status);
    return OUTCOME_OUT_OF_TIME;
}

static _Noreturn void work(const struct job *job, int pipe)
{
    /* PolyLib and barvinok print as they go, and as they fail. */
    int nowhere = open("/dev/null", O_WRONLY);
    dup2(nowhere, STDOUT_FILENO);
#ifndef __SANITIZE_ADDRESS__
    dup2(nowhere, STDERR_FILENO);
#endif
    FILE *answer = checked(fdopen(pipe, "w"));
    effort_allow(job->work);
    job->run(job->context, job->item, answer);
    _exit(fflush(answer) == 0 ? EXIT_SUCCESS : EXIT_FAILURE);
}

static bool start_job(struct worker *worker, struct job *job, const struct limits *limits)
{
    *worker = fork_worker(limits);
    worker->job = job;
    if (worker->pid == 0)
        work(job, worker->pipe);
    if (worker->pid < 0)
        job->outcome = OUTCOME_OUT_OF_MEMORY;
    return worker->pid > 0;
}

/* Takes what the worker has written. Gives false once it has ended. */
static bool receive(struct worker *worker)
{
    enum {
        CHUNK = 65536
    };
    struct job *job = worker->job;
    job->answer = resize(job->answer, job->answer_length + CHUNK + 1, 1);
    ssize_t got = read(worker->pipe, job->answer + job->answer_length, CHUNK);
    bool more = got > 0 || (got < 0 && errno == EINTR);
    job->answer_length += got > 0 ? (size_t)got : 0;
    job->answer = resize(job->answer, job->answer_length + 1, 1);
    job->answer[job->answer_length] = '\0';
    int status = 0;
    if (!more)
        job->outcome = reap(worker, EXIT_SUCCESS, &status);
    return more;
}

static int milliseconds_until(double deadline)
{
    double left = (deadline - seconds_now()) * 1000;
    return left <= 0 ? 0 : left < POLL_MILLISECONDS ? (int)left + 1 : POLL_MILLISECONDS;
}

/* Waits a while for answers, and gives how many workers are still busy. */
static size_t collect(struct worker *workers, size_t busy, double deadline)
{
    struct pollfd *pipes = allocate(busy, sizeof *pipes);
    for (size_t i = 0; i < busy; i++)
        pipes[i] = (struct pollfd){.fd = workers[i].pipe, .events = POLLIN};
    poll(pipes, busy, milliseconds_until(deadline));
    size_t kept = 0;
    for (size_t i = 0; i < busy; i++) {
        if (!pipes[i].revents || receive(&workers[i]))
            workers[kept++] = workers[i];
    }
    free(pipes);
    return kept;
}

void jobs_run(struct job *jobs, size_t count, const struct limits *limits, const char *activity)
{
    for (size_t i = 0; i < count; i++) {
        jobs[i].outcome = OUTCOME_OUT_OF_TIME;
        jobs[i].answer = allocate(1, 1);
        jobs[i].answer_length = 0;
    }
    struct worker *workers = allocate((size_t)limits->jobs, sizeof *workers);
    double deadline = limits->deadline - limits->seconds * REPORTING_SHARE;
    double show_from = limits->deadline - limits->seconds + PROGRESS_AFTER_SECONDS;
    bool shown = false;
    size_t started = 0;
    size_t busy = 0;
    while ((started < count || busy > 0) && seconds_now() < deadline) {
        while (started < count && busy < (size_t)limits->jobs)
            busy += start_job(&workers[busy], &jobs[started++], limits);
        busy = collect(workers, busy, deadline);
        if (limits->progress && seconds_now() > show_from) {
            fprintf(stderr, "\r%s: %zu of %zu parts done\033[K", activity, started - busy, count);
            shown = true;
        }
    }
    for (size_t i = 0; i < busy; i++)
        stop(&workers[i]);
    if (shown)
        fputs("\r\033[K", stderr);
    free(workers);
}

enum outcome run_limited(int (*run)(void *context), void *context, const struct limits *limits,
                         int *status)
{
    enum {
        HIGHEST_STATUS = 3
    };
    struct worker worker = fork_worker(limits);
    if (worker.pid < 0)
        return OUTCOME_OUT_OF_MEMORY;
    if (worker.pid == 0)
        exit(run(context));
    struct pollfd end = {.fd = worker.pipe, .events = POLLIN};
    while (seconds_now() < limits->deadline) {
        if (poll(&end, 1, milliseconds_until(limits->deadline)) > 0)
            return reap(&worker, HIGHEST_STATUS, status);
    }
    return stop(&worker);
}

char *outcome_describe(enum outcome outcome, const struct limits *limits)
{
    unsigned long long mebibytes = limits->memory >> 20;
    switch (outcome) {
    case OUTCOME_OUT_OF_TIME:
        return format("the time limit of %g s was reached (raise it with --timeout)",
                      limits->seconds);
    case OUTCOME_OUT_OF_MEMORY:
        return format("the memory limit of %llu MiB was reached (raise it with --max-memory)",
                      mebibytes);
    case OUTCOME_OUT_OF_WORK:
        return format("the limit on work was reached");
    default:
        /* barvinok and PolyLib do not check their allocations, so the two look alike. */
        return format("a worker process died, from a fault or at the memory limit of %llu MiB "
                      "(raise it with --max-memory)",
                      mebibytes);
    }
}
