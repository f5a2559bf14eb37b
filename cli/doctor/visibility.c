#include "cli/doctor/visibility.h"

#include "lib/program/elf_file.h"
#include "lib/report/ids.h"
#include "lib/slurm/plugins.h"
#include "lib/util/files.h"
#include "lib/util/paths.h"

#include <string.h>
#include <unistd.h>

static struct finding *hides(struct examination *here, enum severity severity, const char *format,
                             const char *culprit)
{
    return finding_add(&here->findings, ID_NOT_INSPECTED, severity, format, culprit);
}

static bool replaces_preloads(const char *script)
{
    AUTO_STRINGS struct strings lines = strings_split(script, "\n");
    EACH_STRING (line, &lines)
        if (**line != '#' && (strstr(*line, "LD_PRELOAD=") || strstr(*line, "unset LD_PRELOAD")) &&
            !strstr(*line, "$LD_PRELOAD") && !strstr(*line, "${LD_PRELOAD"))
            return true;
    return false;
}

static void examine_task_prolog(struct examination *here)
{
    AUTO_STRINGS struct strings paths = slurm_setting(here, "TaskProlog");
    EACH_STRING (path, &paths) {
        AUTO_FREE char *script = file_read(*path, SMALL_FILE_LIMIT);
        if (replaces_preloads(script))
            finding_remedy(
                hides(here, SEVERITY_WARNING,
                      "the TaskProlog %s sets LD_PRELOAD anew, which takes the probe out "
                      "of every step, so no program is checked",
                      *path),
                "Have it add to the list: echo export LD_PRELOAD=LIBRARY:$LD_PRELOAD");
    }
}

static bool wraps_tasks(const char *path)
{
    const char *problem = NULL;
    struct elf_file *file = elf_file_open(path, &problem);
    bool wraps = plugin_may_wrap_tasks(path_base(path),
                                       file && elf_file_imports(file, PLUGIN_WRAPPING_CALL));
    elf_file_close(file);
    return wraps;
}

static void examine_other_plugins(struct examination *here)
{
    bool is_before_ours = true;
    EACH_STRING (path, &here->plugins) {
        is_before_ours &= !text_equal(path_base(*path), path_base(PLUGIN_FILE));
        if (plugin_is_pyxis(path_base(*path)) && is_before_ours)
            finding_remedy(hides(here, SEVERITY_WARNING,
                                 "plugstack.conf lists %s before mpi-diag, whose agent then cannot "
                                 "start in a step with a container",
                                 *path),
                           "Move mpi-diag's line to the top of that file");
        if (wraps_tasks(*path))
            hides(here, SEVERITY_WARNING,
                  "the plugin %s may run any task in a container or behind another command, so "
                  "programs are not checked, and get only the fixes that are safe for all",
                  *path);
    }
}

void examine_visibility(struct examination *here)
{
    if (here->config.off)
        finding_remedy(hides(here, SEVERITY_WARNING,
                             "the configuration turns mpi-diag off, so no step is checked%s", ""),
                       "To turn it on, remove off = yes under [launch]");
    else if (access(PROBE_FILE, R_OK) < 0)
        finding_remedy(hides(here, SEVERITY_WARNING,
                             "%s cannot be read, so programs behind scripts, Python and mpirun are "
                             "not checked",
                             PROBE_FILE),
                       "Install the package mpi-diag again. The probe is for x86-64 only");
    else if (here->config.everyone && !here->config.probe)
        finding_remedy(
            hides(here, SEVERITY_INFO,
                  "for users who did not ask, programs behind scripts, Python and mpirun "
                  "are not checked%s",
                  ""),
            "To check them, set probe = yes under [launch]");
    examine_task_prolog(here);
    examine_other_plugins(here);
}
