/* Takes records to the history's folder in a child, so that a hung folder holds up nobody. */
#pragma once

#include "daemon/background_child.h"
#include "lib/policy/config.h"

struct evbuffer;

struct history_writer {
    const struct config *config;
    const char *suffix; /* of the files' name, behind the node's */
    int quarters;       /* of the size that the site allows */
    char *node;
    struct evbuffer *queue;
    size_t under_way; /* the bytes at the queue's start that the child has */
    struct background_child child;
    struct event *timer;
    char *problem; /* with the latest writing; NULL if there was none */
    int64_t dropped;
};

void history_writer_open(struct history_writer *writer, struct event_base *events,
                         const struct config *config, const char *suffix, int quarters);
void history_writer_add(struct history_writer *writer, const char *node, const char *line);
/* Tries the folder now, so that a mistake in new settings shows before the next job. */
void history_writer_reload(struct history_writer *writer);
/* Waits a moment for what is queued. */
void history_writer_close(struct history_writer *writer);
