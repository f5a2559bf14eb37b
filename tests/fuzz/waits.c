/* A rank's record, which it can write anything into, and the waits that nodes send. */
#include "lib/waits/diagnosis.h"
#include "lib/waits/record_reader.h"
#include "tests/fuzz/fuzz.h"

#include <stdlib.h>
#include <string.h>

static void judge(const char *text)
{
    AUTO_WAITS struct waits waits = {0};
    waits_add(&waits, text);
    CLEANUP(diagnosis_clear) struct diagnosis diagnosis = diagnose(&waits, &(struct ranges){0});
    REQUIRE(diagnosis.reason && diagnosis.culprits <= diagnosis.shown.count);
}

/* The input is cut into the header and the start of each table, for each of three ranks. */
TARGET(waits)
{
    enum { RANKS = 3, TABLE_BYTES = 96 };
    AUTO_FREE struct record *record = allocate(sizeof *record);
    AUTO_WAITS struct waits waits = {0};
    void *parts[] = {&record->header, record->communicators, record->requests, record->channels};
    size_t used = 0;
    for (int rank = 0; rank < RANKS; rank++) {
        for (size_t i = 0; i < COUNT_OF(parts); i++) {
            size_t size = i ? TABLE_BYTES : sizeof record->header;
            size = size < input->size - used ? size : input->size - used;
            memcpy(parts[i], input->bytes + used, size);
            used += size;
        }
        record_summarise(&waits, record, &(struct open_record){0}, RECORD_CHANNELS);
    }
    AUTO_FREE char *text = waits_write(&waits);
    judge(text);
    judge(input->text);
}
