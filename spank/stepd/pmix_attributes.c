#include "spank/stepd/pmix_attributes.h"

#include "lib/report/ids.h"
#include "lib/util/deadline.h"
#include "lib/util/paths.h"
#include "lib/util/quiet_thread.h"

#include <dlfcn.h>
#include <pmix.h>
#include <stdatomic.h>
#include <sys/mman.h>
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

enum { STORE_LIMIT_MS = 1000, ORDER_LIMIT_MS = 60000 };

static const char *const keys[] = {"PMI_hwloc_xmlfile", "PMI_mpi_memory_alloc_kinds"};

static struct {
    struct pmix_server server;
    pmix_proc_t local_rank;
    const char *node, *values[COUNT_OF(keys)];
    const char *_Atomic problem;
    atomic_bool is_published, is_over;
    bool has_thread;
    pthread_t thread;
    struct {
        sem_t asked, done;
    } * shared;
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
    while (!attributes.is_over && !semaphore_wait(&attributes.shared->asked, ORDER_LIMIT_MS))
        continue;
    return !attributes.is_over;
}

/* PMIx's calls have no deadline, so only this thread makes them, and the others wait with one. */
static void *store_when_asked(void *unused)
{
    if (!is_asked())
        return NULL;
    attributes.problem = store_for_job();
    sem_post(&attributes.shared->done);
    if (is_asked() && attributes.is_published && store_for(attributes.local_rank.rank))
        sem_post(&attributes.shared->done);
    return NULL;
}

static bool have_thread_store(void)
{
    sem_post(&attributes.shared->asked);
    return semaphore_wait(&attributes.shared->done, STORE_LIMIT_MS);
}

void pmix_attributes_prepare(void)
{
    attributes.shared = mmap(NULL, sizeof *attributes.shared, PROT_READ | PROT_WRITE,
                             MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    attributes.has_thread = attributes.shared != MAP_FAILED &&
                            sem_init(&attributes.shared->asked, 1, 0) == 0 &&
                            sem_init(&attributes.shared->done, 1, 0) == 0 &&
                            quiet_thread_start(&attributes.thread, store_when_asked, NULL);
}

void pmix_attributes_finish(void)
{
    if (!attributes.has_thread)
        return;
    attributes.is_over = true;
    attributes.has_thread = false;
    sem_post(&attributes.shared->asked);
    struct timespec limit = wall_clock_in(STORE_LIMIT_MS);
    pthread_timedjoin_np(attributes.thread, NULL, &limit);
}

static const char *publish(const char *node, const char *memory_kinds)
{
    attributes.node = node;
    /* Given a name that it cannot open, hwloc discovers the topology by itself. */
    attributes.values[0] = access(TOPOLOGY_FILE, R_OK) == 0 ? TOPOLOGY_FILE : "";
    attributes.values[1] = memory_kinds;
    if (!attributes.has_thread || !have_thread_store())
        return "the PMIx server did not answer in time";
    attributes.is_published = !attributes.problem;
    return attributes.problem;
}

static void report_failure(struct plan *plan, const char *problem)
{
    finding_remedy(finding_add(&plan->findings, ID_REMEDY_FAILED, SEVERITY_WARNING,
                               "MPICH's job attributes were not published: %s", problem),
                   "MPICH 4.2.0 and 4.2.1 may hang in MPI_Init; other MPIs are not affected");
}

void pmix_attributes_publish(struct plan *plan, const char *node, const char *memory_kinds)
{
    const char *problem = publish(node, memory_kinds);
    if (problem)
        report_failure(plan, problem);
    for (size_t i = 0; i < COUNT_OF(keys) && !problem; i++)
        plan_record(plan, ID_PMI_KEY_HANG, CHANGE_ATTRIBUTE, keys[i], attributes.values[i], NULL);
}

void pmix_attributes_make_visible(struct plan *plan, const char *chosen_store)
{
    if (!attributes.is_published)
        return;
    chosen_store = chosen_store ? chosen_store : plan_get(plan, "PMIX_MCA_gds");
    if ((!chosen_store || text_equal(chosen_store, "hash")) && !have_thread_store())
        report_failure(plan, "the PMIx server did not store them in time");
    if (!chosen_store)
        plan_set(plan, ID_PMI_KEY_HANG, "PMIX_MCA_gds", "hash");
    /* The file describes the whole node; this has hwloc apply the reader's own cgroup. */
    if (!plan_get(plan, "HWLOC_THISSYSTEM_ALLOWED_RESOURCES"))
        plan_set(plan, ID_PMI_KEY_HANG, "HWLOC_THISSYSTEM_ALLOWED_RESOURCES", "1");
}
