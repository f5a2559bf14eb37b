/*
 * A task's questions to its agent, and the answers, as flat bytes. A task runs this between fork
 * and exec, so it takes no lock that another thread may have held: no JSON, locale or stdio stream.
 */
#pragma once

#include "lib/util/base.h"

enum { SETTINGS_LIMIT = 1 << 20, EXIT_REFUSED = 78 };

/* On a stream socket, each message follows its length. */
bool flat_send(int peer, const void *bytes, size_t size, int64_t deadline);
/* NULL on failure. The bytes are followed by a NUL. */
char *flat_receive(int peer, size_t *size, int64_t deadline);

enum question_kind { QUESTION_LAUNCH, QUESTION_KEYS_NOT_STORED };

struct question {
    enum question_kind kind; /* the second is only a notice, and gets no answer */
    int task;                /* the asking process */
    int failed_mounts;       /* tasks that could not be given the new host id ... */
    int mount_error;         /* ... and one's errno */
    char **argv, **environment;
    char *bytes; /* of one that was received, which the lists point into */
};

bool question_send(int peer, const struct question *question, int64_t deadline);
bool question_receive(int peer, struct question *question, int64_t deadline);
void question_clear(struct question *question);

enum setting_kind {
    SETTING_VARIABLE = 'v',
    SETTING_LOCAL_RANK = 'r', /* a variable that gets the task's number on its node */
    SETTING_LIMIT = 'l',      /* the name is the resource's number */
};

struct setting {
    enum setting_kind kind;
    const char *name, *value;
};

/* Has no pointers, so that one task can leave it in shared memory for the others. */
struct decision {
    uint8_t refused;
    uint8_t launches;        /* the task is mpirun's daemon, and no rank */
    uint8_t daemon_failed;   /* so that root need not wait for it again */
    uint8_t needs_rank_keys; /* root is to store the PMIx keys for a rank too */
    uint32_t size;
    char settings[SETTINGS_LIMIT]; /* for each: its kind, its name, a NUL, its value, a NUL */
};

/* False if there is no room. */
bool decision_add(struct decision *decision, struct setting setting);
/* Reads the setting at `*offset`, and moves that on. False at the end. */
bool decision_next(const struct decision *decision, size_t *offset, struct setting *setting);
bool decision_send(int peer, const struct decision *decision, int64_t deadline);
/* Leaves the decision as it was on failure. */
bool decision_receive(int peer, struct decision *decision, int64_t deadline);
