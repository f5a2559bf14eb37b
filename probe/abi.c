#include "probe/abi.h"

#include "probe/objects.h"

enum {
    MEMBERS_SAMPLED = 64,
    VERSION_SIZE = 8192 + 1,
    STANDARD_MULTIPLE = 4096,
    USUAL_MULTIPLE = 3
};

typedef uintptr_t function(uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t);

struct abi abi;
static int thread_multiple = USUAL_MULTIPLE;
static struct object mpi;

static bool is_mpi(const struct object *object, void *unused)
{
    mpi = *object;
    return object_function(object, "PMPI_Init");
}

static function *find(const char *name)
{
    const ElfW(Sym) *symbol = object_function(&mpi, name);
    return symbol ? (function *)(mpi.base + symbol->st_value) : NULL;
}

static bool has_all(void)
{
    static const char names[][28] = {"PMPI_Get_library_version", "PMPI_Query_thread",
                                     "PMPI_Comm_rank",           "PMPI_Comm_size",
                                     "PMPI_Comm_test_inter",     "PMPI_Comm_remote_size",
                                     "PMPI_Comm_group",          "PMPI_Comm_remote_group",
                                     "PMPI_Group_free",          "PMPI_Group_translate_ranks",
                                     "PMPI_Comm_get_parent",     "PMPI_Comm_create_keyval",
                                     "PMPI_Comm_set_attr",       "PMPI_Comm_free_keyval"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (!find(names[i]))
            return false;
    return true;
}

static uint64_t ask(const char *name, uint64_t handle)
{
    uint64_t answer = 0;
    find(name)(handle, (uintptr_t)&answer, 0, 0, 0);
    return answer;
}

static bool contains(const char *text, const char *part)
{
    while (*text && !after(text, part))
        text++;
    return *text;
}

/*
 * Symbols do not tell: Intel's own interface has those of the standard ABI. The null communicator
 * does, here with ones above it if handles have 32 bits.
 */
static bool learn_constants(const char *version, uint64_t null)
{
    function *communicator = find("PMPI_Comm_f2c");
    function *request = find("PMPI_Request_f2c");
    if (null == 0x100 && find("PMPI_Abi_get_version")) {
        abi = (struct abi){UINT64_MAX, sizeof(uint64_t), 0x101, 0x102, 0x100, 0x180, -1, -3, -2};
        thread_multiple = STANDARD_MULTIPLE;
    } else if (null == 0xffffffff04000000 &&
               (contains(version, "MPICH") || contains(version, "MVAPICH") ||
                contains(version, "Intel(R) MPI"))) {
        abi = (struct abi){UINT32_MAX, sizeof(uint32_t), 0x44000000, 0x44000001,
                           0x04000000, 0x2c000000,       -2,         -1,
                           -1};
    } else if (after(version, "Open MPI") && communicator && request &&
               null == communicator(2, 0, 0, 0, 0)) {
        /* The program may have its own copies of these objects, so their symbols do not serve. */
        abi = (struct abi){UINT64_MAX,
                           sizeof(uint64_t),
                           communicator(0, 0, 0, 0, 0),
                           communicator(1, 0, 0, 0, 0),
                           null,
                           request(0, 0, 0, 0, 0),
                           -1,
                           -2,
                           -1};
    }
    return abi.world;
}

bool abi_learn(void)
{
    char *version = objects_visit(is_mpi, NULL) && has_all() ? pages_take(VERSION_SIZE) : NULL;
    if (!version)
        return false;
    uint64_t parent = UINT64_MAX;
    find("PMPI_Get_library_version")((uintptr_t)version, (uintptr_t) & (int){0}, 0, 0, 0);
    find("PMPI_Comm_get_parent")((uintptr_t)&parent, 0, 0, 0, 0);
    bool is_known = learn_constants(version, parent);
    pages_give_back(version, VERSION_SIZE);
    return is_known;
}

bool abi_threads_may_call(void)
{
    int level = thread_multiple;
    find("PMPI_Query_thread")((uintptr_t)&level, 0, 0, 0, 0);
    return level >= thread_multiple;
}

static int copy_nothing(uintptr_t communicator, int key, void *unused, void *from, void *to,
                        int *is_copied)
{
    *is_copied = false;
    return 0;
}

static int call_back(uintptr_t communicator, int key, void (*callback)(void), void *unused)
{
    callback();
    return 0;
}

/* MPI_Finalize begins by deleting the attributes of MPI_COMM_SELF, the oldest last. */
bool abi_call_at_finalize(void (*callback)(void))
{
    int key = 0;
    if ((int)find("PMPI_Comm_create_keyval")((uintptr_t)copy_nothing, (uintptr_t)call_back,
                                             (uintptr_t)&key, 0, 0))
        return false;
    bool is_set =
        !(int)find("PMPI_Comm_set_attr")(abi.self, (uintptr_t)key, (uintptr_t)callback, 0, 0);
    find("PMPI_Comm_free_keyval")((uintptr_t)&key, 0, 0, 0, 0);
    return is_set;
}

/* Few ranks only, as Open MPI takes as long as the world is large for each. */
static struct members members_of(const char *group_call, uint64_t communicator, int32_t size,
                                 int32_t most)
{
    uint64_t groups[] = {ask(group_call, communicator), ask("PMPI_Comm_group", abi.world)};
    int32_t count = size < most ? size : most;
    int32_t places[MEMBERS_SAMPLED] = {0};
    int32_t ranks[MEMBERS_SAMPLED] = {-1};
    for (int32_t i = 1; i < count; i++)
        places[i] = (int32_t)((int64_t)i * (size - 1) / (count - 1));
    find("PMPI_Group_translate_ranks")(groups[0], (uintptr_t)count, (uintptr_t)places, groups[1],
                                       (uintptr_t)ranks);
    for (size_t i = 0; i < COUNT_OF(groups); i++)
        find("PMPI_Group_free")((uintptr_t)&groups[i], 0, 0, 0, 0);
    struct members members = {size, ranks[0], (uint64_t)size};
    for (int32_t i = 0; i < count; i++)
        members.hash = mix(members.hash, (uint64_t)ranks[i]);
    return members;
}

struct membership abi_membership(uint64_t communicator, bool leaders_tell)
{
    int32_t most = leaders_tell ? 1 : MEMBERS_SAMPLED;
    struct membership membership = {(int32_t)ask("PMPI_Comm_rank", communicator),
                                    members_of("PMPI_Comm_group", communicator,
                                               (int32_t)ask("PMPI_Comm_size", communicator), most)};
    if (ask("PMPI_Comm_test_inter", communicator))
        membership.remote = members_of("PMPI_Comm_remote_group", communicator,
                                       (int32_t)ask("PMPI_Comm_remote_size", communicator), most);
    return membership;
}
