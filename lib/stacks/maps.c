#include "lib/stacks/maps.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct maps maps_read(pid_t pid)
{
    struct maps maps = {0};
    AUTO_FREE char *path = text_format("/proc/%d/maps", pid);
    AUTO_FREE char *line = NULL;
    size_t capacity = 0;
    FILE *stream = fopen(path, "re");
    while (stream && getline(&line, &capacity, stream) > 0) {
        char *at = line;
        struct mapping *mapping = APPEND(&maps);
        mapping->start = strtoull(at, &at, 16);
        mapping->end = strtoull(at + 1, &at, 16);
        mapping->executable = at[3] == 'x';
        mapping->shared_writable = at[2] == 'w' && at[4] == 's';
        mapping->offset = strtoull(at + 5, &at, 16);
        mapping->inode = strtoull(at + 1 + strcspn(at + 1, " "), &at, 10);
        mapping->path = text_copy(text_trim(at));
    }
    if (stream)
        fclose(stream);
    return maps;
}

void maps_clear(struct maps *maps)
{
    EACH_IN (mapping, maps)
        free(mapping->path);
    free(maps->items);
    *maps = (struct maps){0};
}
