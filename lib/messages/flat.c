#include "lib/messages/flat.h"

#include "lib/util/sockets.h"

#include <stdlib.h>
#include <string.h>

/* Above the kernel's own limit on a command line and its environment. */
enum { FLAT_LIMIT = 16 << 20, DECISION_HEADER = offsetof(struct decision, settings) };

struct question_header {
    int32_t kind, task, failed_mounts, mount_error;
    uint32_t argc;
};

bool flat_send(int peer, const void *bytes, size_t size, int64_t deadline)
{
    uint32_t length = (uint32_t)size;
    return size <= FLAT_LIMIT && socket_send(peer, &length, sizeof length, deadline) &&
           socket_send(peer, bytes, size, deadline);
}

static bool receive_all(int peer, char *bytes, size_t size, int64_t deadline)
{
    for (size_t got = 0; size; bytes += got, size -= got)
        if (!(got = socket_receive(peer, bytes, size, deadline)))
            return false;
    return true;
}

char *flat_receive(int peer, size_t *size, int64_t deadline)
{
    uint32_t length = 0;
    if (!receive_all(peer, (char *)&length, sizeof length, deadline) || length > FLAT_LIMIT)
        return NULL;
    char *bytes = allocate(length + 1UL);
    *size = length;
    if (receive_all(peer, bytes, length, deadline))
        return bytes;
    free(bytes);
    return NULL;
}

static size_t size_of_list(char *const *list)
{
    size_t size = 0;
    for (; list && *list; list++)
        size += strlen(*list) + 1;
    return size;
}

bool question_send(int peer, const struct question *question, int64_t deadline)
{
    struct question_header header = {question->kind, question->task, question->failed_mounts,
                                     question->mount_error, 0};
    size_t size =
        sizeof header + size_of_list(question->argv) + size_of_list(question->environment);
    AUTO_FREE char *bytes = allocate(size);
    char *end = bytes + sizeof header;
    for (char **word = question->argv; word && *word; word++, header.argc++)
        end = stpcpy(end, *word) + 1;
    for (char **entry = question->environment; entry && *entry; entry++)
        end = stpcpy(end, *entry) + 1;
    memcpy(bytes, &header, sizeof header);
    return flat_send(peer, bytes, size, deadline);
}

/* Takes up to `most` texts from `*at` on. */
static char **take_list(char **at, const char *end, size_t most)
{
    struct {
        char **items;
        size_t count;
    } list = {0};
    for (; *at < end && list.count < most; *at += strlen(*at) + 1)
        *APPEND(&list) = *at;
    *APPEND(&list) = NULL;
    return list.items;
}

bool question_receive(int peer, struct question *question, int64_t deadline)
{
    size_t size = 0;
    struct question_header header;
    *question = (struct question){.bytes = flat_receive(peer, &size, deadline)};
    if (!question->bytes || size < sizeof header)
        return false;
    memcpy(&header, question->bytes, sizeof header);
    char *at = question->bytes + sizeof header;
    question->kind = (enum question_kind)header.kind;
    question->task = header.task;
    question->failed_mounts = header.failed_mounts;
    question->mount_error = header.mount_error;
    question->argv = take_list(&at, question->bytes + size, header.argc);
    question->environment = take_list(&at, question->bytes + size, SIZE_MAX);
    return true;
}

void question_clear(struct question *question)
{
    free(question->argv);
    free(question->environment);
    free(question->bytes);
}

bool decision_add(struct decision *decision, struct setting setting)
{
    size_t size = 1 + strlen(setting.name) + 1 + strlen(setting.value) + 1;
    if (size > SETTINGS_LIMIT - decision->size)
        return false;
    char *end = decision->settings + decision->size;
    *end = (char)setting.kind;
    stpcpy(stpcpy(end + 1, setting.name) + 1, setting.value);
    decision->size += (uint32_t)size;
    return true;
}

bool decision_next(const struct decision *decision, size_t *offset, struct setting *setting)
{
    const char *start = decision->settings + *offset;
    const char *end = decision->settings + decision->size;
    const char *name_end = end - start > 1 ? memchr(start + 1, 0, (size_t)(end - start - 1)) : NULL;
    const char *value_end = name_end ? memchr(name_end + 1, 0, (size_t)(end - name_end - 1)) : NULL;
    if (!value_end)
        return false;
    *setting = (struct setting){(enum setting_kind)start[0], start + 1, name_end + 1};
    *offset = (size_t)(value_end + 1 - decision->settings);
    return true;
}

bool decision_send(int peer, const struct decision *decision, int64_t deadline)
{
    return flat_send(peer, decision, DECISION_HEADER + decision->size, deadline);
}

bool decision_receive(int peer, struct decision *decision, int64_t deadline)
{
    size_t size = 0;
    AUTO_FREE char *bytes = flat_receive(peer, &size, deadline);
    if (!bytes || size < DECISION_HEADER || size > sizeof *decision)
        return false;
    memcpy(decision, bytes, size);
    decision->size = (uint32_t)(size - DECISION_HEADER);
    return true;
}
