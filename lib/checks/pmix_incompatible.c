/* Both sides use PMIx, but share no security method or data store, or cannot meet. */
#include "lib/checks/check.h"

#include "lib/util/files.h"

#include <libgen.h>
#include <stdlib.h>
#include <unistd.h>

static bool allows_any(const char *list, const char *offered)
{
    AUTO_STRINGS struct strings names = strings_split(offered, ",");
    EACH_STRING (name, &names)
        if (mca_list_allows(list, *name))
            return true;
    return names.count == 0;
}

static void check_setting(struct situation *here, const char *setting, const char *offered)
{
    const char *list = variable(here, setting);
    if (!allows_any(list, offered))
        finding_remedy(warn(here,
                            "%s=%s allows none of what Slurm's PMIx server needs or offers (%s)",
                            setting, list, offered),
                       "Unset %s", setting);
}

static bool lacks_munge(const char *pmix_library)
{
    const char *problem = NULL;
    struct elf_file *file = elf_file_open(pmix_library, &problem);
    AUTO_FREE char *real = realpath(pmix_library, NULL);
    bool lacks = file && real && !strings_contain(&file->needed, "libmunge.so.2") &&
                 !files_exist(dirname(real), "pmix/*psec_munge.so");
    elf_file_close(file);
    return lacks;
}

void check_pmix_incompatible(struct situation *here)
{
    if (!text_starts(here->facts->mpi_type, "pmix") || !here->mpi->speaks_pmix)
        return;
    const char *security = variable(here, "PMIX_SECURITY_MODE");
    const char *directory = variable(here, "PMIX_SERVER_TMPDIR");
    check_setting(here, "PMIX_MCA_psec", security);
    check_setting(here, "PMIX_MCA_gds", "hash");
    if (text_equal(security, "munge") && here->mpi->pmix_library &&
        lacks_munge(here->mpi->pmix_library))
        finding_remedy(warn(here,
                            "Slurm's PMIx server accepts only munge, which %s was built without",
                            here->mpi->pmix_library),
                       "Build the MPI against the PMIx that Slurm uses");
    if (directory && access(directory, X_OK) < 0)
        finding_remedy(warn(here, "the tasks cannot enter the folder of Slurm's PMIx server"),
                       "An administrator must make SlurmdSpoolDir reachable for users");
}
