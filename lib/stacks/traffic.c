#include "lib/stacks/traffic.h"

#include "lib/stacks/maps.h"
#include "lib/stacks/tcp_bytes.h"
#include "lib/util/files.h"
#include "lib/util/process.h"

#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/xattr.h>
#include <unistd.h>
#include <zlib.h>

enum { PAGES_AT_ONCE = 512, BYTES_PER_RANK_LIMIT = 64 << 20 };
static const uint64_t PAGE_IS_PRESENT = 1ULL << 63, MAPPING_LIMIT = 16ULL << 30;

struct signs {
    uLong sum;
    json_object *sockets;
    const char *blind;
    bool uses_adapter;
    double helper_seconds;
};

static void mix(struct signs *signs, const void *data, size_t size)
{
    signs->sum = crc32(signs->sum, data, (uInt)size);
}

static bool is_adapter(const char *path)
{
    return strstr(path, "/dev/infiniband/uverbs") || strstr(path, "/dev/hfi") ||
           strstr(path, "/dev/cxi");
}

static void read_descriptors(struct signs *signs, pid_t pid)
{
    AUTO_STRINGS struct strings links = process_descriptors(pid);
    EACH_STRING (link, &links) {
        AUTO_FREE char *target = link_target(*link);
        char protocol[32] = "";
        if (!target)
            continue;
        signs->uses_adapter |= is_adapter(target);
        if (!text_starts(target, "socket:["))
            continue;
        target[strlen(target) - 1] = '\0';
        int64_t bytes = field_number(signs->sockets, target + strlen("socket:["), 0);
        mix(signs, &bytes, sizeof bytes);
        getxattr(*link, "system.sockprotoname", protocol, sizeof protocol - 1);
        if (text_starts(protocol, "UDP") || (text_starts(protocol, "TCP") && !signs->sockets))
            signs->blind = "the traffic on their sockets cannot be counted";
    }
}

/* Only pages that the rank has touched: reading any other would allocate it. */
static size_t read_mapping(struct signs *signs, int pagemap, int memory,
                           const struct mapping *mapping, size_t budget)
{
    size_t page_size = (size_t)getpagesize();
    AUTO_FREE char *page = allocate(page_size);
    uint64_t flags[PAGES_AT_ONCE];
    for (uint64_t at = mapping->start; at < mapping->end && budget;) {
        ssize_t got = pread(pagemap, flags, sizeof flags, (off_t)(at / page_size * sizeof *flags));
        if (got <= 0)
            return 0;
        for (size_t i = 0; i < (size_t)got / sizeof *flags && at < mapping->end && budget;
             i++, at += page_size)
            if ((flags[i] & PAGE_IS_PRESENT) && pread(memory, page, page_size, (off_t)at) > 0) {
                mix(signs, page, page_size);
                budget -= page_size;
            }
    }
    return budget;
}

static void read_shared_memory(struct signs *signs, pid_t pid)
{
    AUTO_FREE char *pagemap_path = text_format("/proc/%d/pagemap", pid);
    AUTO_FREE char *memory_path = text_format("/proc/%d/mem", pid);
    AUTO_CLOSE int pagemap = open(pagemap_path, O_RDONLY | O_CLOEXEC);
    AUTO_CLOSE int memory = open(memory_path, O_RDONLY | O_CLOEXEC);
    AUTO_MAPS struct maps maps = maps_read(pid);
    size_t budget = memory < 0 ? 0 : BYTES_PER_RANK_LIMIT;
    EACH_IN (mapping, &maps) {
        /* Reading a device's registers can have effects. */
        bool is_device = text_starts(mapping->path, "/dev/") &&
                         !text_starts(mapping->path, "/dev/shm/") &&
                         !text_starts(mapping->path, "/dev/zero") &&
                         !text_starts(mapping->path, "/dev/hugepages");
        if (mapping->shared_writable && !is_device)
            budget = mapping->end - mapping->start > MAPPING_LIMIT
                         ? 0
                         : read_mapping(signs, pagemap, memory, mapping, budget);
    }
    if (!budget)
        signs->blind = "not all of their shared memory can be read";
}

static void read_rank(struct signs *signs, pid_t pid)
{
    AUTO_FREE char *io = file_value("/proc/%d/io", pid);
    /* The first two lines count bytes; the others count calls, which a waiting rank makes too. */
    const char *calls = io ? strstr(io, "syscr") : NULL;
    if (calls)
        mix(signs, io, (size_t)(calls - io));
    read_descriptors(signs, pid);
    read_shared_memory(signs, pid);
    AUTO_PIDS struct pids threads = process_threads(pid);
    struct process helper;
    EACH_IN (thread, &threads)
        if (*thread != pid && thread_read(pid, *thread, &helper))
            signs->helper_seconds += helper.user_seconds + helper.system_seconds;
}

static void read_adapters(struct snapshot *snapshot, struct signs *signs, const char *sysfs)
{
    AUTO_STRINGS struct strings counters =
        files_matching(sysfs, "class/infiniband/*/ports/*/counters/port_*_data");
    AUTO_FREE char *values = NULL;
    EACH_STRING (path, &counters) {
        AUTO_FREE char *value = file_value("%s", *path);
        /* A counter of 32 bits sticks at its ceiling. */
        if (!text_to_number(value, 0, LLONG_MAX, &(long long){0}) ||
            text_equal(value, "4294967295"))
            break;
        text_append(&values, "%s ", value);
        if (path == &counters.items[counters.count - 1])
            text_replace(&snapshot->adapters, text_copy(values));
    }
    if (!snapshot->adapters || files_exist(sysfs, "class/cxi/*"))
        signs->blind = "their RDMA traffic cannot be counted";
}

void traffic_read(struct snapshot *snapshot, const struct rank *ranks, size_t count,
                  const char *sysfs)
{
    AUTO_JSON json_object *sockets = tcp_bytes_by_socket();
    struct signs signs = {.sockets = sockets};
    for (size_t i = 0; i < count; i++)
        read_rank(&signs, ranks[i].pid);
    if (signs.uses_adapter)
        read_adapters(snapshot, &signs, sysfs);
    snapshot->traffic = (int64_t)signs.sum;
    snapshot->helpers = signs.helper_seconds;
    text_replace(&snapshot->blind, text_copy(signs.blind));
}
