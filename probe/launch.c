#include "probe/launch.h"

#include "probe/objects.h"

#include <sys/resource.h>

/* Pages that are not written to cost nothing. */
enum { QUESTION_ROOM = 8 << 20, DECISION_LIMIT = 2 << 20 };

struct texts {
    char *start, *end;
    uint32_t count;
};

static bool add_text(struct texts *texts, const char *text)
{
    if (length_of(text) >= (size_t)(texts->start + QUESTION_ROOM - texts->end))
        return false;
    texts->end = copy_text(texts->end, text) + 1;
    texts->count++;
    return true;
}

static bool add_name(const struct object *object, void *texts)
{
    return !add_text(texts, object->name);
}

/* The environment is sent as it is now; /proc shows only what the process started with. */
static bool send_question(const struct link *link, struct question_header header)
{
    struct texts texts = {.start = pages_take(QUESTION_ROOM)};
    if (!(texts.end = texts.start))
        return false;
    bool fits = !objects_visit(add_name, &texts);
    header.words = texts.count;
    for (char **entry = environ; fits && *entry; entry++)
        fits = add_text(&texts, *entry);
    bool sent = fits && agent_send(link, &header, texts.start, (size_t)(texts.end - texts.start));
    pages_give_back(texts.start, QUESTION_ROOM);
    return sent;
}

static void raise_limit(const char *resource, const char *value)
{
    struct rlimit limit = {0};
    if (SYSTEM_CALL(SYS_getrlimit, number_in(resource), &limit) < 0)
        return;
    limit.rlim_cur = number_in(value);
    SYSTEM_CALL(SYS_setrlimit, number_in(resource), &limit);
}

/* A setting's name, NUL and value become the entry NAME=VALUE where they lie. */
static void change_variable(char **list, size_t *count, char *name, bool sets)
{
    for (char **slot = NULL; (slot = slot_of(list, name));) {
        do
            slot[0] = slot[1];
        while (*slot++);
        --*count;
    }
    if (sets) {
        list[(*count)++] = name;
        name[length_of(name)] = '=';
    }
}

/* Unlike setenv, this frees and moves nothing that another thread's getenv may be reading. */
static void apply(char *settings, size_t size)
{
    size_t count = 0;
    while (environ[count])
        count++;
    char **list = size ? pages_take((count + size) * sizeof *list) : NULL;
    if (!list)
        return;
    for (size_t i = 0; i < count; i++)
        list[i] = environ[i];
    for (char *at = settings, *next = NULL; at < settings + size; at = next) {
        char *name = at + 1;
        char *value = name + length_of(name) + 1;
        next = value + length_of(value) + 1;
        if (*at == SETTING_LIMIT)
            raise_limit(name, value);
        if (*at == SETTING_VARIABLE || *at == SETTING_UNSET)
            change_variable(list, &count, name, *at == SETTING_VARIABLE);
    }
    __atomic_store_n(&environ, list, __ATOMIC_RELEASE);
}

static bool take_decision(const struct link *link, struct decision_header *header)
{
    uint32_t size = 0;
    if (!agent_receive(link, &size, sizeof size) || size < sizeof *header ||
        size > DECISION_LIMIT || !agent_receive(link, header, sizeof *header))
        return false;
    if (header->refused) {
        pause_ms((int)header->linger_ms);
        SYSTEM_CALL(SYS_exit_group, EXIT_REFUSED);
    }
    size -= sizeof *header;
    /* Kept for good, as the environment points into it. The spare bytes end a setting cut short. */
    char *settings = size ? pages_take(size + 3UL) : NULL;
    if (settings && agent_receive(link, settings, size))
        apply(settings, size);
    return true;
}

static bool ask(struct question_header question, struct decision_header *answer)
{
    struct link link;
    if (!agent_find(&link, AGENT_LIMIT_MS))
        return false;
    bool answered = send_question(&link, question) && take_decision(&link, answer);
    agent_disconnect(&link);
    return answered;
}

bool launch_ask(int thread_level, int cpus)
{
    return ask((struct question_header){.kind = QUESTION_MPI_INIT,
                                        .thread_level = thread_level,
                                        .cpus = cpus},
               &(struct decision_header){0});
}

uint32_t launch_ask_hostid(void)
{
    struct decision_header answer = {0};
    return ask((struct question_header){.kind = QUESTION_HOSTID}, &answer) ? answer.hostid : 0;
}
