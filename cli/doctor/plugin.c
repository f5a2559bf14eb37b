#include "cli/doctor/plugin.h"

#include "lib/program/linkage.h"
#include "lib/report/ids.h"
#include "lib/slurm/command.h"
#include "lib/util/files.h"
#include "lib/util/paths.h"

#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { INCLUDES_LIMIT = 8, SRUN_LIMIT_MS = 10000 };

static char *beside(const char *path, const char *name)
{
    AUTO_FREE char *copy = text_copy(path);
    return *name == '/' ? text_copy(name) : text_format("%s/%s", dirname(copy), name);
}

/* The lines that list a plugin, in that file and those that it includes. */
static void read_entries(struct strings *entries, const char *path, int depth)
{
    AUTO_FREE char *text = depth < INCLUDES_LIMIT ? file_read(path, SMALL_FILE_LIMIT) : NULL;
    AUTO_STRINGS struct strings lines = strings_split(text, "\n");
    EACH_STRING (line, &lines) {
        (*line)[strcspn(*line, "#")] = '\0';
        AUTO_STRINGS struct strings words = strings_split(*line, " \t");
        if (words.count < 2)
            continue;
        if (!text_equal(*words.items, "include")) {
            strings_add(entries, *line);
            continue;
        }
        AUTO_FREE char *pattern = beside(path, words.items[1]);
        AUTO_STRINGS struct strings included = files_matching("", pattern + 1);
        EACH_STRING (file, &included)
            read_entries(entries, *file, depth + 1);
    }
}

static char *plugstack_path(const struct examination *here)
{
    AUTO_STRINGS struct strings named = slurm_setting(here, "PlugStackConfig");
    AUTO_STRINGS struct strings controllers = slurm_setting(here, "SLURM_CONF");
    const char *conf = getenv("SLURM_CONF");
    if (!conf)
        conf = controllers.count && access(*controllers.items, F_OK) == 0
                   ? *controllers.items
                   : "/run/slurm/conf/slurm.conf";
    return beside(conf, named.count ? *named.items : "plugstack.conf");
}

static char *plugin_path(const struct examination *here, const char *listed)
{
    AUTO_STRINGS struct strings setting = slurm_setting(here, "PluginDir");
    AUTO_STRINGS struct strings folders = strings_split(setting.count ? *setting.items : NULL, ":");
    EACH_STRING (folder, &folders)
        if (*listed != '/' && files_exist(*folder, listed))
            return text_format("%s/%s", *folder, listed);
    return text_copy(listed);
}

static char *ask_srun(const struct examination *here, const char *option)
{
    return slurm_command_run(here->config.slurm_bin, (const char *[]){"srun", option, NULL},
                             SRUN_LIMIT_MS);
}

static void examine_file(struct examination *here, const char *path)
{
    const char *problem = NULL;
    struct elf_file *file = elf_file_open(path, &problem);
    uint32_t number = file ? elf_file_number_of(file, "plugin_version") : 0;
    AUTO_FREE char *built_for = text_format("%02u.%02u", number >> 16, number >> 8 & 0xff);
    AUTO_FREE char *version = ask_srun(here, "--version");
    AUTO_FREE char *help = ask_srun(here, "--help");
    const char *running = version ? strpbrk(version, "0123456789") : NULL;
    if (!file)
        finding_remedy(
            finding_add(&here->findings, ID_PLUGIN_NOT_LOADED, SEVERITY_ERROR,
                        "plugstack.conf lists %s, which is %s", path,
                        access(path, F_OK) < 0 ? "missing" : problem),
            "Install the plugin's package here, or correct the line to: optional " PLUGIN_FILE);
    else if (running && !text_starts(running, built_for))
        finding_remedy(finding_add(&here->findings, ID_VERSION_MISMATCH, SEVERITY_ERROR,
                                   "%s was built for Slurm %s, and this is %.5s", path, built_for,
                                   running),
                       "Install mpi-diag-slurm%.5s, or build it against this Slurm", running);
    else if (!help || !strstr(help, "--mpi-diag"))
        finding_remedy(finding_add(&here->findings, ID_PLUGIN_NOT_LOADED, SEVERITY_ERROR,
                                   "srun does not load %s", path),
                       "See why with: ldd %s; srun --help >/dev/null", path);
    else if (access(AGENT, X_OK) < 0)
        finding_remedy(finding_add(&here->findings, ID_PLUGIN_NOT_LOADED, SEVERITY_ERROR,
                                   "the plugin cannot run " AGENT),
                       "Install the package mpi-diag again");
    elf_file_close(file);
}

/* Notes all the plugins, and returns the words of the line that lists ours. */
static struct strings find_entry(struct examination *here, const char *plugstack)
{
    AUTO_STRINGS struct strings entries = {0};
    struct strings ours = {0};
    read_entries(&entries, plugstack, 0);
    EACH_STRING (entry, &entries) {
        AUTO_STRINGS struct strings words = strings_split(*entry, " \t");
        strings_take(&here->plugins, plugin_path(here, words.items[1]));
        if (!ours.count && text_equal(path_base(words.items[1]), path_base(PLUGIN_FILE)))
            ours = strings_split(*entry, " \t");
    }
    return ours;
}

void examine_plugin(struct examination *here)
{
    AUTO_FREE char *plugstack = plugstack_path(here);
    AUTO_STRINGS struct strings entry = find_entry(here, plugstack);
    if (!entry.count) {
        finding_remedy(finding_add(&here->findings, ID_PLUGIN_NOT_LOADED, SEVERITY_ERROR,
                                   "%s does not list the plugin", plugstack),
                       "Add this as its first line: include " PLUGSTACK_FILE);
        return;
    }
    EACH_STRING (word, &entry)
        if (text_starts(*word, "config="))
            text_replace(&here->plugin_config, text_copy(*word + strlen("config=")));
    if (text_equal(*entry.items, "required"))
        finding_remedy(
            finding_add(&here->findings, ID_PLUGIN_NOT_LOADED, SEVERITY_WARNING,
                        "the plugin is `required`, so Slurm will stop working when it is upgraded"),
            "Change that word to: optional");
    AUTO_FREE char *path = plugin_path(here, entry.items[1]);
    examine_file(here, path);
}

static bool finds_library(const struct elf_file *plugin, const char *name)
{
    AUTO_FREE char *folders = text_copy(plugin->runpath ? plugin->runpath : plugin->rpath);
    /* Slurm may have been told the library's folder when it was built. */
    for (const char *text = NULL; (text = elf_file_constant(plugin, "/lib", text));)
        if (*text == '/')
            text_append(&folders, "%s%s", folders ? ":" : "", text);
    AUTO_TEXT_MAP struct text_map environment = {0};
    text_map_set(&environment, "LD_LIBRARY_PATH", folders);
    struct elf_file *library = linkage_search(name, NULL, &environment);
    bool found = library != NULL;
    elf_file_close(library);
    return found;
}

/* Slurm lists its plugin even when the library that the plugin will open is missing. */
void examine_pmix(struct examination *here)
{
    const char *problem = NULL;
    AUTO_FREE char *types = ask_srun(here, "--mpi=list");
    AUTO_FREE char *path = plugin_path(here, "mpi_pmix.so");
    struct elf_file *plugin = elf_file_open(path, &problem);
    const char *library = plugin ? elf_file_constant(plugin, "libpmix.so", NULL) : NULL;
    if (!plugin || !types || !strstr(types, "pmix"))
        finding_remedy(
            finding_add(&here->findings, ID_PMIX_UNAVAILABLE, SEVERITY_WARNING,
                        "this Slurm has no PMIx plugin, which Open MPI needs under srun"),
            "Build Slurm with --with-pmix; then check: srun --mpi=list");
    else if (library && !finds_library(plugin, path_base(library)))
        finding_remedy(finding_add(&here->findings, ID_PMIX_UNAVAILABLE, SEVERITY_ERROR,
                                   "Slurm's PMIx plugin cannot load %s, so --mpi=pmix fails",
                                   library),
                       "Install it; on Debian, run: apt install libpmix-dev");
    elf_file_close(plugin);
}
