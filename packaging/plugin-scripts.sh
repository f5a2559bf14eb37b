# shellcheck shell=sh
# The body of the plugin deb's preinst, postinst and postrm, which their first argument tells apart.
select=/usr/libexec/mpi-diag/select-plugin
included=/usr/share/mpi-diag/plugstack.conf

# Version 0.1 had these as files. While they are diverted, dpkg leaves them in place, so that jobs
# can give --mpi-diag between the unpacking and the links that replace them.
former="$included /usr/lib/@MULTIARCH@/slurm/spank_mpi_diag.so /usr/libexec/mpi-diag/step-helper"
divert() {
    for path in $former; do
        dpkg-divert --quiet --package mpi-diag-0.1 --no-rename --divert "$path.kept" "$1" "$path"
    done
}

case $DPKG_MAINTSCRIPT_NAME:$1 in
preinst:upgrade)
    if [ -f $included ] && [ ! -L $included ]; then divert --add; fi
    ;;
postrm:abort-upgrade)
    divert --remove
    ;;
postinst:configure | postinst:triggered | postrm:remove)
    if [ -x $select ]; then $select; fi
    if [ "$(dpkg-divert --listpackage $included)" = mpi-diag-0.1 ]; then
        divert --remove
        for path in $former; do [ -L "$path" ] || rm -f "$path"; done
    fi
    ;;
esac
