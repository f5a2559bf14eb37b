#include "lib/messages/inherited.h"

#include "lib/messages/agent_socket.h"
#include "lib/messages/changes_variable.h"
#include "lib/util/paths.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void inherited_agents_tell(void)
{
    for (char **entry = environ; *entry; entry++) {
        if (!text_starts(*entry, AGENT_VARIABLE_START))
            continue;
        AUTO_FREE char *name = text_before(*entry, "=");
        agent_socket_tell(name, NOTICE_STEP_STARTS);
    }
}

/* A user's own library may have been added to the list since. */
static void remove_probe(void)
{
    AUTO_STRINGS struct strings all = strings_split(getenv("LD_PRELOAD"), ": ");
    AUTO_STRINGS struct strings others = {0};
    EACH_STRING (library, &all)
        if (!text_equal(path_base(*library), PROBE_NAME))
            strings_add(&others, *library);
    AUTO_FREE char *list = strings_join(&others, ":");
    if (others.count < all.count)
        setenv("LD_PRELOAD", list, 1);
}

static void undo(const struct changes *changes)
{
    EACH_IN (change, changes) {
        const char *given =
            text_equal(change->value, LOCAL_RANK_VALUE) ? getenv("SLURM_LOCALID") : change->value;
        /* What was set again since is the user's. */
        if (!change->name || !text_equal(getenv(change->name), given))
            continue;
        if (change->previous)
            setenv(change->name, change->previous, 1);
        else
            unsetenv(change->name);
    }
}

void inherited_changes_undo(void)
{
    AUTO_CHANGES struct changes changes = changes_variable_read(getenv(CHANGES_VARIABLE));
    undo(&changes);
    if (!getenv(RUN_VARIABLE))
        remove_probe();
    unsetenv(CHANGES_VARIABLE);
}

void inherited_run_leave(const struct run_orders *run)
{
    undo(&run->changes);
    unsetenv(RUN_VARIABLE);
    if (run->socket)
        remove_probe();
}
