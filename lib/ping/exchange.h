/* The step's tasks share JSON through PMIx. Every wait has a deadline. */
#pragma once

#include "lib/util/fields.h"

struct exchange {
    int rank, size;
    bool first_on_node;
};

bool exchange_open(struct exchange *exchange);
void exchange_put(const char *key, json_object *value);
/* Waits for all tasks, calling `meanwhile`, and brings in what they have put. */
bool exchange_meet(int limit_ms, void (*meanwhile)(void *), void *argument);
/* After a meeting; NULL if the task put nothing. */
json_object *exchange_get(int rank, const char *key);
void exchange_close(void);
