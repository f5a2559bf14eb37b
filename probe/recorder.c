#include "probe/recorder.h"

#include "probe/tables.h"

/* So that the compiler can leave out all that a known call does not need. */
#define INLINE static inline __attribute__((always_inline))

enum { REGISTER_ARGUMENTS = 6, REQUESTS_IN_A_WAIT = 4096 };

/* The longest call has 13 arguments. Words that a shorter one does not take do no harm. */
typedef int mpi_function(uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t,
                         uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t,
                         uintptr_t);

typedef int short_function(uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t,
                           uintptr_t);

/* A call that is under way. */
struct passage {
    const struct call *call;
    const uintptr_t *words;
    size_t requests;
};

const struct call recorded_calls[RECORDED_CALL_COUNT] = {RECORDED_CALLS};
struct diversion recorder_diversions[RECORDER_DIVERSIONS];

static uintptr_t main_thread; /* 0 until the record exists */
static uintptr_t outer_call;  /* how deep it lies on the stack */
static bool stops_by_itself;
static struct record_operation *given[REQUESTS_IN_A_WAIT];

static uintptr_t this_thread(void)
{
    uintptr_t self = 0;
    __asm__("mov %%fs:0, %0" : "=r"(self));
    return self;
}

static void stop_recording(void)
{
    __atomic_store_n(&main_thread, 0, __ATOMIC_RELEASE);
    __atomic_fetch_or(&record->header.flags, RECORD_FINALISING, __ATOMIC_RELAXED);
    record->header.moves++;
}

void recorder_start(void)
{
    if (!recorder_diversions->real || record || !abi_learn() || !tables_create())
        return;
    record->header.flags = abi_threads_may_call() ? RECORD_THREADS_MAY_CALL : 0;
    record->header.version = RECORD_VERSION;
    stops_by_itself = abi_call_at_finalize(stop_recording);
    __atomic_store_n(&main_thread, this_thread(), __ATOMIC_RELEASE);
}

void recorder_finalising(void)
{
    if (record && !stops_by_itself)
        stop_recording();
}

INLINE uintptr_t argument(const struct passage *passage, unsigned place)
{
    return passage->words[place - (place <= REGISTER_ARGUMENTS)];
}

INLINE int int_behind(const struct passage *passage, unsigned place, size_t index)
{
    return ((const int *)argument(passage, place))[index];
}

/* A probe that leaves the message gets the number that its receive will have. */
INLINE void count(struct record_operation *operation, bool takes)
{
    operation->is_active = true;
    struct record_channel *channel = operation->communicator ? channel_find(operation) : NULL;
    if (!channel) {
        if (operation->communicator && (operation->peer == ANYONE || operation->tag == ANY_TAG))
            record->header.flags |= RECORD_INEXACT;
        operation->number = 0;
        return;
    }
    uint32_t *counter = operation->kind == OPERATION_SEND ? &channel->sent : &channel->posted;
    operation->number = *counter + 1;
    *counter += takes;
    channel->last_move = (uint32_t)record->header.moves;
}

INLINE void describe(struct record_operation *operation, const struct passage *passage,
                     enum operation_kind kind, unsigned peer_place)
{
    const struct call *call = passage->call;
    int32_t peer = (int32_t)argument(passage, peer_place);
    int32_t tag = (int32_t)argument(passage, peer_place + 1);
    operation->kind = peer == abi.no_process ? OPERATION_NONE : kind;
    operation->is_active = false;
    operation->call = (uint16_t)(call - recorded_calls);
    operation->communicator =
        communicator_find(argument(passage, call->communicator) & abi.handle_mask);
    operation->peer = peer == abi.any_source ? ANYONE : peer;
    operation->tag = tag == abi.any_tag ? ANY_TAG : tag;
    if (operation->kind && !(call->traits & PERSISTENT))
        count(operation, call->style != CALL_PROBE || ((call->traits & TAKES) && !call->found));
}

static void describe_collective(struct record_operation *operation, const struct passage *passage)
{
    const struct call *call = passage->call;
    uint32_t number = communicator_find(argument(passage, call->communicator) & abi.handle_mask);
    *operation = (struct record_operation){
        .kind = OPERATION_COLLECTIVE,
        .is_active = true,
        .call = (uint16_t)(call - recorded_calls),
        .communicator = call->traits & NOT_ON_PARENT ? 0 : number,
        .peer = call->peer ? (int32_t)argument(passage, call->peer) : ANYONE};
    if (!operation->communicator)
        return;
    struct record_communicator *communicator = &record->communicators[number - 1];
    uint32_t root = communicator->side ? 0 : (uint32_t)(operation->peer + 1) % (1U << ROOT_BITS);
    operation->number = ++communicator->collectives;
    communicator->history[operation->number % RECORD_HISTORY] =
        (uint32_t)operation->call << ROOT_BITS | root;
}

/* The call overwrites the handles of those that it ends, so they are looked up before. */
INLINE void find_requests(struct passage *passage)
{
    const struct call *call = passage->call;
    struct record_header *header = &record->header;
    uintptr_t handles = argument(passage, call->request);
    int wanted = call->count ? (int)argument(passage, call->count) : 1;
    header->unknown_requests = 0;
    if (wanted > REQUESTS_IN_A_WAIT)
        header->flags |= RECORD_UNRELIABLE;
    passage->requests = handles && wanted > 0 && wanted <= REQUESTS_IN_A_WAIT ? (size_t)wanted : 0;
    for (size_t i = 0; i < passage->requests; i++) {
        uint64_t handle = abi_handle_at(handles, i);
        given[i] = handle == abi.no_request ? NULL : request_find(handle);
        if (given[i])
            given[i]->awaited_in = (uint32_t)header->moves;
        else
            header->unknown_requests += handle != abi.no_request;
    }
}

static void end_request(const struct passage *passage, int index)
{
    struct record_operation *request = (size_t)index < passage->requests ? given[index] : NULL;
    /* It would pass for one that has its message. */
    if (request && passage->call->style == CALL_FREE_REQUEST && request->is_active &&
        request->kind == OPERATION_RECEIVE)
        record->header.flags |= RECORD_INEXACT;
    if (request && (recorded_calls[request->call % RECORDED_CALL_COUNT].traits & PERSISTENT) &&
        passage->call->style == CALL_WAIT)
        request->is_active = false;
    else if (request)
        request->kind = OPERATION_NONE;
}

INLINE void end_requests(const struct passage *passage)
{
    const struct call *call = passage->call;
    if (call->traits & ENDS_ONE)
        end_request(passage, int_behind(passage, call->result, 0));
    else if (call->traits & ENDS_SOME)
        for (int i = 0; i < int_behind(passage, call->result, 0); i++)
            end_request(passage, int_behind(passage, call->result + 1U, (size_t)i));
    else
        for (size_t i = 0; i < passage->requests; i++)
            end_request(passage, (int)i);
}

INLINE void before(struct passage *passage)
{
    const struct call *call = passage->call;
    struct record_header *header = &record->header;
    header->moves += !call->found;
    header->direct[1].kind = OPERATION_NONE;
    if (call->style == CALL_SEND || call->style == CALL_RECEIVE || call->style == CALL_EXCHANGE) {
        header->count = (int32_t)argument(passage, 2);
        describe(&header->direct[0], passage,
                 call->style == CALL_RECEIVE ? OPERATION_RECEIVE : OPERATION_SEND, call->peer);
        if (call->source)
            describe(&header->direct[1], passage, OPERATION_RECEIVE, call->source);
    } else if (call->style == CALL_PROBE && !call->found) {
        describe(&header->direct[0], passage, OPERATION_RECEIVE, call->peer);
    } else if (call->style == CALL_COLLECTIVE) {
        describe_collective(&header->direct[0], passage);
    } else {
        header->direct[0].kind = OPERATION_NONE;
        if (call->request)
            find_requests(passage);
        if (call->style == CALL_FREE_COMMUNICATOR && argument(passage, 1))
            communicator_remove(abi_handle_at(argument(passage, 1), 0));
    }
    if (!call->found)
        header->call = (uint32_t)(call - recorded_calls) + 1;
}

INLINE void take_results(const struct passage *passage)
{
    const struct call *call = passage->call;
    struct record_operation *operation = record->header.direct;
    uint64_t made = call->style == CALL_COLLECTIVE && call->result
                        ? abi_handle_at(argument(passage, call->result), 0)
                        : abi.no_communicator;
    if (made != abi.no_communicator && (operation->communicator || (call->traits & NOT_ON_PARENT)))
        communicator_add(made, operation->communicator, call->traits & COPIES);
    if (call->style == CALL_WAIT || call->style == CALL_FREE_REQUEST) {
        end_requests(passage);
    } else if (call->style == CALL_START) {
        for (size_t i = 0; i < passage->requests; i++)
            if (given[i] && given[i]->kind != OPERATION_COLLECTIVE)
                count(given[i], true);
    } else if (call->style == CALL_PROBE && (call->traits & TAKES) && call->found) {
        describe(operation, passage, OPERATION_RECEIVE, call->peer);
        if (operation->kind)
            count(operation, true);
    } else if (call->request && operation->kind && call->style != CALL_EXCHANGE) {
        request_add(abi_handle_at(argument(passage, call->request), 0), operation);
    }
}

INLINE void after_call(const struct passage *passage, int result)
{
    const struct call *call = passage->call;
    struct record_header *header = &record->header;
    if (call->found && !result && int_behind(passage, call->found, 0) <= 0) {
        header->polls++;
        return;
    }
    if (result || (call->traits & UNTRACKED))
        header->flags |= RECORD_INEXACT;
    if (!result && (call->request | call->result | call->found))
        take_results(passage);
    header->call = 0;
    header->moves++;
}

INLINE int call_real(const uintptr_t *w, unsigned diversion, bool is_short)
{
    void (*real)(void) = recorder_diversions[diversion].real;
    return is_short ? ((short_function *)real)(w[0], w[1], w[2], w[3], w[4], w[5], w[7])
                    : ((mpi_function *)real)(w[0], w[1], w[2], w[3], w[4], w[5], w[7], w[8], w[9],
                                             w[10], w[11], w[12], w[13]);
}

/*
 * The MPI calls itself, as for files, on communicators that the record does not know. Or it calls
 * the program back, which may use any.
 */
static void note_inner_call(const struct call *call, uintptr_t communicator)
{
    if (call->style == CALL_FREE_COMMUNICATOR && communicator)
        communicator_remove(abi_handle_at(communicator, 0));
    if (call->tag && communicator_find(communicator & abi.handle_mask))
        record->header.flags |= RECORD_INEXACT;
}

/* An outer call that lies deeper was left by a jump. */
static __attribute__((noinline, cold)) void note_unrecorded(const struct call *call,
                                                            uintptr_t communicator, uintptr_t depth)
{
    uintptr_t recorder = __atomic_load_n(&main_thread, __ATOMIC_ACQUIRE);
    if (recorder && (recorder != this_thread() || depth >= outer_call)) {
        __atomic_fetch_or(&record->header.flags, RECORD_UNRELIABLE, __ATOMIC_RELAXED);
        /* Lost increments do not matter, and a locked one would slow the threads. */
        record->header.other_moves += !call->found;
    } else if (recorder) {
        note_inner_call(call, communicator);
    }
}

INLINE int pass_on(const uintptr_t *words, const void *callers_stack, unsigned diversion,
                   bool is_short)
{
    struct passage passage = {&recorded_calls[diversion / NAMES_OF_A_CALL], words, 0};
    if (main_thread != this_thread() || outer_call) {
        const struct call *call = passage.call;
        note_unrecorded(call,
                        call->communicator ? argument(&passage, call->communicator) : words[0],
                        (uintptr_t)callers_stack);
        return call_real(words, diversion, is_short);
    }
    outer_call = (uintptr_t)callers_stack;
    before(&passage);
    int result = call_real(words, diversion, is_short);
    after_call(&passage, result);
    outer_call = 0;
    return result;
}

int recorder_pass_on(const uintptr_t *words, unsigned diversion)
{
    return pass_on(words, words + REGISTER_ARGUMENTS + 1, diversion, false);
}

/* clang-format off */
#define QUICK_DIVERSIONS(each) \
    each(0) each(1) each(4) each(5) each(8) each(9) each(12) each(13) each(16) each(17) each(20) each(21)
#define QUICK_WRAPPER(number) \
    static int quick_##number(uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d, uintptr_t e, \
                              uintptr_t f, uintptr_t g) \
    { \
        return pass_on((const uintptr_t[]){a, b, c, d, e, f, 0, g}, __builtin_dwarf_cfa(), number, true); \
    }
#define QUICK_CASE(number) case number: return (void (*)(void))quick_##number;
/* clang-format on */

QUICK_DIVERSIONS(QUICK_WRAPPER)

void (*recorder_quick_wrapper(size_t diversion))(void)
{
    switch (diversion) {
        QUICK_DIVERSIONS(QUICK_CASE)
    default:
        return NULL;
    }
}
