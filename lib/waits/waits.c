#include "lib/waits/waits.h"

#include <stdlib.h>
#include <string.h>

enum { LISTS = 4, NUMBER_WIDTH = 12 };

static const struct call calls[] = {RECORDED_CALLS};

struct numbers {
    int32_t *items;
    size_t count; /* of rows */
};

static const size_t WIDTHS[LISTS] = {
    sizeof(struct waiter) / sizeof(int32_t), sizeof(struct seat) / sizeof(int32_t),
    sizeof(struct operation) / sizeof(int32_t), sizeof(struct channel) / sizeof(int32_t)};
_Static_assert(sizeof(struct waits) == LISTS * sizeof(struct numbers), "it is four lists");

const struct call *call_numbered(int64_t number)
{
    return number >= 0 && number < RECORDED_CALL_COUNT ? &calls[number] : NULL;
}

/* Not sprintf and strtol, which would be most of the time for a million ranks. */
static char *give_number(char *end, int32_t number)
{
    char digits[NUMBER_WIDTH];
    char *first = digits + sizeof digits;
    uint32_t value = number < 0 ? 0 - (uint32_t)number : (uint32_t)number;
    *--first = ' ';
    do
        *--first = (char)('0' + value % 10);
    while (value /= 10);
    if (number < 0)
        *--first = '-';
    return mempcpy(end, first, (size_t)(digits + sizeof digits - first));
}

/* Each list is its number of rows, and then their numbers. */
char *waits_write(const struct waits *waits)
{
    struct numbers lists[LISTS];
    memcpy(lists, waits, sizeof lists);
    size_t room = 1;
    for (size_t list = 0; list < LISTS; list++)
        room += (1 + lists[list].count * WIDTHS[list]) * NUMBER_WIDTH;
    char *text = allocate(room);
    char *end = text;
    for (size_t list = 0; list < LISTS; list++) {
        end = give_number(end, (int32_t)lists[list].count);
        for (size_t i = 0; i < lists[list].count * WIDTHS[list]; i++)
            end = give_number(end, lists[list].items[i]);
    }
    return must(realloc(text, (size_t)(end - text) + 1));
}

static bool take_number(const char **text, int32_t *number)
{
    bool is_negative = **text == '-';
    const char *at = *text + is_negative;
    uint32_t value = 0;
    for (; *at >= '0' && *at <= '9'; at++)
        value = value * 10 + (uint32_t)(*at - '0');
    *number = (int32_t)(is_negative ? 0 - value : value);
    *text = at + (*at == ' ');
    return *at == ' ';
}

static bool take_list(const char **text, struct numbers *list, size_t width)
{
    int32_t rows = 0;
    bool is_whole = take_number(text, &rows);
    for (int32_t row = 0; is_whole && row < rows; row++) {
        list->items = array_grow(list->items, list->count, width * sizeof(int32_t));
        for (size_t i = 0; i < width; i++)
            is_whole &= take_number(text, &list->items[list->count * width + i]);
        list->count++;
    }
    return is_whole;
}

static bool take_seat(int32_t *seat, const struct waits *before, const struct waits *now)
{
    if (*seat < 0 || (size_t)*seat >= now->seats.count - before->seats.count)
        return false;
    *seat += (int32_t)before->seats.count;
    return true;
}

bool waits_add(struct waits *waits, const char *text)
{
    const struct waits before = *waits;
    struct numbers lists[LISTS];
    memcpy(lists, waits, sizeof lists);
    bool is_sound = text != NULL;
    for (size_t list = 0; list < LISTS && is_sound; list++)
        is_sound = take_list(&text, &lists[list], WIDTHS[list]);
    memcpy(waits, lists, sizeof lists);
    for (size_t i = before.operations.count; i < waits->operations.count; i++)
        is_sound &= take_seat(&waits->operations.items[i].seat, &before, waits) &&
                    call_numbered(waits->operations.items[i].call);
    for (size_t i = before.channels.count; i < waits->channels.count; i++)
        is_sound &= take_seat(&waits->channels.items[i].seat, &before, waits);
    if (is_sound)
        return true;
    waits->waiters.count = before.waiters.count;
    waits->seats.count = before.seats.count;
    waits->operations.count = before.operations.count;
    waits->channels.count = before.channels.count;
    return false;
}

void waits_clear(struct waits *waits)
{
    free(waits->waiters.items);
    free(waits->seats.items);
    free(waits->operations.items);
    free(waits->channels.items);
    *waits = (struct waits){0};
}

char *operation_text(const struct operation *operation, int peer)
{
    if (operation->kind == OPERATION_COLLECTIVE)
        return operation->peer < 0 ? text_copy("") : text_format("root %d", peer);
    char *text =
        operation->peer == ANYONE
            ? text_copy("from any rank")
            : text_format("%s %d", operation->kind == OPERATION_SEND ? "to" : "from", peer);
    text_append(&text, operation->tag == ANY_TAG ? ", any tag" : ", tag %d", operation->tag);
    return text;
}
