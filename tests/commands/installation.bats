# What `cmake --install` puts beside the programs.
load helpers

@test "bash completes commands and options, and the man pages render" {
    install_product
    # shellcheck disable=SC1091
    source "$PREFIX/share/bash-completion/completions/mpi-diag"
    COMP_WORDS=(mpi-diag exp) COMP_CWORD=1
    _mpi_diag mpi-diag
    [[ ${COMPREPLY[*]} == explain ]]
    COMP_WORDS=(mpi-diag stacks --d) COMP_CWORD=2
    _mpi_diag mpi-diag
    [[ ${COMPREPLY[*]} == --dot ]]
    run -0 groff -man -ww -z "$PREFIX"/share/man/man?/*
    [[ -z $output ]]
}
