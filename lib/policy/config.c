#include "lib/policy/config.h"

#include "lib/policy/drain_limit.h"
#include "lib/policy/launch_checks.h"
#include "lib/policy/memory_kinds.h"
#include "lib/report/ids.h"
#include "lib/util/ini_file.h"
#include "lib/util/paths.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char *remedies_problem(const char *value)
{
    AUTO_STRINGS struct strings ids = strings_split(value, ", ");
    AUTO_FREE char *valid = launch_check_ids();
    EACH_STRING (id, &ids)
        if (!id_is_launch_check(*id) && !text_equal(*id, "all"))
            return text_format("'%s' is no launch check. Valid: all, %s", *id, valid);
    return NULL;
}

static char *names_problem(const char *value)
{
    for (const char *at = value; *at; at++)
        if (!isalnum((unsigned char)*at) && !strchr("_-.:, ", *at))
            return text_copy("expected names, separated by commas");
    return NULL;
}

static char *warnings_problem(const char *value)
{
    static const char valid[] =
        ID_LINK_FLAPPING ", " ID_LINK_ERRORS ", " ID_LINK_DEGRADED ", " ID_PCIE_DEGRADED;
    AUTO_STRINGS struct strings ids = strings_split(value, ",");
    EACH_STRING (id, &ids)
        if (!list_has(valid, *id))
            return text_format("'%s' is no warning of the fabric's. Valid: %s", *id, valid);
    return NULL;
}

static char *limit_problem(const char *value)
{
    return drain_limit_of(value, 1) > 0
               ? NULL
               : text_copy("expected a number of nodes from 1, or a share from 1% to 100%");
}

static char *directory_problem(const char *value)
{
    return value[0] == '/' ? NULL : text_copy("expected a path that starts with /");
}

static char *optional_directory_problem(const char *value)
{
    return *value ? directory_problem(value) : NULL;
}

/* WORDS are in lower case and without spaces, however they were typed. */
enum type { FLAG, NUMBER, WORDS, TEXT };

#define AT(member) offsetof(struct config, member)
static const struct key {
    const char *section, *name;
    size_t offset;
    enum type type;
    const char *preset;
    char *(*problem)(const char *value);
    int lowest, highest;
} keys[] = {
    {"launch", "everyone", AT(everyone), FLAG, .preset = "no"},
    {"launch", "partitions", AT(partitions), TEXT, "", .problem = names_problem},
    {"launch", "accounts", AT(accounts), TEXT, "", .problem = names_problem},
    {"launch", "quiet", AT(quiet), FLAG, .preset = "no"},
    {"launch", "off", AT(off), FLAG, .preset = "no"},
    {"launch", "remedies", AT(remedies), WORDS, "", .problem = remedies_problem},
    {"launch", "probe", AT(probe), FLAG, .preset = "no"},
    {"launch", "always_hostid", AT(always_hostid), FLAG, .preset = "no"},
    {"launch", "memory_kinds", AT(memory_kinds), WORDS, "mpi,system",
     .problem = memory_kinds_problem},
    {"hfi", "ranks_per_context", AT(ranks_per_context), NUMBER, "4", .lowest = 1, .highest = 8},
    {"hfi", "exclude_btl", AT(exclude_btl), WORDS, "ofi", .problem = names_problem},
    {"health", "drain", AT(drain), FLAG, .preset = "no"},
    {"health", "dry_run", AT(dry_run), FLAG, .preset = "no"},
    {"health", "drain_for", AT(drain_for), WORDS, "", .problem = warnings_problem},
    {"health", "drain_limit", AT(drain_limit), WORDS, DRAIN_LIMIT_PRESET, .problem = limit_problem},
    {"health", "resume_after", AT(resume_after), NUMBER, "0", .highest = 1000000},
    {"health", "resume_limit", AT(resume_limit), NUMBER, "2", .lowest = 1, .highest = 1000},
    {"health", "interval", AT(interval), NUMBER, "10", .lowest = 1, .highest = 3600},
    {"health", "ports", AT(ports), TEXT, "", .problem = names_problem},
    {"health", "interfaces", AT(interfaces), TEXT, "", .problem = names_problem},
    {"health", "ignore", AT(ignore), TEXT, "", .problem = names_problem},
    {"health", "rate", AT(rate), NUMBER, "0", .highest = 100000},
    {"health", "interface_rate", AT(interface_rate), NUMBER, "0", .highest = 100000},
    {"health", "pcie_speed", AT(pcie_speed), NUMBER, "0", .highest = 1024},
    {"health", "pcie_width", AT(pcie_width), NUMBER, "0", .highest = 32},
    {"history", "dir", AT(history_dir), TEXT, STATE_DIRECTORY "/history",
     .problem = optional_directory_problem},
    {"history", "group", AT(history_group), TEXT, .preset = ""},
    {"history", "days", AT(history_days), NUMBER, "90", .lowest = 1, .highest = 3650},
    {"history", "megabytes", AT(history_megabytes), NUMBER, "100", .lowest = 1, .highest = 100000},
    {"history", "syslog", AT(history_syslog), FLAG, .preset = "yes"},
    {"paths", "sysfs", AT(sysfs), TEXT, "/sys", .problem = directory_problem},
    {"paths", "slurm_bin", AT(slurm_bin), TEXT, SLURM_BIN_DIRECTORY, .problem = directory_problem},
};

static char *as_words(const char *value)
{
    AUTO_STRINGS struct strings list = strings_split(value, ", \t");
    char *words = strings_join(&list, ",");
    for (char *at = words; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    return words;
}

static char *assign(struct config *config, const struct key *key, const char *typed)
{
    void *place = (char *)config + key->offset;
    AUTO_FREE char *value = key->type == TEXT ? text_copy(typed) : as_words(typed);
    long long number = 0;
    if (key->type == FLAG) {
        *(bool *)place = list_has("yes,true,on,1", value);
        if (!*(bool *)place && !list_has("no,false,off,0", value))
            return text_format("expected yes or no, not '%s'", typed);
    } else if (key->type == NUMBER) {
        if (!text_to_number(value, key->lowest, key->highest, &number))
            return text_format("expected a whole number from %d to %d, not '%s'", key->lowest,
                               key->highest, typed);
        *(int *)place = (int)number;
    } else {
        text_replace(place, text_copy(value));
    }
    return key->problem ? key->problem(value) : NULL;
}

static char *unknown_key(const char *section, const char *name)
{
    char *message = *section ? text_format("unknown key '%s' in [%s]. Valid:", name, section)
                             : text_format("'%s' stands before any [section]. Valid:", name);
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (i == 0 || !text_equal(keys[i].section, keys[i - 1].section))
            text_append(&message, " [%s] %s", keys[i].section, keys[i].name);
        else
            text_append(&message, ", %s", keys[i].name);
    return message;
}

static char *unquoted(const char *value)
{
    size_t length = strlen(value);
    bool quoted = length >= 2 && strchr("\"'", value[0]) && value[length - 1] == value[0];
    return quoted ? text_format("%.*s", (int)length - 2, value + 1) : text_copy(value);
}

static char *take_entry(struct ini_entry entry, void *config)
{
    AUTO_FREE char *section = as_words(entry.section);
    AUTO_FREE char *value = unquoted(entry.value);
    for (const struct key *key = keys; key < keys + COUNT_OF(keys); key++) {
        if (!text_equal(section, key->section) || strcasecmp(entry.key, key->name) != 0)
            continue;
        bool is_list = key->type >= WORDS && !*key->preset && key->problem;
        const char *so_far = is_list ? *(char **)((char *)config + key->offset) : "";
        if (*so_far)
            text_replace(&value, text_format("%s,%s", so_far, value));
        AUTO_FREE char *problem = assign(config, key, value);
        return problem ? text_format("%s: %s", key->name, problem) : NULL;
    }
    return unknown_key(section, entry.key);
}

static void set_defaults(struct config *config)
{
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        free(assign(config, &keys[i], keys[i].preset));
}

void config_defaults(struct config *config)
{
    *config = (struct config){0};
    set_defaults(config);
}

char *config_load(struct config *config, const char *path)
{
    config_defaults(config);
    if (!path && access(CONFIG_FILE, F_OK) < 0 && errno == ENOENT)
        return NULL;
    AUTO_FREE char *problem =
        ini_file_read(path ? path : CONFIG_FILE, (struct ini_reader){take_entry, config, false});
    if (problem)
        set_defaults(config);
    return problem ? text_printable(problem) : NULL;
}

bool config_limits_everyone(const struct config *config)
{
    return *config->partitions || *config->accounts;
}

void config_clear(struct config *config)
{
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (keys[i].type >= WORDS)
            text_replace((char **)((char *)config + keys[i].offset), NULL);
}
