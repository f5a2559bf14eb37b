/* Finds and reads ranks' records. Nothing in them is trusted. */
#pragma once

#include "lib/waits/waits.h"

#include <sys/types.h>

struct open_record {
    int file;
    pid_t pid;
    bool is_gone;    /* its process is; the file outlives it */
    uint64_t polls;  /* at the latest look */
    bool is_polling; /* since the one before */
};

struct open_records {
    struct open_record *items;
    size_t count;
};

/* -1 if the process has none. */
int record_open(pid_t pid);
/* False, and `*header` zero, if it is no record of this version. */
bool record_header(int file, struct record_header *header);
/* "MPI_Send(count 1, to 99, tag 0)", for a rank whose call has failed; or NULL. */
char *record_failed_call(pid_t pid);
/* A number that changes whenever one of the ranks gets on; never 0. Notes which of them poll. */
int64_t records_moves(struct open_records *records);
/* As text for waits_add, short enough for one message. */
char *records_waits(const struct open_records *records);
void open_records_clear(struct open_records *records);

/* Adds a rank, with at most so many of its channels, and of its requests. */
void record_summarise(struct waits *waits, const struct record *record,
                      const struct open_record *how, size_t most);
