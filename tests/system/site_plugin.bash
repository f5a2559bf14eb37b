# shellcheck shell=bash disable=SC2154
# For tests beside another SPANK plugin.

# usage: add_plugin STATEMENT [NAME]    A plugin after mpi-diag's, which does that in each task.
add_plugin() {
    cc -shared -fPIC -o "$WORK/${2:-site}.so" -xc - <<END
#include <slurm/spank.h>
SPANK_PLUGIN(${2:-site}, 1)
spank_err_t spank_prepend_task_argv(spank_t, int, const char *[]) __attribute__((weak));
int slurm_spank_task_init(spank_t spank, int count, char **arguments) { $1; return 0; }
END
    { cat /run/cluster/etc/plugstack.conf && echo "optional $WORK/${2:-site}.so"; } >"$WORK/plugstack.conf"
    alter n1 "mount --bind $WORK/plugstack.conf /run/cluster/etc/plugstack.conf" \
        "umount /run/cluster/etc/plugstack.conf"
}
