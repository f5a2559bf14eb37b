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

static const char *text_at(const char *cache, size_t size, uint32_t offset)
{
    return offset < size && memchr(cache + offset, 0, size - offset) ? cache + offset : NULL;
}

struct strings loader_cache_search(const char *content, size_t size, const char *name)
{
    struct strings paths = {0};
    struct header header = {0};
    struct entry entry;
    /* Offsets count from the header, which older glibcs put behind a table in a former format. */
    const char *cache = content ? memmem(content, size, MAGIC, sizeof MAGIC - 1) : NULL;
    size = cache ? size - (size_t)(cache - content) : 0;
    if (size >= sizeof header)
        memcpy(&header, cache, sizeof header);
    size_t at = sizeof header;
    for (uint32_t i = 0; i < header.entries && at + sizeof entry <= size; i++) {
        memcpy(&entry, cache + at, sizeof entry);
        at += sizeof entry;
        if (text_equal(text_at(cache, size, entry.name), name) && text_at(cache, size, entry.path))
            strings_add(&paths, text_at(cache, size, entry.path));
    }
    return paths;
}

static const char *map_cache(size_t *size)
{
    struct stat status;
    AUTO_CLOSE int file = open("/etc/ld.so.cache", O_RDONLY | O_CLOEXEC);
    if (file < 0 || fstat(file, &status) < 0)
        return NULL;
    *size = (size_t)status.st_size;
    const char *content = mmap(NULL, *size, PROT_READ, MAP_PRIVATE, file, 0);
    return content == MAP_FAILED ? NULL : content;
}

struct strings loader_cache_paths(const char *name)
{
    static const char *content;
    static size_t size;
    if (!content)
        content = map_cache(&size);
    return loader_cache_search(content, size, name);
}
