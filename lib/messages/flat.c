#include "lib/messages/flat.h"

#include "lib/util/sockets.h"

#include <stdlib.h>
#include <string.h>

/* Above the kernel's own limit on a command line and its environment. */
enum { FLAT_LIMIT = 16 << 20 };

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
    struct question_header header = question->header;
    header.version = FLAT_VERSION;
    header.words = 0;
    size_t size =
        sizeof header + size_of_list(question->words) + size_of_list(question->environment);
    AUTO_FREE char *bytes = allocate(size);
    char *end = bytes + sizeof header;
    for (char **word = question->words; word && *word; word++, header.words++)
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
    struct question_header *header = &question->header;
    *question = (struct question){.bytes = flat_receive(peer, &size, deadline)};
    if (!question->bytes || size < sizeof *header)
        return false;
    memcpy(header, question->bytes, sizeof *header);
    char *at = question->bytes + sizeof *header;
    if (header->kind == NOTICE_ABORT || header->kind == NOTICE_CRASH ||
        header->kind == NOTICE_FATAL_ERROR) {
        question->stack = at;
        question->stack_size = size - sizeof *header;
        at += question->stack_size;
    }
    question->words = take_list(&at, question->bytes + size, header->words);
    question->environment = take_list(&at, question->bytes + size, SIZE_MAX);
    return header->version == FLAT_VERSION;
}

void question_clear(struct question *question)
{
    free(question->words);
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
    const char *start = (const char *)decision + offsetof(struct decision, header);
    return flat_send(peer, start, sizeof decision->header + decision->size, deadline);
}

bool decision_receive(int peer, struct decision *decision, int64_t deadline)
{
    size_t size = 0;
    AUTO_FREE char *bytes = flat_receive(peer, &size, deadline);
    if (!bytes || size < sizeof decision->header || size > sizeof decision->header + SETTINGS_LIMIT)
        return false;
    memcpy((char *)decision + offsetof(struct decision, header), bytes, size);
    decision->size = (uint32_t)(size - sizeof decision->header);
    return true;
}
