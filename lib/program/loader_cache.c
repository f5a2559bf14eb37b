#include "lib/program/loader_cache.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

#define MAGIC "glibc-ld.so.cache1.1"

struct header {
    char magic[sizeof MAGIC - 1];
    uint32_t entries, rest[6];
};

struct entry {
    uint32_t flags, name, path, unused, capabilities[2];
};

/* Offsets count from the header, which older glibcs put behind a table in a former format. */
static const char *cache;
static size_t cache_size;

static void map_cache(void)
{
    struct stat status;
    AUTO_CLOSE int file = open("/etc/ld.so.cache", O_RDONLY | O_CLOEXEC);
    if (file < 0 || fstat(file, &status) < 0)
        return;
    size_t size = (size_t)status.st_size;
    const char *all = mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0);
    cache = all == MAP_FAILED ? NULL : memmem(all, size, MAGIC, sizeof MAGIC - 1);
    cache_size = cache ? size - (size_t)(cache - all) : 0;
}

static const char *text_at(uint32_t offset)
{
    return offset < cache_size && memchr(cache + offset, 0, cache_size - offset) ? cache + offset
                                                                                 : NULL;
}

struct strings loader_cache_paths(const char *name)
{
    struct strings paths = {0};
    struct header header = {0};
    struct entry entry;
    if (!cache)
        map_cache();
    if (cache && cache_size >= sizeof header)
        memcpy(&header, cache, sizeof header);
    size_t at = sizeof header;
    for (uint32_t i = 0; i < header.entries && at + sizeof entry <= cache_size; i++) {
        memcpy(&entry, cache + at, sizeof entry);
        at += sizeof entry;
        if (text_equal(text_at(entry.name), name) && text_at(entry.path))
            strings_add(&paths, text_at(entry.path));
    }
    return paths;
}
