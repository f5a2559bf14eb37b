#include "lib/slurm/plugins.h"

#include "lib/util/text.h"

#include <fnmatch.h>
#include <string.h>

bool plugin_is_pyxis(const char *file)
{
    return strstr(file, "pyxis");
}

bool plugin_may_wrap_tasks(const char *file, bool makes_wrapping_call)
{
    static const char *const names[] = {"shifter",     "uenv",      "skybox",        "sarus",
                                        "singularity", "apptainer", "container-exec"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strstr(file, names[i]))
            return true;
    return makes_wrapping_call && !plugin_is_pyxis(file);
}

bool variable_asks_for_container(const char *entry)
{
    static const char *const patterns[] = {
        "SLURM_CONTAINER=?*",
        "SLURM_CONTAINER_ID=?*",
        "PYXIS_CONTAINER_IMAGE=?*",
        "PYXIS_CONTAINER_NAME=?*",
        "_SLURM_SPANK_OPTION_pyxis_container_[in][ma]*",
        "SLURM_SPANK__SLURM_SPANK_OPTION_pyxis_container_[in][ma]*"};
    for (size_t i = 0; i < COUNT_OF(patterns); i++)
        if (fnmatch(patterns[i], entry, 0) == 0)
            return true;
    return false;
}
