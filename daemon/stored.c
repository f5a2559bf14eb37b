#include "daemon/stored.h"

#include "daemon/log.h"
#include "lib/util/files.h"

#include <errno.h>
#include <stdio.h>

enum { STORED_LIMIT = 16 << 20 };

void stored_load(const char *path, bool (*take)(json_object *content, void *target), void *target)
{
    AUTO_FREE char *text = file_read(path, STORED_LIMIT);
    if (!text && errno == ENOENT)
        return;
    AUTO_JSON json_object *content = object_parse(text);
    if (content && take(content, target))
        return;
    AUTO_FREE char *aside = text_format("%s.damaged", path);
    if (rename(path, aside) == 0)
        log_line(LOG_WARNING, "%s is damaged or of a newer format; set aside as %s", path, aside);
    else
        log_line(LOG_WARNING, "%s is damaged and cannot be set aside: %m", path);
}

void stored_save(const char *path, json_object *content, mode_t mode, bool *failing)
{
    bool saved = file_replace(path, object_line(content), mode);
    if (!saved && !*failing)
        log_line(LOG_WARNING, "cannot write %s: %m; going on from memory", path);
    *failing = !saved;
    json_object_put(content);
}
