#include "cli/doctor/hooks.h"

#include "cli/doctor/hook_script.h"
#include "lib/report/ids.h"
#include "lib/util/files.h"
#include "lib/util/paths.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define INTERVAL "HealthCheckInterval=300"

static const struct hook {
    const char *key, *name, *purpose;
    bool is_periodic;
} hooks[] = {
    {"Prolog", "prolog", "no job's contexts are held from its start", false},
    {"Epilog", "epilog", "a job's contexts are freed only some time after its end", false},
    {"HealthCheckProgram", "healthcheck", "an idle node is not drained for a fault", true},
};

struct use {
    enum call call;
    char *script; /* that has the call */
    bool unreadable;
};

static void use_clear(struct use *use)
{
    free(use->script);
}

static void look_for_use(struct use *use, const char *pattern, const struct hook *hook)
{
    AUTO_FREE char *name = text_format("mpi-diag/%s", hook->name);
    AUTO_STRINGS struct strings paths = files_matching("", pattern + (*pattern == '/'));
    if (strstr(pattern, name))
        use->call = CALL_GOOD;
    EACH_STRING (path, &paths) {
        AUTO_FREE char *real = realpath(*path, NULL);
        AUTO_FREE char *script = file_read(*path, SMALL_FILE_LIMIT);
        enum call call = text_ends(real, name) ? CALL_GOOD : hook_call_in(script, hook->name);
        if (call > use->call) {
            use->call = call;
            text_replace(&use->script, text_copy(*path));
        }
        use->unreadable |= access(*path, R_OK) < 0 && errno == EACCES;
    }
}

/* A name of mpi-diag's that the pattern matches, such as DIR/mpi-diag.sh for DIR/STAR.sh; or NULL.
 */
static char *name_matching(const char *pattern)
{
    const char *star = strchr(path_base(pattern), '*');
    AUTO_FREE char *name =
        star ? text_format("%.*smpi-diag%s", (int)(star - pattern), pattern, star + 1) : NULL;
    return name && !strpbrk(name, "*?[") ? text_copy(name) : NULL;
}

static bool is_shell_script(const char *path)
{
    AUTO_FREE char *script = file_read(path, SMALL_FILE_LIMIT);
    AUTO_FREE char *first =
        script ? text_format("%.*s ", (int)strcspn(script, "\n"), script) : NULL;
    return first && text_starts(first, "#!") && strstr(first, "sh ");
}

/* The site's own programs must go on running, and on deciding the status. */
static void advise_adding(struct finding *finding, const char *program, const char *own)
{
    AUTO_FREE char *link = name_matching(program);
    if (link)
        finding_remedy(finding, "Run: ln -s %s %s", own, link);
    else if (is_shell_script(program))
        finding_remedy(finding, "Add this as the second line of %s: %s || true", program, own);
    else
        finding_remedy(finding, "Have %s run %s before anything else, and ignore its status",
                       program, own);
}

static void report_misplaced(struct examination *here, const struct use *use,
                             const struct hook *hook, const char *own)
{
    struct finding *finding = finding_add(
        &here->findings, ID_HOOK_MISSING, SEVERITY_WARNING,
        use->call == CALL_UNREACHED
            ? "the %s %s exits before it calls mpi-diag's hook"
            : "the %s %s ends with mpi-diag's hook, whose success hides a failure before it",
        hook->key, use->script);
    finding_remedy(finding, "Remove that call, and add this as the second line: %s || true", own);
}

static bool has_interval(const struct examination *here)
{
    AUTO_STRINGS struct strings values = slurm_setting(here, "HealthCheckInterval");
    return !values.count || strtol(*values.items, NULL, 10) > 0;
}

static void examine_hook(struct examination *here, const struct hook *hook)
{
    AUTO_STRINGS struct strings programs = slurm_setting(here, hook->key);
    AUTO_FREE char *own = text_format(LIBEXEC_DIRECTORY "/%s", hook->name);
    enum severity severity = here->config.drain ? SEVERITY_WARNING : SEVERITY_INFO;
    CLEANUP(use_clear) struct use use = {0};
    EACH_STRING (program, &programs)
        look_for_use(&use, *program, hook);
    bool is_listed = use.call != CALL_NONE;
    if (is_listed && use.call != CALL_GOOD)
        report_misplaced(here, &use, hook, own);
    if (is_listed && access(own, X_OK) < 0)
        finding_remedy(
            finding_add(&here->findings, ID_HOOK_MISSING, SEVERITY_ERROR,
                        "%s in slurm.conf needs %s, which cannot be run", hook->key, own),
            "Install mpi-diag-node here, as Slurm drains a node whose prolog or epilog fails");
    if (is_listed && hook->is_periodic && !has_interval(here))
        finding_remedy(finding_add(&here->findings, ID_HOOK_MISSING, severity,
                                   "HealthCheckInterval is 0, so %s", hook->purpose),
                       "Add this line to slurm.conf: " INTERVAL);
    if (!is_listed && use.unreadable)
        finding_remedy(finding_add(&here->findings, ID_HOOK_MISSING, SEVERITY_INFO,
                                   "you may not read the %s, to see if it runs mpi-diag's hook",
                                   hook->key),
                       "Run mpi-diag doctor as root");
    if (is_listed || use.unreadable)
        return;
    struct finding *finding =
        finding_add(&here->findings, ID_HOOK_MISSING, severity, "no %s runs mpi-diag's hook, so %s",
                    hook->key, hook->purpose);
    if (programs.count)
        advise_adding(finding, *programs.items, own);
    else
        finding_remedy(finding, "Add this line to slurm.conf: %s=%s%s", hook->key, own,
                       hook->is_periodic && !has_interval(here) ? " " INTERVAL : "");
}

void examine_hooks(struct examination *here)
{
    for (size_t i = 0; i < COUNT_OF(hooks); i++)
        examine_hook(here, &hooks[i]);
}
