/* The program, its loader, a library or a version of a library's symbols is not on this node. */
#include "lib/checks/check.h"

#include "lib/util/child.h"
#include "lib/util/deadline.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LOADER_LIMIT_MS = 1000 };

static const char LOAD_THE_MODULE[] = "Load the module that provides it before srun, or add its "
                                      "folder to LD_LIBRARY_PATH";

static const char *name_of(const struct situation *here, const struct library *library)
{
    return library == here->program->linkage.items ? here->program->line.name
                                                   : path_base(library->name);
}

static void check_libraries(const struct situation *here, struct findings *faults)
{
    const struct linkage *linkage = &here->program->linkage;
    AUTO_STRINGS struct strings names = {0};
    EACH_IN (library, linkage)
        if (!library->file)
            strings_add(&names, library->name);
    if (!names.count)
        return;
    AUTO_FREE char *list = strings_join(&names, ", ");
    struct finding *finding =
        finding_add(faults, here->id, SEVERITY_ERROR, "%s needs %s, which cannot be found",
                    here->program->line.name, list);
    finding_remedy(finding, LOAD_THE_MODULE);
    EACH_IN (library, linkage)
        if (!library->file)
            finding_evidence(finding, "%s is needed by %s", library->name,
                             name_of(here, &linkage->items[library->needed_by]));
}

static bool check_versions(const struct situation *here, const struct library *library,
                           struct findings *faults)
{
    EACH_IN (need, &library->file->version_needs) {
        const struct elf_file *provider = linkage_find(&here->program->linkage, need->library);
        /* The loader lets a library pass that has no versions at all. */
        if (!provider || !text_equal(provider->soname, need->library) ||
            !provider->versions.count || strings_contain(&provider->versions, need->version))
            continue;
        finding_remedy(finding_add(faults, here->id, SEVERITY_ERROR,
                                   "%s needs version %s of %s, and %s is older",
                                   name_of(here, library), need->version, need->library,
                                   provider->path),
                       "Load the modules that it was built with, or rebuild it on these nodes");
        return false;
    }
    return true;
}

static void report_missing_program(const struct situation *here, const char *name,
                                   struct findings *faults)
{
    CLEANUP(policy_clear) struct policy as_words = {0};
    AUTO_FREE char *are_not_words = policy_parse(&as_words, name);
    struct finding *finding =
        finding_add(faults, here->id, SEVERITY_ERROR, "the program %s cannot be found", name);
    if (are_not_words)
        finding_remedy(finding,
                       "Check its name, and that it lies on a file system that these nodes share");
    else
        finding_remedy(finding, "Keywords follow an equals sign: --mpi-diag=%s", name);
}

/* Its search has more rules than ours, so it decides. Listing runs none of the program.
 */
static bool loader_agrees(const struct situation *here, const char *loader)
{
    static const char *const settings[] = {"LD_LIBRARY_PATH", "LD_PRELOAD", "LD_HWCAP_MASK",
                                           "GLIBC_TUNABLES"};
    AUTO_STRINGS struct strings environment = {0};
    strings_add(&environment, "LD_TRACE_LOADED_OBJECTS=1");
    for (size_t i = 0; i < COUNT_OF(settings); i++)
        if (variable(here, settings[i]))
            strings_take(&environment,
                         text_format("%s=%s", settings[i], variable(here, settings[i])));
    *APPEND(&environment) = NULL;
    AUTO_FREE char *program = realpath(here->program->line.path, NULL);
    AUTO_FREE char *output = NULL;
    child_run(&(struct child_work){.argv = (const char *[]){loader, program, NULL},
                                   .environment = (const char *const *)environment.items,
                                   .with_errors = true},
              deadline_in(LOADER_LIMIT_MS), &output);
    return strstr(output, "not found") || strstr(output, "cannot open shared object");
}

static void find_faults(const struct situation *here, struct findings *faults)
{
    const struct program *program = here->program;
    if (!program->line.path) {
        report_missing_program(here, program->line.name, faults);
        return;
    }
    const char *loader = program->linkage.items->file->interpreter;
    check_libraries(here, faults);
    EACH_IN (library, &program->linkage)
        if (library->file && !check_versions(here, library, faults))
            break;
    /* A library, which only `inspect` is given, has none. */
    if (!loader)
        return;
    if (access(loader, F_OK) < 0)
        finding_remedy(finding_add(faults, here->id, SEVERITY_ERROR,
                                   "%s needs the loader %s, which cannot be found",
                                   program->line.name, loader),
                       "It was built for another system; rebuild it on these nodes");
    else if (faults->count && !loader_agrees(here, loader))
        findings_clear(faults);
}

void check_missing_library(struct situation *here)
{
    AUTO_FINDINGS struct findings faults = {0};
    if (here->program->unseen || here->facts->is_batch || here->facts->rank.is_known)
        return;
    find_faults(here, &faults);
    if (here->facts->may_set_variables)
        EACH_FINDING (fault, &faults) {
            fault->severity = SEVERITY_WARNING;
            text_append(&fault->summary, ", unless %s provides it", here->facts->may_set_variables);
        }
    findings_take(&here->plan->findings, &faults);
}
