#include "spank/srun/port.h"

#include "spank/slurm_conf.h"

#include <netinet/in.h>
#include <stdbool.h>
#include <unistd.h>

static bool bind_port(int listener, int family, int port)
{
    struct sockaddr_in6 six = {.sin6_family = AF_INET6, .sin6_port = htons((uint16_t)port)};
    struct sockaddr_in four = {.sin_family = AF_INET, .sin_port = six.sin6_port};
    return family == AF_INET6 ? bind(listener, (struct sockaddr *)&six, sizeof six) == 0
                              : bind(listener, (struct sockaddr *)&four, sizeof four) == 0;
}

/* Firewalls that let nodes reach srun are opened for SrunPortRange only. */
static int listen_in_range(int family, int *port)
{
    const uint16_t *range = &slurm_conf ? slurm_conf.srun_port_range : NULL;
    int first = range ? range[0] : 0;
    int count = first ? range[1] - first + 1 : 1;
    for (int tried = 0; tried < count; tried++) {
        int listener = socket(family, SOCK_STREAM | SOCK_CLOEXEC, 0);
        if (listener < 0)
            return -1;
        struct sockaddr_in6 bound = {0};
        setsockopt(listener, IPPROTO_IPV6, IPV6_V6ONLY, &(int){0}, sizeof(int));
        setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
        if (bind_port(listener, family, first + (getpid() + tried) % count) &&
            listen(listener, SOMAXCONN) == 0 &&
            getsockname(listener, (struct sockaddr *)&bound, &(socklen_t){sizeof bound}) == 0) {
            *port = ntohs(bound.sin6_port);
            return listener;
        }
        close(listener);
    }
    return -1;
}

int srun_port_listen(int *port)
{
    int listener = listen_in_range(AF_INET6, port);
    return listener >= 0 ? listener : listen_in_range(AF_INET, port);
}
