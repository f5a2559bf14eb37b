/* Two ranks' records that look like a deadlock and need not be one, each beside one that is. */
#include "lib/waits/diagnosis.h"
#include "lib/waits/record_reader.h"
#include "tests/unit/call_named.h"
#include "tests/unit/unit.h"

enum { CHANNELS_TOLD = 3 };

/* Its peer is always the other rank. */
struct recorded_rank {
    const char *call;
    struct {
        enum operation_kind kind;
        int tag;
        uint32_t number;
    } awaited[2];
    struct {
        int tag;
        uint32_t sent, posted;
    } channels[CHANNELS_TOLD + 1]; /* the latest first */
    uint32_t collectives, flags;
};

static void add_rank(struct waits *waits, int rank, const struct recorded_rank *from)
{
    AUTO_FREE struct record *record = allocate(sizeof *record);
    int call = from->call ? call_named(from->call) : -1;
    bool has_requests = from->call && call_numbered(call)->style == CALL_WAIT;
    record->header =
        (struct record_header){RECORD_VERSION, from->flags, rank, 2, .call = (uint32_t)(call + 1)};
    record->communicators[0] =
        (struct record_communicator){1, WORLD_ID, rank, 2, .collectives = from->collectives};
    for (size_t i = 0; i < COUNT_OF(from->awaited); i++)
        (has_requests ? record->requests : record->header.direct)[i] =
            (struct record_operation){.kind = (uint8_t)from->awaited[i].kind,
                                      .is_active = true,
                                      .call = (uint16_t)(has_requests ? call_named("Isend") : call),
                                      .communicator = 1,
                                      .peer = !rank,
                                      .tag = from->awaited[i].tag,
                                      .number = from->awaited[i].number};
    for (uint32_t i = 0; i < COUNT_OF(from->channels); i++)
        if (from->channels[i].sent || from->channels[i].posted)
            record->channels[i] = (struct record_channel){1,
                                                          !rank,
                                                          from->channels[i].tag,
                                                          from->channels[i].sent,
                                                          from->channels[i].posted,
                                                          0 - i};
    record_summarise(waits, record, &(struct open_record){0}, CHANNELS_TOLD);
}

#define SENDS(tag, number)                                                                         \
    {                                                                                              \
        OPERATION_SEND, tag, number                                                                \
    }
#define RECEIVES(tag, number)                                                                      \
    {                                                                                              \
        OPERATION_RECEIVE, tag, number                                                             \
    }

TEST(a_transfer_that_may_only_be_slow_proves_no_deadlock)
{
    static const struct {
        bool is_proven;
        const char *reason;
        struct recorded_rank ranks[2];
    } cases[] = {
        /* A wildcard has taken the message, and only the acknowledgement is late. */
        {false,
         REASON_TRANSPORT,
         {{"Ssend", {SENDS(5, 1)}, {{5, 1, 0}}},
          {"Recv", {RECEIVES(6, 1)}, {{6, 0, 1}, {ANY_TAG, 0, 1}}}}},
        {true,
         REASON_TAGS,
         {{"Ssend", {SENDS(5, 2)}, {{5, 2, 0}}},
          {"Recv", {RECEIVES(6, 1)}, {{6, 0, 1}, {ANY_TAG, 0, 1}}}}},
        /* The same, where the wildcard was used so long ago that it might not be told. */
        {false,
         REASON_TAGS,
         {{"Ssend", {SENDS(5, 2)}, {{5, 2, 0}}},
          {"Recv", {RECEIVES(6, 1)}, {{6, 0, 1}, {5, 0, 1}, {7, 1, 0}, {ANY_TAG, 0, 1}}}}},
        /* The sender's channel for the message is not told, but one of its own receives is. */
        {false,
         REASON_CYCLE,
         {{"Recv", {RECEIVES(ANY_TAG, 1)}, {{ANY_TAG, 0, 1}}},
          {"Recv", {RECEIVES(ANY_TAG, 1)}, {{ANY_TAG, 0, 1}, {1, 0, 1}, {2, 0, 1}, {5, 1, 0}}}}},
        {true,
         REASON_CYCLE,
         {{"Recv", {RECEIVES(ANY_TAG, 1)}, {{ANY_TAG, 0, 1}}},
          {"Recv", {RECEIVES(ANY_TAG, 1)}, {{ANY_TAG, 0, 1}}}}},
        /* The send may be buffered, while data from a freed request still arrives. */
        {false,
         REASON_CYCLE,
         {{"Waitall", {SENDS(5, 1), RECEIVES(6, 1)}, {{5, 1, 0}, {6, 0, 1}}},
          {"Barrier", {{OPERATION_COLLECTIVE, 0, 1}}, {{6, 1, 0}}, .collectives = 1}}},
        {true,
         REASON_CYCLE,
         {{"Waitall", {SENDS(5, 1), SENDS(6, 1)}, {{5, 1, 0}, {6, 1, 0}}},
          {"Barrier", {{OPERATION_COLLECTIVE, 0, 1}}, .collectives = 1}}},
        /* Another thread may have made the rank's part of the collective. */
        {false,
         REASON_UNKNOWN,
         {{"Allreduce", {{OPERATION_COLLECTIVE, 0, 1}}, .collectives = 1},
          {.flags = RECORD_FINALISING | RECORD_UNRELIABLE}}},
        {true,
         REASON_PEER_GONE,
         {{"Allreduce", {{OPERATION_COLLECTIVE, 0, 1}}, .collectives = 1},
          {.flags = RECORD_FINALISING}}},
    };
    EACH_CASE (row, cases) {
        AUTO_WAITS struct waits waits = {0};
        for (int rank = 0; rank < 2; rank++)
            add_rank(&waits, rank, &row->ranks[rank]);
        CLEANUP(diagnosis_clear) struct diagnosis diagnosis = diagnose(&waits, &(struct ranges){0});
        if ((diagnosis.stuck.count > 0) != row->is_proven ||
            !text_equal(diagnosis.reason, row->reason))
            fail_msg("case %td: %s, %zu stuck", row - cases + 1, diagnosis.reason,
                     diagnosis.stuck.count);
    }
}
