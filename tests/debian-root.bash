# shellcheck shell=bash
# For on-debian and in-vm: a Debian of their own, in a folder.

# usage: bootstrap SUITE FOLDER [PACKAGE...]    From the mirror that this machine uses.
# It is made anew when the packages change, as unstable's lists soon go out of date.
bootstrap() {
    [[ -e $2/bootstrapped && $(<"$2/bootstrapped") == "${*:3}" ]] && return
    local mirror
    "$(dirname "${BASH_SOURCE[0]}")/install-packages" debootstrap
    # shellcheck disable=SC2016
    mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | head -n 1)
    echo "Making a Debian $1 in $2"
    rm -rf --one-file-system "$2"
    mkdir -p "$2"
    unshare --mount debootstrap --variant=minbase "$1" "$2" ${mirror:+"$mirror"} >/dev/null
    echo force-unsafe-io >"$2/etc/dpkg/dpkg.cfg.d/no-sync"
    # debootstrap has just fetched and verified the package lists.
    within "$2" LISTS_ARE_FRESH=yes tests/install-packages "${@:3}"
    echo "${*:3}" >"$2/bootstrapped"
}

# usage: within FOLDER COMMAND...    Runs it with FOLDER as its root, in this checkout at /checkout.
# The root is pivoted, as the test cluster could not enter its namespaces from a chroot.
within() {
    cp /etc/hosts /etc/resolv.conf "$1/etc/"
    # shellcheck disable=SC2016
    unshare --mount --propagation private bash -ec '
        mount --bind "$1" "$1"
        mkdir -p "$1/checkout" "$1/outside"
        mount --bind -o ro "$0" "$1/checkout"
        for folder in dev proc sys; do mount --rbind /$folder "$1/$folder"; done
        cd "$1"
        PATH=/usr/sbin:/usr/bin
        pivot_root . outside
        hash -r
        umount --lazy /outside
        cd /checkout
        exec env -i PATH=$PATH HOME=/root LANG=C.UTF-8 ${http_proxy:+http_proxy=$http_proxy} "${@:2}"
    ' "$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")" "$@"
}
