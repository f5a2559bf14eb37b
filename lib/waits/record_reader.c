#include "lib/waits/record_reader.h"

#include "lib/util/files.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { TEXT_LIMIT = 160 << 10, MOST_ENTRIES = 1024 };

int record_open(pid_t pid)
{
    AUTO_FREE char *folder = text_format("/proc/%d/fd", pid);
    AUTO_STRINGS struct strings links = files_matching(folder, "*");
    EACH_STRING (link, &links) {
        char target[64] = "";
        if (readlink(*link, target, sizeof target - 1) > 0 &&
            text_starts(target, "/memfd:" RECORD_FILE_NAME " "))
            return open(*link, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    }
    return -1;
}

bool record_header(int file, struct record_header *header)
{
    if (pread(file, header, sizeof *header, 0) == sizeof *header &&
        header->version == RECORD_VERSION)
        return true;
    *header = (struct record_header){0};
    return false;
}

char *record_failed_call(pid_t pid)
{
    struct record_header header;
    AUTO_CLOSE int file = record_open(pid);
    record_header(file, &header);
    const struct call *call = call_numbered((int64_t)header.call - 1);
    if (!call || (header.flags & RECORD_UNRELIABLE))
        return NULL;
    AUTO_STRINGS struct strings arguments = {0};
    if (call->style == CALL_SEND || call->style == CALL_RECEIVE || call->style == CALL_EXCHANGE)
        *APPEND(&arguments) = text_format("count %d", header.count);
    for (const struct record_operation *one = header.direct; one < header.direct + 2; one++) {
        struct operation operation = {.kind = one->kind, .peer = one->peer, .tag = one->tag};
        if (one->kind == OPERATION_COLLECTIVE ? call->peer : one->kind)
            *APPEND(&arguments) = one->kind == OPERATION_COLLECTIVE
                                      ? text_format("root %d", one->peer)
                                      : operation_text(&operation, one->peer);
    }
    AUTO_FREE char *list = strings_join(&arguments, ", ");
    return text_format(*list ? "MPI_%s(%s)" : "MPI_%s", call->name, list);
}

int64_t records_moves(struct open_records *records)
{
    uint64_t sum = 0;
    EACH_IN (record, records) {
        struct record_header header;
        record_header(record->file, &header);
        sum += header.moves + header.other_moves + record->is_gone;
        record->is_polling = header.polls != record->polls;
        record->polls = header.polls;
    }
    return (int64_t)(sum % INT64_MAX) + 1;
}

static enum wait_state state_of(const struct record_header *header, const struct open_record *how)
{
    const struct call *call = call_numbered((int64_t)header->call - 1);
    if (header->flags & RECORD_FINALISING)
        return WAITS_FINALISING;
    if (how->is_gone)
        return WAITS_GONE;
    if ((header->flags & RECORD_UNRELIABLE) || (!header->call && how->is_polling))
        return WAITS_UNKNOWN;
    if (!header->call)
        return WAITS_OUTSIDE;
    if (!call || (call->style != CALL_WAIT && (call->request || !header->direct->kind) &&
                  !header->direct[1].kind))
        return WAITS_UNKNOWN;
    return call->traits & (ENDS_ONE | ENDS_SOME) ? WAITS_FOR_ANY : WAITS_FOR_ALL;
}

/* By each communicator's number in the record: its seat, or -1. */
struct seating {
    int32_t of[RECORD_COMMUNICATORS + 1];
};

static int32_t seat_of(const struct seating *seating, uint32_t communicator)
{
    return communicator <= RECORD_COMMUNICATORS ? seating->of[communicator] : -1;
}

static void add_seats(struct waits *waits, const struct record *record, struct seating *seating,
                      size_t most)
{
    memset(seating, -1, sizeof *seating);
    for (size_t i = 0, added = 0; i < RECORD_COMMUNICATORS && added <= most; i++) {
        const struct record_communicator *from = &record->communicators[i];
        if (!from->handle || (from->size == 1 && !from->side && i))
            continue;
        seating->of[i + 1] = (int32_t)waits->seats.count;
        struct seat *seat = APPEND(&waits->seats);
        *seat = (struct seat){
            record->header.rank, {(uint32_t)from->id, (uint32_t)(from->id >> 32)},
            from->rank,          from->size,
            from->side,          from->is_lossy || (record->header.flags & RECORD_UNRELIABLE),
            from->collectives};
        memcpy(seat->history, from->history, sizeof seat->history);
        added++;
    }
}

/* False if it cannot be told. */
static bool add_operation(struct waits *waits, const struct seating *seating,
                          const struct record_operation *from, bool is_awaited)
{
    int32_t seat = seat_of(seating, from->communicator);
    if (seat < 0 || !call_numbered(from->call))
        return false;
    *APPEND(&waits->operations) = (struct operation){
        seat, from->kind, from->call, is_awaited, from->peer, from->tag, from->number};
    return true;
}

static void add_operations(struct waits *waits, const struct record *record,
                           const struct seating *seating, struct waiter *waiter, size_t most)
{
    const struct record_header *header = &record->header;
    const struct call *call = call_numbered(waiter->call);
    bool waits_now = waiter->state == WAITS_FOR_ALL || waiter->state == WAITS_FOR_ANY;
    bool has_requests = waits_now && call->style == CALL_WAIT;
    waiter->unknown_requests = has_requests && header->unknown_requests;
    for (size_t i = 0; i < COUNT_OF(header->direct) && waits_now && !has_requests; i++)
        if (header->direct[i].kind)
            waiter->unknown_requests |= !add_operation(waits, seating, &header->direct[i], true);
    size_t added = 0;
    for (int awaited = 1; awaited >= 0; awaited--)
        for (const struct record_operation *request = record->requests;
             request < record->requests + RECORD_REQUESTS; request++) {
            if (!request->kind || !request->is_active ||
                (has_requests && request->awaited_in == (uint32_t)header->moves) != awaited)
                continue;
            bool is_told = added++ < most && add_operation(waits, seating, request, awaited);
            waiter->unknown_requests |= awaited && !is_told;
            waiter->flags |= added > most ? RECORD_INEXACT : 0;
        }
}

static bool is_wildcard(const struct record_channel *channel)
{
    return channel->peer == ANYONE || channel->tag == ANY_TAG;
}

/* Wildcards first, as they bear on all other channels; then the latest. */
static int by_weight(const void *left, const void *right, void *moves)
{
    const struct record_channel *a = left;
    const struct record_channel *b = right;
    uint32_t now = *(const uint32_t *)moves;
    int order = is_wildcard(b) - is_wildcard(a);
    return order ? order : compare_numbers(now - a->last_move, now - b->last_move);
}

static void add_channels(struct waits *waits, const struct record *record,
                         const struct seating *seating, struct waiter *waiter, size_t most)
{
    AUTO_FREE struct record_channel *used = allocate(sizeof record->channels);
    size_t count = 0;
    for (size_t i = 0; i < RECORD_CHANNELS; i++)
        if (seat_of(seating, record->channels[i].communicator) >= 0)
            used[count++] = record->channels[i];
    qsort_r(used, count, sizeof *used, by_weight, &(uint32_t){(uint32_t)record->header.moves});
    for (size_t i = 0; i < count; i++) {
        int32_t seat = seat_of(seating, used[i].communicator);
        if (i < most)
            *APPEND(&waits->channels) =
                (struct channel){seat, used[i].peer, used[i].tag, used[i].sent, used[i].posted};
        else
            waits->seats.items[seat].is_partial = true;
        waiter->flags |= i >= most && is_wildcard(&used[i]) ? RECORD_INEXACT : 0;
    }
}

void record_summarise(struct waits *waits, const struct record *record,
                      const struct open_record *how, size_t most)
{
    const struct record_header *header = &record->header;
    struct seating seating;
    struct waiter *waiter = APPEND(&waits->waiters);
    *waiter = (struct waiter){header->rank, state_of(header, how), (int32_t)(header->call - 1),
                              (int32_t)header->flags};
    add_seats(waits, record, &seating, most);
    add_operations(waits, record, &seating, waiter, most);
    add_channels(waits, record, &seating, waiter, most);
}

char *records_waits(const struct open_records *records)
{
    AUTO_FREE struct record *record = allocate(sizeof *record);
    for (size_t most = MOST_ENTRIES;; most /= 4) {
        AUTO_WAITS struct waits waits = {0};
        EACH_IN (open, records)
            if (pread(open->file, record, sizeof *record, 0) == sizeof *record &&
                record->header.version == RECORD_VERSION)
                record_summarise(&waits, record, open, most);
        char *text = waits_write(&waits);
        if (strlen(text) <= TEXT_LIMIT || !most)
            return text;
        free(text);
    }
}

void open_records_clear(struct open_records *records)
{
    EACH_IN (record, records)
        close(record->file);
    free(records->items);
    *records = (struct open_records){0};
}
