/*
 * Writes and reads the questions to an agent, and its answers. A task runs this between fork
 * and exec, so it takes no lock that another thread may have held: no JSON, locale or stdio stream.
 */
#pragma once

#include "lib/messages/flat_layout.h"
#include "lib/util/base.h"

enum { SETTINGS_LIMIT = 1 << 20 };

/* On a stream socket, each message follows its length. */
bool flat_send(int peer, const void *bytes, size_t size, int64_t deadline);
/* NULL on failure. The bytes are followed by a NUL. */
char *flat_receive(int peer, size_t *size, int64_t deadline);

struct question {
    struct question_header header;
    char **words, **environment; /* each ends with NULL */
    char *stack;
    size_t stack_size;
    char *bytes; /* of one that was received, which the others point into */
};

bool question_send(int peer, const struct question *question, int64_t deadline);
bool question_receive(int peer, struct question *question, int64_t deadline);
void question_clear(struct question *question);

struct setting {
    enum setting_kind kind;
    const char *name, *value;
};

/* Has no pointers, so that one task can leave it in shared memory for the others. */
struct decision {
    uint32_t size; /* of the settings */
    struct decision_header header;
    char settings[SETTINGS_LIMIT];
};

/* False if there is no room. */
bool decision_add(struct decision *decision, struct setting setting);
/* Reads the setting at `*offset`, and moves that on. False at the end. */
bool decision_next(const struct decision *decision, size_t *offset, struct setting *setting);
bool decision_send(int peer, const struct decision *decision, int64_t deadline);
/* Leaves the decision as it was on failure. */
bool decision_receive(int peer, struct decision *decision, int64_t deadline);
