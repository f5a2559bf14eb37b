#include "spank/stepd/pmix_attributes.h"

#include "lib/policy/memory_kinds.h"
#include "lib/report/ids.h"
#include "lib/util/deadline.h"
#include "lib/util/paths.h"
#include "lib/util/quiet_thread.h"

#include <dlfcn.h>
#include <pmix.h>
#include <stdatomic.h>
#include <unistd.h>

/* Slurm's own copy of the library; linking another would start a second, empty one. */
struct pmix_server {
    __typeof__(PMIx_Initialized) *initialized;
    __typeof__(PMIx_Resolve_peers) *resolve_peers;
    __typeof__(PMIx_Store_internal) *store;
};

static bool find_server(struct pmix_server *server)
{
    void *library = dlopen("libpmix.so.2", RTLD_NOLOAD | RTLD_LAZY);
    if (!library)
        return false;
    *(void **)&server->initialized = dlsym(library, "PMIx_Initialized");
    *(void **)&server->resolve_peers = dlsym(library, "PMIx_Resolve_peers");
    *(void **)&server->store = dlsym(library, "PMIx_Store_internal");
    dlclose(library);
    return server->initialized && server->resolve_peers && server->store && server->initialized();
}

static const char *const keys[] = {"PMI_hwloc_xmlfile", MEMORY_KINDS_KEY};

static struct {
    struct pmix_server server;
    pmix_proc_t local_rank;
    const char *node, *values[COUNT_OF(keys)];
    const char *_Atomic problem;
    atomic_bool is_published, is_over;
    bool has_thread;
    pthread_t thread;
    struct shared_page *shared;
} attributes;

static bool store_for(pmix_rank_t rank)
{
    pmix_proc_t owner = attributes.local_rank;
    owner.rank = rank;
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        pmix_value_t value = {.type = PMIX_STRING, .data.string = (char *)attributes.values[i]};
        if (attributes.server.store(&owner, keys[i], &value) != PMIX_SUCCESS)
            return false;
    }
    return true;
}

static const char *store_for_job(void)
{
    if (!find_server(&attributes.server))
        return "no PMIx server was found in slurmstepd";
    /* SPANK's job id and task numbers are not PMIx's in a heterogeneous step. */
    AUTO_FREE pmix_proc_t *peers = NULL;
    size_t count = 0;
    pmix_nspace_t any = "";
    if (attributes.server.resolve_peers(attributes.node, any, &peers, &count) != PMIX_SUCCESS ||
        count == 0)
        return "the PMIx server names no rank on this node";
    attributes.local_rank = *peers;
    return store_for(PMIX_RANK_WILDCARD) ? NULL : "the PMIx server did not store them";
}

static bool is_asked(void)
{
    return semaphore_wait(&attributes.shared->keys_wanted, NO_LIMIT) && !attributes.is_over;
}

/* PMIx's calls have no deadline, so only this thread makes them, and the others wait with one. */
static void *store_when_asked(void *unused)
{
    if (!is_asked())
        return NULL;
    attributes.problem = store_for_job();
    sem_post(&attributes.shared->keys_stored);
    if (is_asked() && attributes.is_published && store_for(attributes.local_rank.rank))
        sem_post(&attributes.shared->keys_stored);
    return NULL;
}

static bool have_thread_store(void)
{
    sem_post(&attributes.shared->keys_wanted);
    return semaphore_wait(&attributes.shared->keys_stored, PMIX_LIMIT_MS);
}

void pmix_attributes_prepare(struct shared_page *shared)
{
    attributes.shared = shared;
    attributes.has_thread = quiet_thread_start(&attributes.thread, store_when_asked, NULL);
}

void pmix_attributes_finish(void)
{
    if (!attributes.has_thread)
        return;
    attributes.is_over = true;
    attributes.has_thread = false;
    sem_post(&attributes.shared->keys_wanted);
    quiet_thread_join(attributes.thread, PMIX_LIMIT_MS);
}

static const char *publish(const char *node, const char *memory_kinds, bool lacks_topology)
{
    attributes.node = node;
    /* Given a name that it cannot open, hwloc discovers the topology by itself. */
    attributes.values[0] = lacks_topology ? "" : TOPOLOGY_FILE;
    attributes.values[1] = memory_kinds;
    if (!attributes.has_thread || !have_thread_store())
        return "the PMIx server did not answer in time";
    attributes.is_published = !attributes.problem;
    return attributes.problem;
}

void pmix_attributes_publish(struct plan *plan, struct step_facts *facts, const char *node,
                             const char *memory_kinds)
{
    facts->lacks_topology = access(TOPOLOGY_FILE, R_OK) < 0;
    const char *problem = publish(node, memory_kinds, facts->lacks_topology);
    if (problem)
        finding_remedy(finding_add(&plan->findings, ID_REMEDY_FAILED, SEVERITY_WARNING,
                                   "MPICH's job attributes were not published: %s", problem),
                       "MPICH 4.2.0 and 4.2.1 may hang in MPI_Init; other MPIs are not affected");
    for (size_t i = 0; i < COUNT_OF(keys) && !problem; i++)
        plan_record(plan, ID_PMI_KEY_HANG, CHANGE_ATTRIBUTE, keys[i], attributes.values[i], NULL);
    facts->has_pmix_keys = !problem;
}
