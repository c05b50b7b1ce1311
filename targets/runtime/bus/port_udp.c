/*
 * UDP multicast. An address is GROUP:PORT, which stays on this machine's loopback interface, or
 * GROUP:PORT@INTERFACE, with the IPv4 address of an interface. Port 0 picks a free one.
 */
#include "posix.h"

#include <arpa/inet.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>

static int bus_socket;
static struct sockaddr_in group = {.sin_family = AF_INET};

static bool parse(const char *address, struct in_addr *interface)
{
    char group_text[INET_ADDRSTRLEN];
    char interface_text[INET_ADDRSTRLEN] = "127.0.0.1";
    unsigned port = 0;
    int end = 0;
    sscanf(address, "%15[0-9.]:%5u%n@%15[0-9.]%n", group_text, &port, &end, interface_text, &end);
    group.sin_port = htons((uint16_t)port);
    return end > 0 && !address[end] && port <= UINT16_MAX &&
           inet_pton(AF_INET, group_text, &group.sin_addr) == 1 &&
           IN_MULTICAST(ntohl(group.sin_addr.s_addr)) &&
           inet_pton(AF_INET, interface_text, interface) == 1;
}

static bool share_port(void)
{
    const int on = 1;
    return setsockopt(bus_socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) == 0;
}

/* A free port is taken before it is shared: otherwise the system may pick another run's. */
static bool bind_group(void)
{
    socklen_t size = sizeof group;
    return (group.sin_port == 0 || share_port()) &&
           bind(bus_socket, (struct sockaddr *)&group, size) == 0 && share_port() &&
           getsockname(bus_socket, (struct sockaddr *)&group, &size) == 0;
}

static bool join_group(struct in_addr interface)
{
    const unsigned char hops = ntohl(interface.s_addr) >> 24 == IN_LOOPBACKNET ? 0 : 1;
    const struct ip_mreq member = {.imr_multiaddr = group.sin_addr, .imr_interface = interface};
#ifdef IP_MULTICAST_ALL
    /* Linux would also deliver this group from interfaces on which other programs joined it. */
    const int off = 0;
    setsockopt(bus_socket, IPPROTO_IP, IP_MULTICAST_ALL, &off, sizeof off);
#endif
    return setsockopt(bus_socket, IPPROTO_IP, IP_MULTICAST_IF, &interface, sizeof interface) == 0 &&
           setsockopt(bus_socket, IPPROTO_IP, IP_MULTICAST_TTL, &hops, sizeof hops) == 0 &&
           setsockopt(bus_socket, IPPROTO_IP, IP_ADD_MEMBERSHIP, &member, sizeof member) == 0;
}

const char *pare_port_open(const char *address, unsigned node)
{
    static char chosen[64];
    struct in_addr interface = {0};
    (void)node;
    errno = EINVAL;
    if (!parse(address, &interface))
        pare_cannot("read a multicast GROUP:PORT or GROUP:PORT@INTERFACE from", address);
    bus_socket = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (bus_socket < 0 || !bind_group() || !join_group(interface))
        pare_cannot("join the multicast group", address);
    snprintf(chosen, sizeof chosen, "%.*s:%u%s", (int)strcspn(address, ":"), address,
             (unsigned)ntohs(group.sin_port), address + strcspn(address, "@"));
    return chosen;
}

/* A frame that cannot be sent is a lost frame. */
void pare_port_broadcast(const uint8_t *frame, unsigned length)
{
    sendto(bus_socket, frame, length, 0, (const struct sockaddr *)&group, sizeof group);
}

unsigned pare_port_receive(uint8_t *frame, unsigned capacity, uint32_t milliseconds)
{
    if (!pare_readable(bus_socket, milliseconds))
        return 0;
    ssize_t length = recv(bus_socket, frame, capacity, MSG_DONTWAIT);
    return length > 0 ? (unsigned)length : 0;
}
