#include "probe/containers.h"

#include "lib/messages/flat_layout.h"
#include "lib/util/paths.h"
#include "probe/agent_link.h"

#include <fcntl.h>

enum { COMMAND_LINE_LIMIT = 1 << 20 };

/* By the name of the process, which the kernel cuts to 15 letters. */
static const char *const take_mounts[] = {"apptainer", "singularity"};
static const char *const take_none[] = {"bwrap",  "ch-run",     "chroot", "enroot",
                                        "podman", "podman-hpc", "proot",  "udocker"};

static bool is_among(const char *name, const char *const *names, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (is_same(name, names[i]))
            return true;
    return false;
}

static bool is_letters_with(const char *word, char letter)
{
    if (word[0] != '-' || word[1] == '-')
        return false;
    while (*word && *word != letter)
        word++;
    return *word;
}

/* A mount is fatal where its place cannot be made, as in a writable image or while building one. */
static bool takes_mounts(const char *words, const char *end)
{
    bool runs = false;
    for (const char *word = words; word < end; word += length_of(word) + 1) {
        if (is_same(word, "--writable") || after(word, "--writable=") ||
            is_letters_with(word, 'w') || after(word, "instance") ||
            (!runs && is_same(word, "build")))
            return false;
        runs |= is_same(word, "exec") || is_same(word, "run") || is_same(word, "shell");
    }
    return runs;
}

static bool command_takes_mounts(void)
{
    char *words = pages_take(COMMAND_LINE_LIMIT);
    long file = SYSTEM_CALL(SYS_openat, AT_FDCWD, "/proc/self/cmdline", O_RDONLY | O_CLOEXEC);
    long size = words ? SYSTEM_CALL(SYS_read, file, words, COMMAND_LINE_LIMIT - 1) : 0;
    bool takes = size > 0 && takes_mounts(words, words + size);
    SYSTEM_CALL(SYS_close, file);
    if (words)
        pages_give_back(words, COMMAND_LINE_LIMIT);
    return takes;
}

/* Puts VARIABLE=BEFORE,MOUNTS in the slot. */
static bool put_mounts(char **slot, const char *variable, const char *before, const char *mounts)
{
    char *entry = pages_take(length_of(variable) + length_of(before) + length_of(mounts) + 3);
    if (!entry)
        return false;
    char *end = copy_text(copy_text(copy_text(entry, variable), "="), before);
    copy_text(copy_text(end, *before ? "," : ""), mounts);
    *slot = entry;
    return true;
}

static bool extend_mounts(char **environment, const char *variable, const char *mounts)
{
    char **slot = slot_of(environment, variable);
    return slot && put_mounts(slot, variable, *slot + length_of(variable) + 1, mounts);
}

/* Apptainer reads Singularity's variable too, but only where its own is not set. */
static bool ask_for_mounts(char **environment)
{
    char **ours = slot_of(environment, BINDS_VARIABLE);
    if (!ours || slot_of(environment, "APPTAINER_WRITABLE") ||
        slot_of(environment, "SINGULARITY_WRITABLE") || !command_takes_mounts())
        return false;
    const char *mounts = *ours + sizeof BINDS_VARIABLE;
    /* Apptainer is often called through a link named singularity. */
    bool is_apptainer = program_name_is("apptainer");
    const char *variable = is_apptainer ? "APPTAINER_BINDPATH" : "SINGULARITY_BINDPATH";
    bool extended = extend_mounts(environment, variable, mounts);
    if (is_apptainer)
        extended |= extend_mounts(environment, "SINGULARITY_BINDPATH", mounts);
    /* The environment cannot grow, so a new variable takes the place of ours. */
    return extended || put_mounts(ours, variable, "", mounts);
}

static void leave_preloads(char **environment)
{
    char **slot = slot_of(environment, "LD_PRELOAD");
    char *entry = slot ? pages_take(length_of(*slot) + 2) : NULL;
    if (!entry)
        return;
    char *first = copy_text(entry, "LD_PRELOAD=");
    char *end = first;
    for (const char *at = *slot + (first - entry); *at; at += *at != '\0') {
        char *item = end + (end > first);
        char *item_end = item;
        while (*at && *at != ':' && *at != ' ')
            *item_end++ = *at++;
        *item_end = '\0';
        if (!*item || is_same(base_name(item), PROBE_NAME))
            continue;
        if (end > first)
            *end = ':';
        end = item_end;
    }
    *end = '\0';
    *slot = entry;
}

void containers_prepare(char **environment)
{
    struct process_name name = process_name();
    bool is_tool = is_among(name.text, take_mounts, COUNT_OF(take_mounts));
    struct link link;
    if (is_among(name.text, take_none, COUNT_OF(take_none)) ||
        (is_tool && !ask_for_mounts(environment)))
        leave_preloads(environment);
    /* An agent cannot be started from inside. */
    else if (is_tool && variable_value(RUN_VARIABLE) && agent_find(&link, AGENT_LIMIT_MS))
        agent_disconnect(&link);
}
