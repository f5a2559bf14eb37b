/* Keeps the running steps on disk, so that the next boot can tell which the node took down with it.
 */
#pragma once

#include "daemon/background_child.h"
#include "lib/history/entry.h"

struct entries {
    struct entry *items;
    size_t count;
};

struct running_steps {
    char *file;
    struct background_child child; /* it writes, as the disk may hang */
};

/* Returns those that an earlier boot left, as they were last saved. */
struct entries running_steps_open(struct running_steps *running, struct event_base *events,
                                  const char *folder);
/* Borrows the entries. False if the last writing is still under way. */
bool running_steps_save(struct running_steps *running, struct entries steps);
/* Steps that outlast an orderly stop are no fault of the node's. */
void running_steps_close(struct running_steps *running);
