# shellcheck shell=bash
# Completion for mpi-diag. Commands and options are read from its own help.
_mpi_diag() {
    local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]} choices=
    if ((COMP_CWORD == 1)); then
        choices="--help --version $("$1" --help | awk '/^  [a-z]/ { print $1 }')"
    elif [[ $word == -* ]]; then
        choices="--help $("$1" "${COMP_WORDS[1]}" --help 2>/dev/null | awk '/^  --/ { sub(/\[.*/, ""); print $1 }')"
    elif [[ $before == --job || $before == stacks ]]; then
        choices=$(squeue --me --noheader --format=%A 2>/dev/null)
    fi
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}
complete -o default -F _mpi_diag mpi-diag
