/* Reads the node's host id as the user will, in a child, since the name service may hang. */
#include "spank/stepd/hostid.h"

#include "lib/util/child.h"
#include "lib/util/deadline.h"
#include "spank/stepd/hostid_mount.h"
#include "spank/stepd/slurm_settings.h"

#include <fcntl.h>
#include <grp.h>
#include <netdb.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PROBE_LIMIT_MS = 500 };

struct probe {
    uid_t uid;
    gid_t gid;
    bool wanted;
};

/* Connecting a datagram socket picks a route and sends nothing. */
static uint32_t address_facing_controller(void)
{
    struct addrinfo hints = {.ai_family = AF_INET, .ai_socktype = SOCK_DGRAM};
    struct addrinfo *controller = NULL;
    if (!slurm_controller_address() ||
        getaddrinfo(slurm_controller_address(), "9", &hints, &controller) != 0)
        return 0;
    struct sockaddr_in own = {0};
    AUTO_CLOSE int route = socket(AF_INET, SOCK_DGRAM, 0);
    if (route >= 0 && connect(route, controller->ai_addr, controller->ai_addrlen) == 0)
        getsockname(route, (struct sockaddr *)&own, &(socklen_t){sizeof own});
    freeaddrinfo(controller);
    return own.sin_addr.s_addr;
}

static int probe_as_user(void *argument)
{
    const struct probe *probe = argument;
    if (setgroups(0, NULL) < 0 || setgid(probe->gid) < 0 || setuid(probe->uid) < 0)
        return 1;
    struct stat file;
    bool readable = access("/etc/hostid", R_OK) == 0 && stat("/etc/hostid", &file) == 0;
    struct hostid_facts facts = {.id = (uint32_t)gethostid(),
                                 .file_size = readable ? file.st_size : -1};
    AUTO_JSON json_object *answer = json_object_new_object();
    put_number(answer, "id", facts.id);
    put_number(answer, "file_size", facts.file_size);
    put_flag(answer, "needs_etc", !hostid_file_exists() && access("/etc", W_OK) == 0);
    /* Said twice, so that the id is known even if the lookup is cut short. */
    dprintf(STDOUT_FILENO, "\n%s", object_line(answer));
    if (probe->wanted || hostid_flaw(&facts))
        put_number(answer, "address", address_facing_controller());
    dprintf(STDOUT_FILENO, "\n%s", object_line(answer));
    return 0;
}

struct hostid_facts hostid_facts_read(uid_t uid, gid_t gid, bool wanted)
{
    struct child_work work = {.function = probe_as_user,
                              .argument = &(struct probe){uid, gid, wanted}};
    AUTO_FREE char *output = NULL;
    child_run(&work, deadline_in(PROBE_LIMIT_MS), &output);
    AUTO_JSON json_object *answer = object_parse(output ? strrchr(output, '\n') : NULL);
    return (struct hostid_facts){.known = answer != NULL,
                                 .id = (uint32_t)field_number(answer, "id", 0),
                                 .file_size = field_number(answer, "file_size", -1),
                                 .needs_etc = field_flag(answer, "needs_etc"),
                                 .address = (uint32_t)field_number(answer, "address", 0)};
}
