#include "daemon/history_writer.h"

#include "daemon/log.h"
#include "lib/history/folder.h"
#include "lib/history/jobs.h"
#include "lib/slurm/nodes.h"
#include "lib/util/deadline.h"
#include "lib/util/files.h"

#include <event2/buffer.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    QUEUE_LIMIT = 4 << 20,
    /* A batch fits any one file, however small the site makes them. */
    BATCH_LIMIT = 24 << 10,
    GATHER_MS = 1000,
    RETRY_MS = 3000,
    IDLE_RETRY_MS = 60000,
    EXPIRY_MS = 3600 * 1000,
    WRITE_LIMIT_MS = 30000,
    FAREWELL_MS = 1000,
};

static void write_in(struct history_writer *writer, int milliseconds)
{
    struct timeval wait = timeval_of(milliseconds);
    evtimer_add(writer->timer, &wait);
}

static int write_batch(void *argument)
{
    const struct history_writer *writer = argument;
    const struct config *config = writer->config;
    AUTO_FREE char *name = text_format("%s%s", path_base(writer->node), writer->suffix);
    AUTO_FREE char *lines = allocate(writer->under_way + 1);
    AUTO_FREE char *problem = NULL;
    evbuffer_copyout(writer->queue, lines, writer->under_way);
    struct history_files files = {config->history_dir, name, config->history_group,
                                  (int64_t)config->history_days * DAY_SECONDS,
                                  ((int64_t)config->history_megabytes << 20) * writer->quarters /
                                      4};
    bool is_written = history_append(&files, lines, time(NULL), &problem);
    if (problem)
        descriptor_write(STDOUT_FILENO, problem, strlen(problem));
    return !is_written;
}

static void note_problem(struct history_writer *writer, const char *problem)
{
    if (problem && !text_equal(problem, writer->problem))
        log_line(LOG_WARNING, "history: %s", problem);
    if (!problem && writer->problem)
        log_line(LOG_NOTICE, "history: records are written again");
    text_replace(&writer->problem, text_copy(problem));
}

static void on_written(enum child_end end, const char *output, void *argument)
{
    struct history_writer *writer = argument;
    bool is_written = end == CHILD_SUCCEEDED;
    note_problem(writer, *output ? output : is_written ? NULL : "the folder does not answer");
    if (is_written)
        evbuffer_drain(writer->queue, writer->under_way);
    if (evbuffer_get_length(writer->queue))
        write_in(writer, is_written ? 0 : RETRY_MS);
    else
        write_in(writer, writer->problem ? IDLE_RETRY_MS : EXPIRY_MS);
}

/* Whole lines only. */
static size_t batch_size(struct evbuffer *queue)
{
    size_t size = evbuffer_get_length(queue);
    size = size < BATCH_LIMIT ? size : BATCH_LIMIT;
    const char *start = size ? (char *)evbuffer_pullup(queue, (ssize_t)size) : NULL;
    const char *last = start ? memrchr(start, '\n', size) : NULL;
    return last ? (size_t)(last + 1 - start) : 0;
}

static void on_timer(evutil_socket_t unused, short what, void *argument)
{
    struct history_writer *writer = argument;
    if (background_child_running(&writer->child))
        return;
    if (!*writer->config->history_dir) {
        evbuffer_drain(writer->queue, SIZE_MAX);
        text_replace(&writer->problem, NULL);
        return;
    }
    writer->under_way = batch_size(writer->queue);
    struct child_work work = {.function = write_batch, .argument = writer};
    if (!background_child_start(&writer->child, &work, WRITE_LIMIT_MS))
        write_in(writer, RETRY_MS);
}

void history_writer_open(struct history_writer *writer, struct event_base *events,
                         const struct config *config, const char *suffix, int quarters)
{
    *writer =
        (struct history_writer){.config = config,
                                .suffix = suffix,
                                .quarters = quarters,
                                .node = node_own_name(),
                                .queue = must(evbuffer_new()),
                                .child = {.events = events, .done = on_written, .context = writer},
                                .timer = must(evtimer_new(events, on_timer, writer))};
    write_in(writer, EXPIRY_MS);
}

void history_writer_add(struct history_writer *writer, const char *node, const char *line)
{
    size_t queued = evbuffer_get_length(writer->queue);
    text_replace(&writer->node, text_copy(node));
    if (queued + strlen(line) >= QUEUE_LIMIT) {
        writer->dropped++;
        return;
    }
    evbuffer_add_printf(writer->queue, "%s\n", line);
    if (!queued)
        write_in(writer, GATHER_MS);
}

void history_writer_reload(struct history_writer *writer)
{
    write_in(writer, 0);
}

void history_writer_close(struct history_writer *writer)
{
    int64_t deadline = deadline_in(FAREWELL_MS);
    write_in(writer, 0);
    while (evbuffer_get_length(writer->queue) && !deadline_passed(deadline)) {
        event_base_loop(writer->child.events, EVLOOP_NONBLOCK);
        if (writer->problem && !background_child_running(&writer->child))
            break;
        sleep_ms(1);
    }
    if (evbuffer_get_length(writer->queue) && *writer->config->history_dir)
        log_line(LOG_WARNING, "history: %zu bytes of records have not reached the folder",
                 evbuffer_get_length(writer->queue));
    background_child_cancel(&writer->child);
    event_free(writer->timer);
    evbuffer_free(writer->queue);
    free(writer->node);
    free(writer->problem);
}
