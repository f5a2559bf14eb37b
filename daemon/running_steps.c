#include "daemon/running_steps.h"

#include "daemon/stored.h"
#include "lib/util/files.h"

#include <stdlib.h>
#include <unistd.h>

#define BOOT_ID "/proc/sys/kernel/random/boot_id"

enum { STEPS_FORMAT = 1, WRITE_LIMIT_MS = 30000 };

static const struct type ENTRIES_TYPE = LIST_OF(ENTRY_TYPE);

struct saving {
    const char *file;
    struct entries steps;
};

static bool take_stored(json_object *content, void *left)
{
    AUTO_FREE char *boot = file_value(BOOT_ID);
    if (field_number(content, "format", 0) != STEPS_FORMAT)
        return false;
    if (boot && field_text(content, "boot") && !text_equal(field_text(content, "boot"), boot))
        list_read(&ENTRIES_TYPE, left, field(content, "steps"));
    return true;
}

static void ignore_end(enum child_end end, const char *output, void *context)
{
}

struct entries running_steps_open(struct running_steps *running, struct event_base *events,
                                  const char *folder)
{
    struct entries left = {0};
    *running = (struct running_steps){.file = text_format("%s/steps.json", folder),
                                      .child = {.events = events, .done = ignore_end}};
    stored_load(running->file, take_stored, &left);
    unlink(running->file);
    return left;
}

static int write_steps(void *argument)
{
    const struct saving *saving = argument;
    AUTO_FREE char *boot = file_value(BOOT_ID);
    AUTO_JSON json_object *content = must(json_object_new_object());
    put_number(content, "format", STEPS_FORMAT);
    put_text(content, "boot", boot);
    put(content, "steps", list_write(&ENTRIES_TYPE, &saving->steps));
    /* Where the disk is full, an old list would be worse than none. */
    if (!saving->steps.count || !file_replace(saving->file, object_line(content), 0600))
        unlink(saving->file);
    return 0;
}

bool running_steps_save(struct running_steps *running, struct entries steps)
{
    struct child_work work = {.function = write_steps,
                              .argument = &(struct saving){running->file, steps}};
    return background_child_start(&running->child, &work, WRITE_LIMIT_MS);
}

void running_steps_close(struct running_steps *running)
{
    background_child_cancel(&running->child);
    unlink(running->file);
    free(running->file);
}
