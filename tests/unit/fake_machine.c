#include "tests/unit/fake_machine.h"

#include "lib/util/files.h"
#include "tests/stand_in.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <netdb.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

STAND_IN(access);
STAND_IN(execve);
STAND_IN(freeifaddrs);
STAND_IN(getaddrinfo);
STAND_IN(getifaddrs);
STAND_IN(getrlimit);
STAND_IN(if_nametoindex);
STAND_IN(open);
STAND_IN(process_vm_readv);
STAND_IN(sched_getaffinity);
STAND_IN(statvfs);
STAND_IN(syscall);

static const struct fake_machine *machine;

void fake_machine_use(const struct fake_machine *chosen)
{
    machine = chosen;
}

static int fail_with(int error)
{
    errno = error;
    return -1;
}

static char *placed(const char *path)
{
    bool stays = !machine || !machine->root || text_starts(path, machine->root) ||
                 text_equal(path, "/dev/null");
    return stays ? text_copy(path) : text_format("%s/%s", machine->root, path);
}

int fake_open(const char *path, int flags, ...)
{
    va_list arguments;
    va_start(arguments, flags);
    mode_t mode = open_mode(flags, arguments);
    va_end(arguments);
    AUTO_FREE char *real = placed(path);
    return real_open(real, flags, mode);
}

int fake_access(const char *path, int mode)
{
    if (machine && text_equal(path, "/dev/shm"))
        return machine->shm_is_read_only ? fail_with(EROFS) : 0;
    AUTO_FREE char *real = placed(path);
    /* The folder for tests may be mounted noexec. */
    return real_access(real, machine ? mode & ~X_OK : mode);
}

/* A program prints its own content. */
int fake_execve(const char *path, char *const argv[], char *const environment[])
{
    if (!machine)
        return real_execve(path, argv, environment);
    const char *content = file_read(path, SMALL_FILE_LIMIT);
    _exit(!content || !descriptor_write(STDOUT_FILENO, content, strlen(content)));
}

int fake_statvfs(const char *path, struct statvfs *status)
{
    if (!machine)
        return real_statvfs(path, status);
    *status = machine->shm;
    return text_equal(path, "/dev/shm") ? 0 : fail_with(ENOENT);
}

int fake_getrlimit(__rlimit_resource_t resource, struct rlimit *limit)
{
    if (!machine || (resource != RLIMIT_MEMLOCK && resource != RLIMIT_NOFILE))
        return real_getrlimit(resource, limit);
    *limit = resource == RLIMIT_MEMLOCK ? machine->memlock : machine->open_files;
    if (!limit->rlim_max)
        *limit = (struct rlimit){RLIM_INFINITY, RLIM_INFINITY};
    return 0;
}

ssize_t fake_process_vm_readv(pid_t pid, const struct iovec *to, unsigned long to_count,
                              const struct iovec *from, unsigned long from_count,
                              unsigned long flags)
{
    if (!machine)
        return real_process_vm_readv(pid, to, to_count, from, from_count, flags);
    return machine->cma_error ? fail_with(machine->cma_error) : (ssize_t)from->iov_len;
}

/* No caller passes more than five arguments. */
long fake_syscall(long number, ...)
{
    long word[5];
    va_list arguments;
    va_start(arguments, number);
    for (size_t i = 0; i < COUNT_OF(word); i++)
        /* NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): it misses va_start after one file */
        word[i] = va_arg(arguments, long);
    va_end(arguments);
    if (!machine || number != SYS_userfaultfd)
        return real_syscall(number, word[0], word[1], word[2], word[3], word[4]);
    bool in_user_mode = word[0] & 1;
    bool allowed = machine->userfaultfd == USERFAULTFD_ALLOWED ||
                   (machine->userfaultfd == USERFAULTFD_IN_USER_MODE && in_user_mode);
    return allowed ? real_open("/dev/null", O_RDONLY | O_CLOEXEC) : fail_with(EPERM);
}

int fake_sched_getaffinity(pid_t pid, size_t size, cpu_set_t *set)
{
    if (!machine)
        return real_sched_getaffinity(pid, size, set);
    CPU_ZERO_S(size, set);
    for (size_t cpu = 0; cpu < 8 * sizeof machine->cpus; cpu++)
        if (!machine->cpus || machine->cpus >> cpu & 1)
            CPU_SET_S(cpu, size, set);
    return 0;
}

int fake_getaddrinfo(const char *name, const char *service, const struct addrinfo *hints,
                     struct addrinfo **found)
{
    if (!machine)
        return real_getaddrinfo(name, service, hints, found);
    if (machine->name_service_hangs)
        pause();
    AUTO_STRINGS struct strings addresses =
        strings_split(machine->host_addresses ? machine->host_addresses : "10.0.0.1", " ");
    struct addrinfo numeric = {.ai_flags = AI_NUMERICHOST, .ai_socktype = SOCK_STREAM};
    EACH_STRING (address, &addresses)
        if (real_getaddrinfo(*address, service, &numeric, found) == 0)
            found = &(*found)->ai_next;
    return addresses.count ? 0 : EAI_NONAME;
}

struct interface {
    struct ifaddrs entry;
    struct sockaddr_in address;
    char name[IF_NAMESIZE];
};

int fake_getifaddrs(struct ifaddrs **list)
{
    if (!machine)
        return real_getifaddrs(list);
    AUTO_STRINGS struct strings entries = strings_split(
        machine->interfaces ? machine->interfaces : "lo=127.0.0.1 eth0=10.0.0.1", " ");
    struct interface *next = allocate((entries.count + 1) * sizeof *next);
    EACH_STRING (entry, &entries) {
        bool is_down = **entry == '!';
        char *address = *entry + is_down;
        snprintf(next->name, sizeof next->name, "%s", strsep(&address, "="));
        next->address = (struct sockaddr_in){AF_INET, .sin_addr = {inet_addr(address)}};
        next->entry =
            (struct ifaddrs){.ifa_name = next->name,
                             .ifa_addr = (struct sockaddr *)&next->address,
                             .ifa_flags = (is_down ? 0 : IFF_UP) |
                                          (text_equal(next->name, "lo") ? IFF_LOOPBACK : 0)};
        *list = &next->entry;
        list = &next++->entry.ifa_next;
    }
    return 0;
}

void fake_freeifaddrs(struct ifaddrs *list)
{
    if (machine)
        free(list);
    else
        real_freeifaddrs(list);
}

unsigned fake_if_nametoindex(const char *name)
{
    if (!machine)
        return real_if_nametoindex(name);
    struct ifaddrs *all = NULL;
    unsigned found = 0;
    fake_getifaddrs(&all);
    for (const struct ifaddrs *at = all; at; at = at->ifa_next)
        found |= text_equal(at->ifa_name, name);
    free(all);
    return found;
}
