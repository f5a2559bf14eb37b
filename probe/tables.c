#include "probe/tables.h"

#include <fcntl.h>
#include <sys/mman.h>

enum { REQUEST_TRIES = 16, NAMESAKES = 64, SELF_ID = 2 };

struct record *record;
static uint32_t communicators_used;

static void put_communicator(struct record_communicator entry)
{
    uint32_t place = 0;
    while (place < communicators_used && record->communicators[place].handle)
        place++;
    if (place == RECORD_COMMUNICATORS)
        return;
    record->communicators[place] = entry;
    communicators_used += place == communicators_used;
}

/* The descriptor stays open, as readers find the file by it. */
bool tables_create(void)
{
    long file = SYSTEM_CALL(SYS_memfd_create, RECORD_FILE_NAME, MFD_CLOEXEC);
    long address =
        file < 0 || SYSTEM_CALL(SYS_fallocate, file, 0, 0, sizeof *record) < 0
            ? -1
            : SYSTEM_CALL(SYS_mmap, 0, sizeof *record, PROT_READ | PROT_WRITE, MAP_SHARED, file);
    if (address < 0) {
        SYSTEM_CALL(SYS_close, file);
        return false;
    }
    record = (struct record *)address;
    struct membership world = abi_membership(abi.world, true);
    put_communicator(
        (struct record_communicator){abi.world, WORLD_ID, world.rank, world.local.size});
    put_communicator(
        (struct record_communicator){abi.self, mix(SELF_ID, (uint64_t)world.rank), 0, 1});
    record->header.rank = world.rank;
    record->header.size = world.local.size;
    return true;
}

uint32_t communicator_find_other(uint64_t handle)
{
    static uint32_t latest;
    if (handle && record->communicators[latest].handle == handle)
        return latest + 1;
    for (uint32_t place = 0; handle && place < communicators_used; place++)
        if (record->communicators[place].handle == handle) {
            latest = place;
            return place + 1;
        }
    return 0;
}

/* How often this rank has made a communicator of that name. 0 if it has lost count. */
static uint64_t count_namesake(uint64_t id)
{
    static struct {
        uint64_t id, count;
    } namesakes[NAMESAKES];
    for (size_t i = 0; i < NAMESAKES; i++)
        if (namesakes[i].id == id || !namesakes[i].count) {
            namesakes[i].id = id;
            return ++namesakes[i].count;
        }
    return 0;
}

/* Its ranks agree on its id without talking: from the collective that made it, and its members. */
void communicator_add(uint64_t handle, uint32_t parent, bool is_copy)
{
    communicator_remove(handle);
    const struct record_communicator *maker = parent ? &record->communicators[parent - 1] : NULL;
    uint64_t id = maker ? mix(maker->id, maker->collectives) : 0;
    if (maker && is_copy) {
        put_communicator((struct record_communicator){handle, id, maker->rank, maker->size,
                                                      maker->remote_size, maker->side});
        return;
    }
    struct membership own = abi_membership(handle, maker != NULL);
    bool is_second = own.remote.size && own.remote.leader < own.local.leader;
    uint64_t groups[] = {own.local.hash, own.remote.hash};
    id = mix(mix(id, groups[is_second]), groups[!is_second]);
    uint64_t instance = maker ? 1 : count_namesake(id);
    if (own.local.leader >= 0 && own.remote.leader >= 0 && instance)
        put_communicator((struct record_communicator){handle, mix(id, instance), own.rank,
                                                      own.local.size, own.remote.size,
                                                      own.remote.size ? 1 + is_second : 0});
}

void communicator_remove(uint64_t handle)
{
    uint32_t number = communicator_find_other(handle);
    if (!number)
        return;
    record->communicators[number - 1].handle = 0;
    for (size_t i = 0; i < RECORD_CHANNELS; i++)
        if (record->channels[i].communicator == number)
            record->channels[i].communicator = 0;
    for (size_t i = 0; i < RECORD_REQUESTS; i++)
        if (record->requests[i].communicator == number)
            record->requests[i].communicator = 0;
}

/* A channel that once found no room must stay out, as its count would be wrong. */
struct record_channel *channel_find_other(struct record_channel key, uint32_t first)
{
    struct record_channel *vacant = NULL;
    for (uint32_t i = 0; i < CHANNEL_TRIES; i++) {
        struct record_channel *channel = &record->channels[(first + i) % RECORD_CHANNELS];
        if (channel->communicator == key.communicator && channel->peer == key.peer &&
            channel->tag == key.tag)
            return channel;
        vacant = vacant || channel->communicator ? vacant : channel;
    }
    struct record_communicator *communicator = &record->communicators[key.communicator - 1];
    communicator->is_lossy |= !vacant;
    if (!vacant || communicator->is_lossy)
        return NULL;
    *vacant = key;
    return vacant;
}

static struct record_operation *request_slot(uint64_t handle, bool or_vacant)
{
    uint64_t first = handle * 0x9e3779b97f4a7c15 >> 40;
    for (uint32_t i = 0; i < REQUEST_TRIES; i++) {
        struct record_operation *slot = &record->requests[(first + i) % RECORD_REQUESTS];
        if (slot->kind ? slot->request == handle : or_vacant)
            return slot;
    }
    return NULL;
}

struct record_operation *request_find(uint64_t handle)
{
    return request_slot(handle, false);
}

/* Sends that were complete at once may share a handle. The later then replaces the earlier. */
void request_add(uint64_t handle, const struct record_operation *operation)
{
    struct record_operation *slot = request_slot(handle, true);
    if (!slot) {
        record->header.flags |= RECORD_INEXACT;
        return;
    }
    *slot = *operation;
    slot->request = handle;
}
