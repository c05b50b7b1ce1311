/* Calls libpare from a process with habits that a library could trip over. Usage: host HABIT */
#include <errno.h>
#include <fcntl.h>
#include <pare/pare.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

/* The exit status is the line that failed, as the streams may be closed. */
#define EXPECT(truth) ((truth) ? (void)0 : _exit(__LINE__))

static const char MODEL[] = "parameters: {N: 10}\n"
                            "inputs: x[i] for 0 <= i < N\n"
                            "outputs: y\n"
                            "equations: y[i] = x[N-1-i] for 0 <= i < N\n"
                            "mappings:\n"
                            "  only:\n"
                            "    schedule:\n"
                            "      y[i]: [i]\n";

/* One job of each kind, with each status that comes quickly. */
static void *work(void *shared)
{
    const struct pare_model *model = shared;
    int64_t steps = 0;
    struct pare_result *figures = pare_analyze(model, NULL);
    EXPECT(pare_integer(figures, 0, "steps", &steps) && steps == 1000000);
    struct pare_result *value = pare_evaluate(model, pare_text(figures, 0, "formulas/steps/isl"),
                                              &(struct pare_size){"N", 7}, 1, NULL);
    EXPECT(pare_integer(value, PARE_TOP, "value", &steps) && steps == 7);
    struct pare_result *verdicts = pare_check(model, "can", NULL);
    EXPECT(pare_status_of(verdicts) == PARE_DOES_NOT_FIT);
    struct pare_result *refusal = pare_check(model, "cann", NULL);
    EXPECT(pare_status_of(refusal) == PARE_BAD_INPUT && strstr(pare_messages(refusal), "'can'"));
    pare_result_free(figures);
    pare_result_free(value);
    pare_result_free(verdicts);
    pare_result_free(refusal);
    return NULL;
}

static struct pare_model *load(void)
{
    return pare_load_text(MODEL, NULL, &(struct pare_size){"N", 1000000}, 1, NULL);
}

static void use_library(void)
{
    struct pare_model *model = load();
    work(model);
    pare_model_free(model);
}

static void say_goodbye(void)
{
    fputs(" goodbye", stdout);
}

/* A fork that flushed or exited would repeat these words. */
static void buffers(void)
{
    atexit(say_goodbye);
    fputs("buffered", stdout);
    use_library();
    EXPECT(write(STDOUT_FILENO, "first ", 6) == 6);
}

static void ignores_children(void)
{
    signal(SIGCHLD, SIG_IGN);
    use_library();
    EXPECT(signal(SIGCHLD, SIG_DFL) == SIG_IGN);
}

static void reap_all(int number)
{
    int cause = errno;
    (void)number;
    while (waitpid(-1, NULL, WNOHANG) > 0)
        continue;
    errno = cause;
}

static void reaps_on_a_timer(void)
{
    struct sigaction action = {.sa_handler = reap_all};
    sigaction(SIGCHLD, &action, NULL);
    sigaction(SIGALRM, &action, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 1000}, {0, 1000}}, NULL);
    use_library();
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
    EXPECT(signal(SIGCHLD, SIG_DFL) == reap_all);
}

static void has_a_child(void)
{
    int status = 0;
    pid_t child = fork();
    if (child == 0)
        _exit(7);
    use_library();
    EXPECT(wait(&status) == child && WEXITSTATUS(status) == 7);
    EXPECT(wait(&status) < 0);
}

static void blocks_signals(void)
{
    sigset_t signals;
    sigfillset(&signals);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    use_library();
    sigprocmask(SIG_BLOCK, NULL, &signals);
    EXPECT(sigismember(&signals, SIGTERM));
}

static void is_a_daemon(void)
{
    EXPECT(chdir("/") == 0);
    closefrom(0);
    use_library();
    for (int i = 0; i < 16; i++)
        EXPECT(fcntl(i, F_GETFD) < 0);
}

static void threads(void)
{
    pthread_t all[4];
    struct pare_model *model = load();
    for (int i = 0; i < 4; i++)
        EXPECT(pthread_create(&all[i], NULL, work, model) == 0);
    for (int i = 0; i < 4; i++)
        pthread_join(all[i], NULL);
    pare_model_free(model);
}

int main(int count, char **words)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } habits[] = {
        {"buffers", buffers},
        {"ignores_children", ignores_children},
        {"reaps_on_a_timer", reaps_on_a_timer},
        {"has_a_child", has_a_child},
        {"blocks_signals", blocks_signals},
        {"is_a_daemon", is_a_daemon},
        {"threads", threads},
    };
    for (size_t i = 0; count == 2 && i < sizeof habits / sizeof *habits; i++) {
        if (strcmp(words[1], habits[i].name) == 0) {
            habits[i].run();
            return EXIT_SUCCESS;
        }
    }
    return EXIT_FAILURE;
}
