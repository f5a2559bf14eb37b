#include "lib/verdict/kept.h"

#include "lib/util/child.h"
#include "lib/util/deadline.h"
#include "lib/util/files.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { KEPT_SCHEMA = 1, VERDICTS_KEPT = 500, SIZE_LIMIT = 64 << 10, WRITING_LIMIT_MS = 500 };

static const struct type KEPT_TYPE =
    RECORD(kept_verdict, MEMBER(kept_verdict, schema), MEMBER(kept_verdict, job),
           MEMBER(kept_verdict, name), MEMBER(kept_verdict, time), MEMBER(kept_verdict, outputs),
           MEMBER_OF(kept_verdict, findings, FINDINGS_TYPE));

char *kept_folder(const char *state_home, const char *home)
{
    if (text_starts(state_home, "/"))
        return text_format("%s/mpi-diag/jobs", state_home);
    return text_starts(home, "/") ? text_format("%s/.local/state/mpi-diag/jobs", home) : NULL;
}

char *kept_name(const char *array_job, const char *array_task)
{
    return array_job && array_task ? text_format("%s_%s", array_job, array_task) : NULL;
}

/* Names start with the time, so that their order is that of age. */
static struct strings list_files(const char *folder)
{
    return files_matching(folder, "[0-9]*-[0-9]*.json*");
}

struct writing {
    const char *folder, *content;
    char *path;
};

static int write_and_prune(void *argument)
{
    struct writing *writing = argument;
    for (char *slash = writing->path; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(writing->path, S_IRWXU);
        *slash = '/';
    }
    file_replace(writing->path, writing->content, S_IRUSR | S_IWUSR);
    AUTO_STRINGS struct strings paths = list_files(writing->folder);
    for (size_t i = 0; i + VERDICTS_KEPT < paths.count; i++)
        unlink(paths.items[i]);
    return 0;
}

void kept_write(const char *folder, struct kept_verdict verdict)
{
    verdict.schema = KEPT_SCHEMA;
    verdict.time = time(NULL);
    AUTO_JSON json_object *json = record_write(&KEPT_TYPE, &verdict);
    const char *content = object_line(json);
    if (!folder || strlen(content) > SIZE_LIMIT)
        return;
    AUTO_FREE char *path =
        text_format("%s/%lld-%u.json", folder, (long long)verdict.time, verdict.job);
    AUTO_FREE char *output = NULL;
    child_run(&(struct child_work){.function = write_and_prune,
                                   .outlasts_sigterm = true,
                                   .argument = &(struct writing){folder, content, path}},
              deadline_in(WRITING_LIMIT_MS), &output);
}

struct kept_verdicts kept_read(const char *folder)
{
    struct kept_verdicts verdicts = {0};
    AUTO_STRINGS struct strings paths = folder ? list_files(folder) : (struct strings){0};
    for (size_t i = paths.count; i-- > 0;) {
        AUTO_FREE char *text = file_read(paths.items[i], SIZE_LIMIT);
        AUTO_JSON json_object *json = object_parse(text);
        if (field_number(json, "job", 0))
            record_read(&KEPT_TYPE, APPEND(&verdicts), json);
    }
    return verdicts;
}

void kept_clear(struct kept_verdicts *verdicts)
{
    EACH_IN (verdict, verdicts)
        record_clear(&KEPT_TYPE, verdict);
    free(verdicts->items);
}
