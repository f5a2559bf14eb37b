#include "probe/containers.h"

#include "lib/messages/flat_layout.h"
#include "lib/util/paths.h"
#include "probe/system.h"

#include <fcntl.h>
#include <sys/prctl.h>

enum { COMMAND_LINE_LIMIT = 1 << 20 };

static const struct runtime {
    const char *name;          /* of the process, which the kernel cuts to 15 letters */
    const char *bind_variable; /* NULL where mounts cannot be asked for this way */
} runtimes[] = {{"apptainer", "APPTAINER_BINDPATH"},
                {"singularity", "SINGULARITY_BINDPATH"},
                {"bwrap", NULL},
                {"ch-run", NULL},
                {"chroot", NULL},
                {"enroot", NULL},
                {"podman", NULL},
                {"podman-hpc", NULL},
                {"proot", NULL},
                {"udocker", NULL}};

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

/* The list cannot grow, so where the user has no such variable it takes the place of ours. */
static bool ask_for_mounts(char **environment, const char *variable)
{
    char **ours = slot_of(environment, BINDS_VARIABLE);
    char **users = slot_of(environment, variable);
    if (!ours || slot_of(environment, "APPTAINER_WRITABLE") ||
        slot_of(environment, "SINGULARITY_WRITABLE") || !command_takes_mounts())
        return false;
    const char *before = users ? *users + length_of(variable) + 1 : "";
    char *entry = pages_take(length_of(variable) + length_of(before) + length_of(*ours) + 3);
    if (!entry)
        return false;
    char *end = copy_text(copy_text(copy_text(entry, variable), "="), before);
    copy_text(copy_text(end, *before ? "," : ""), *ours + sizeof BINDS_VARIABLE);
    *(users ? users : ours) = entry;
    return true;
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
    char name[16] = "";
    SYSTEM_CALL(SYS_prctl, PR_GET_NAME, name);
    for (const struct runtime *runtime = runtimes; runtime < runtimes + COUNT_OF(runtimes);
         runtime++) {
        if (is_same(name, runtime->name) &&
            !(runtime->bind_variable && ask_for_mounts(environment, runtime->bind_variable)))
            leave_preloads(environment);
    }
}
