#include "spank/stepd/pmi_kinds.h"

#include "lib/policy/memory_kinds.h"
#include "lib/report/ids.h"

#include <dlfcn.h>
#include <link.h>

static int note_plugin(struct dl_phdr_info *object, size_t size, void *path)
{
    if (text_ends(object->dlpi_name, "/mpi_pmi2.so"))
        *(const char **)path = object->dlpi_name;
    return 0;
}

/*
 * A key that a task puts shows only after a barrier, and MPICH asks before its first. So this calls
 * the plugin's own function, which is alike from Slurm 22.05 to 26.05. Nothing else touches the
 * table until this node's tasks have reached a barrier.
 */
static bool store(const char *kinds)
{
    const char *path = NULL;
    int (*kvs_put)(char *key, char *value) = NULL;
    dl_iterate_phdr(note_plugin, (void *)&path);
    void *plugin = path ? dlopen(path, RTLD_NOLOAD | RTLD_LAZY) : NULL;
    if (!plugin)
        return false;
    *(void **)&kvs_put = dlsym(plugin, "kvs_put");
    /* These are made together with the table, which some kinds of step do not get. */
    int *const *sockets = dlsym(plugin, "task_socks");
    bool stored = kvs_put && sockets && *sockets && kvs_put(MEMORY_KINDS_KEY, (char *)kinds) == 0;
    dlclose(plugin);
    return stored;
}

void pmi_kinds_publish(struct plan *plan, struct step_facts *facts)
{
    facts->has_pmi_kinds = facts->memory_kinds && text_equal(facts->mpi_type, "pmi2") &&
                           policy_fixes(plan->policy, ID_MEMORY_KINDS) &&
                           store(facts->memory_kinds);
    if (facts->has_pmi_kinds)
        plan_record(plan, ID_MEMORY_KINDS, CHANGE_ATTRIBUTE, MEMORY_KINDS_KEY, facts->memory_kinds,
                    NULL);
}
