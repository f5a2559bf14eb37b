#include "cli/doctor/examine.h"

#include "cli/doctor/hooks.h"
#include "cli/doctor/plugin.h"
#include "cli/doctor/visibility.h"
#include "cli/explain/library.h"
#include "lib/messages/daemon_link.h"
#include "lib/report/ids.h"
#include "lib/slurm/command.h"
#include "lib/util/deadline.h"
#include "lib/util/files.h"
#include "lib/util/paths.h"

#include <stdlib.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SCONTROL_LIMIT_MS = 10000, TRIAL_LIMIT_MS = 2000 };

static void examine_configuration(struct examination *here, const char *path)
{
    config_clear(&here->config);
    AUTO_FREE char *problem = config_load(&here->config, path);
    if (problem)
        finding_remedy(
            finding_add(&here->findings, ID_BAD_CONFIGURATION, SEVERITY_ERROR, "%s", problem),
            "Correct that line, then run: systemctl reload mpi-diagd");
}

static void examine_rules(struct examination *here)
{
    AUTO_RULES struct rules rules = {0};
    AUTO_STRINGS struct strings problems = library_load_rules(&rules);
    EACH_STRING (problem, &problems)
        finding_remedy(
            finding_add(&here->findings, ID_BAD_CONFIGURATION, SEVERITY_ERROR, "%s", *problem),
            "Correct it; until then, `explain` and the verdicts do without that file");
}

static void examine_daemon(struct examination *here)
{
    size_t before = here->findings.count;
    AUTO_JSON json_object *status =
        daemon_call(message_new("status"), &here->findings, "steps go on without it");
    const char *version = field_text(status, "version");
    if (!status)
        finding_remedy(&here->findings.items[before], "Run: systemctl enable --now mpi-diagd");
    else if (!text_equal(version, MPI_DIAG_VERSION))
        finding_remedy(finding_add(&here->findings, ID_VERSION_MISMATCH, SEVERITY_WARNING,
                                   "mpi-diagd is version %s, and mpi-diag is " MPI_DIAG_VERSION,
                                   version ? version : "unknown"),
                       "Run: systemctl restart mpi-diagd");
    else if (field_flag(status, "needs_reload") &&
             !findings_find(&here->findings, ID_BAD_CONFIGURATION))
        finding_remedy(finding_add(&here->findings, ID_BAD_CONFIGURATION, SEVERITY_WARNING,
                                   "mpi-diagd has not read the configuration since it was changed"),
                       "Run: systemctl reload mpi-diagd");
}

static int try_ptrace(void *unused)
{
    pid_t child = fork();
    if (child == 0)
        _exit(ptrace(PTRACE_TRACEME, 0, 0, 0) < 0);
    int status = 0;
    return child < 0 || waitpid(child, &status, 0) < 0 || status != 0;
}

static void examine_ptrace(struct examination *here)
{
    AUTO_FREE char *setting = file_value("/proc/sys/kernel/yama/ptrace_scope");
    AUTO_FREE char *output = NULL;
    int scope = text_to_count(setting, 0);
    if (scope > 0)
        finding_remedy(finding_add(&here->findings, ID_PTRACE_DENIED,
                                   scope > 1 ? SEVERITY_WARNING : SEVERITY_INFO,
                                   "kernel.yama.ptrace_scope is %d, so %s", scope,
                                   scope > 1 ? "`stacks` and hang= cannot read ranks"
                                             : "`stacks` is sure to read only steps with hang="),
                       "Run: sysctl kernel.yama.ptrace_scope=0");
    else if (child_run(&(struct child_work){.function = try_ptrace}, deadline_in(TRIAL_LIMIT_MS),
                       &output) != CHILD_SUCCEEDED)
        finding_remedy(finding_add(&here->findings, ID_PTRACE_DENIED, SEVERITY_WARNING,
                                   "ptrace is denied, so `stacks` and hang= cannot read ranks"),
                       "Allow it in slurmd's seccomp filter, or run: setsebool deny_ptrace off");
}

static bool is_compute_node(const struct examination *here)
{
    AUTO_FREE char *names =
        slurm_command_run(here->config.slurm_bin,
                          (const char *[]){"scontrol", "show", "aliases", NULL}, SCONTROL_LIMIT_MS);
    return getenv("SLURMD_NODENAME") || !names || *text_trim(names);
}

bool examine_node(struct findings *findings)
{
    CLEANUP(examination_clear) struct examination here = {0};
    examine_configuration(&here, NULL);
    here.slurm_config =
        slurm_command_run(here.config.slurm_bin,
                          (const char *[]){"scontrol", "show", "config", NULL}, SCONTROL_LIMIT_MS);
    bool runs_tasks = !here.slurm_config || is_compute_node(&here);
    if (here.slurm_config) {
        examine_plugin(&here);
        examine_pmix(&here);
        if (runs_tasks)
            examine_hooks(&here);
    } else {
        finding_remedy(
            finding_add(&here.findings, ID_SLURM_UNAVAILABLE, SEVERITY_ERROR,
                        "%s/scontrol is missing or gets no answer, so Slurm's set-up is unknown",
                        here.config.slurm_bin),
            "Try `scontrol ping`; if Slurm is elsewhere, set slurm_bin under [paths] "
            "in " CONFIG_FILE);
    }
    if (here.plugin_config)
        examine_configuration(&here, here.plugin_config);
    if (runs_tasks) {
        examine_daemon(&here);
        examine_ptrace(&here);
        examine_visibility(&here);
    }
    examine_rules(&here);
    findings_take(findings, &here.findings);
    return runs_tasks;
}
