/* Node 0 measures, and node 1 returns each of its frames, through the generated program's port. */
#include "machine.h"
#include "posix.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    RETRY_MILLISECONDS = 100,
    PATIENCE_MILLISECONDS = 10000,
};

/* A frame's first byte. The second numbers it. */
enum frame_kind {
    QUESTION,
    ANSWER,
    FAREWELL,
};

static uint8_t frame[PAYLOAD];

static void give_up_after(uint32_t since, unsigned peer)
{
    if (pare_port_milliseconds() - since > PATIENCE_MILLISECONDS)
        pare_port_stop(PARE_SILENT_NODE, peer);
}

static bool is_answered(uint8_t number)
{
    while (pare_port_receive(frame, PAYLOAD, RETRY_MILLISECONDS) > 0)
        if (frame[0] == ANSWER && frame[1] == number)
            return true;
    return false;
}

static void exchange(int bytes, int64_t rounds)
{
    static uint8_t number;
    for (int64_t round = 0; round < rounds; round++) {
        uint32_t start = pare_port_milliseconds();
        do {
            give_up_after(start, 1);
            frame[0] = QUESTION;
            frame[1] = ++number;
            pare_port_broadcast(frame, (unsigned)bytes);
        } while (!is_answered(number));
    }
}

static void echo(void)
{
    uint32_t heard = pare_port_milliseconds();
    while (frame[0] != FAREWELL) {
        unsigned length = pare_port_receive(frame, PAYLOAD, RETRY_MILLISECONDS);
        give_up_after(heard, 0);
        if (length > 0 && frame[0] == QUESTION) {
            frame[0] = ANSWER;
            pare_port_broadcast(frame, length);
            heard = pare_port_milliseconds();
        }
    }
}

int main(int count, char **words)
{
    const char *role = count > 1 ? words[1] : "";
    const char *address = getenv("PARE_ADDRESS");
    bool echoes = strcmp(role, "echo") == 0;
    address = pare_port_open(address ? address : "", echoes);
    if (!*role && fork() == 0) {
        pare_port_open(address, 1);
        echoes = true;
    }
    if (echoes) {
        echo();
        return EXIT_SUCCESS;
    }
    calibrate((struct machine){.compute = compute_here, .exchange = exchange});
    frame[0] = FAREWELL;
    pare_port_broadcast(frame, 2);
    return EXIT_SUCCESS;
}
