#include "lib/messages/run_orders.h"

#include "lib/messages/flat_layout.h"
#include "lib/util/deadline.h"

#include <errno.h>
#include <ifaddrs.h>
#include <limits.h>
#include <net/if.h>
#include <netdb.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { ADDRESSES_LIMIT = 32, CONNECTING_LIMIT_MS = 500 };

static const struct type ORDERS_TYPE =
    RECORD(run_orders, MEMBER(run_orders, words), MEMBER(run_orders, report_file),
           MEMBER(run_orders, host), MEMBER(run_orders, addresses), MEMBER(run_orders, port),
           MEMBER(run_orders, secret), MEMBER(run_orders, own_step), MEMBER(run_orders, slurm_bin),
           MEMBER(run_orders, program), MEMBER(run_orders, chose_mpi),
           MEMBER_OF(run_orders, changes, CHANGES_TYPE));

static void add_addresses(struct strings *list, const struct ifaddrs *all, int family)
{
    for (const struct ifaddrs *one = all; one && list->count < ADDRESSES_LIMIT;
         one = one->ifa_next) {
        char text[NI_MAXHOST] = "";
        /* One that holds on a single link only is written with that link's name. */
        if (one->ifa_addr && one->ifa_addr->sa_family == family &&
            (one->ifa_flags & (IFF_UP | IFF_LOOPBACK)) == IFF_UP &&
            !getnameinfo(one->ifa_addr, sizeof(struct sockaddr_in6), text, sizeof text, NULL, 0,
                         NI_NUMERICHOST) &&
            !strchr(text, '%'))
            strings_add_once(list, text);
    }
}

void run_orders_note_host(struct run_orders *orders)
{
    char name[HOST_NAME_MAX + 1] = "";
    gethostname(name, sizeof name - 1);
    orders->host = text_copy(name);
    struct ifaddrs *all = NULL;
    if (getifaddrs(&all) < 0)
        return;
    add_addresses(&orders->addresses, all, AF_INET);
    add_addresses(&orders->addresses, all, AF_INET6);
    freeifaddrs(all);
}

char *run_orders_write(const struct run_orders *orders)
{
    AUTO_JSON json_object *json = record_write(&ORDERS_TYPE, orders);
    return text_format("%s %s", orders->socket, object_line(json));
}

struct run_orders run_orders_inherited(void)
{
    struct run_orders orders = {0};
    const char *text = getenv(RUN_VARIABLE);
    AUTO_JSON json_object *json = text ? object_parse(strchr(text, ' ')) : NULL;
    record_read(&ORDERS_TYPE, &orders, json);
    if (text && orders.words && orders.secret && orders.own_step)
        orders.socket = text_format("%.*s", (int)strcspn(text, " "), text);
    return orders;
}

void run_orders_clear(struct run_orders *orders)
{
    record_clear(&ORDERS_TYPE, orders);
    free(orders->socket);
}

static int begin_connecting(const char *address, int port)
{
    struct addrinfo *found = srun_link_resolve(&(struct srun_link){(char *)address, port});
    int link = found ? socket(found->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0) : -1;
    if (link >= 0 && connect(link, found->ai_addr, found->ai_addrlen) < 0 && errno != EINPROGRESS)
        close_descriptor(&link);
    freeaddrinfo(found);
    return link;
}

static const char *first_to_answer(const struct strings *addresses, int port)
{
    struct pollfd links[ADDRESSES_LIMIT];
    int count = smaller((int)addresses->count, ADDRESSES_LIMIT);
    int pending = 0;
    for (int i = 0; i < count; i++) {
        links[i] = (struct pollfd){begin_connecting(addresses->items[i], port), POLLOUT, 0};
        pending += links[i].fd >= 0;
    }
    const char *first = NULL;
    int64_t deadline = deadline_in(CONNECTING_LIMIT_MS);
    while (!first && pending && poll(links, count, larger(0, (int)(deadline - now_ms()))) > 0)
        for (int i = 0; i < count && !first; i++) {
            first = links[i].revents == POLLOUT ? addresses->items[i] : NULL;
            pending -= links[i].revents != 0;
            if (links[i].revents)
                close_descriptor(&links[i].fd);
        }
    for (int i = 0; i < count; i++)
        close_descriptor(&links[i].fd);
    return first;
}

struct srun_link run_link_find(const struct run_orders *orders)
{
    if (!orders->socket)
        return (struct srun_link){0};
    CLEANUP(run_orders_clear) struct run_orders here = {0};
    AUTO_STRINGS struct strings candidates = {0};
    run_orders_note_host(&here);
    if (text_equal(here.host, orders->host))
        strings_add(&candidates, "127.0.0.1");
    /* One that this host has too, as for Docker, would lead the secret to someone else. */
    EACH_STRING (address, &orders->addresses)
        if (!strings_contain(&here.addresses, *address))
            strings_add(&candidates, *address);
    const char *address = first_to_answer(&candidates, orders->port);
    return (struct srun_link){text_copy(address), address ? orders->port : 0,
                              text_copy(orders->secret)};
}

char *run_step_name(const struct text_map *environment)
{
    const char *job = text_map_get(environment, "SLURM_JOB_ID");
    const char *step = text_map_get(environment, "SLURM_STEP_ID");
    return text_format("%s.%s", job ? job : "", step ? step : "");
}
