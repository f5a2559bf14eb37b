#include "lib/hostid/facts.h"

#include "lib/util/child.h"
#include "lib/util/deadline.h"

#include <fcntl.h>
#include <grp.h>
#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { READ_LIMIT_MS = 500 };

bool hostid_file_exists(void)
{
    struct stat existing;
    return lstat("/etc/hostid", &existing) == 0 && S_ISREG(existing.st_mode);
}

/* Connecting a datagram socket picks a route and sends nothing. */
static uint32_t address_facing(const char *host)
{
    struct addrinfo hints = {.ai_family = AF_INET, .ai_socktype = SOCK_DGRAM};
    struct addrinfo *found = NULL;
    if (!host || getaddrinfo(host, "9", &hints, &found) != 0)
        return 0;
    struct sockaddr_in own = {0};
    AUTO_CLOSE int route = socket(AF_INET, SOCK_DGRAM, 0);
    if (route >= 0 && connect(route, found->ai_addr, found->ai_addrlen) == 0)
        getsockname(route, (struct sockaddr *)&own, &(socklen_t){sizeof own});
    freeaddrinfo(found);
    return own.sin_addr.s_addr;
}

/* In plain digits, as the child of a process with threads must stay clear of JSON's locks. */
static void print_facts(const struct hostid_facts *facts)
{
    dprintf(STDOUT_FILENO, "\n%u %lld %u %d", facts->id, (long long)facts->file_size,
            facts->address, facts->needs_etc);
}

static struct hostid_facts parse_facts(const char *line)
{
    if (!line)
        return (struct hostid_facts){.file_size = -1};
    char *at = (char *)line;
    struct hostid_facts facts = {.known = true};
    facts.id = (uint32_t)strtoul(at, &at, 10);
    facts.file_size = strtoll(at, &at, 10);
    facts.address = (uint32_t)strtoul(at, &at, 10);
    facts.needs_etc = strtol(at, &at, 10) != 0;
    return facts;
}

static int read_as_user(void *argument)
{
    const struct hostid_reader *reader = argument;
    if (reader->uid != getuid() &&
        (setgroups(0, NULL) < 0 || setgid(reader->gid) < 0 || setuid(reader->uid) < 0))
        return 1;
    struct stat file;
    bool readable = access("/etc/hostid", R_OK) == 0 && stat("/etc/hostid", &file) == 0;
    struct hostid_facts facts = {.id = (uint32_t)gethostid(),
                                 .file_size = readable ? file.st_size : -1,
                                 .needs_etc = !hostid_file_exists() && access("/etc", W_OK) == 0};
    /* Said twice, so that the id is known even if the lookup is cut short. */
    print_facts(&facts);
    if (reader->wanted || hostid_flaw(&facts))
        facts.address = address_facing(reader->common_host);
    print_facts(&facts);
    return 0;
}

struct hostid_facts hostid_facts_read(struct hostid_reader reader)
{
    struct child_work work = {.function = read_as_user, .argument = &reader};
    AUTO_FREE char *output = NULL;
    child_run(&work, deadline_in(READ_LIMIT_MS), &output);
    return parse_facts(strrchr(output, '\n'));
}
