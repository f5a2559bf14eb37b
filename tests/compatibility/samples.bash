# shellcheck shell=bash disable=SC2154
# Compares what the product does now with the samples of what release f937325 did.

SAMPLES=$SOURCE/tests/compatibility/samples

# Under ./capture, the build is the release itself, and each sample is written before it is used.
capturing() {
    [[ -n ${CAPTURE:-} ]]
}

# usage: sample NAME COMMAND...    Makes that sample from the command's output, only when capturing.
sample() {
    ! capturing || "${@:2}" >"$SAMPLES/$1"
}

# usage: covers NAME [FILE]    The file, or else the last output, has all the JSON of that sample.
covers() {
    local json=${output:-} gaps
    [[ -z ${2:-} ]] || json=$(<"$2")
    sample "$1" sed "s|$BUILD_DIR|/build|g; s|$BATS_TEST_TMPDIR|/tmp|g" <<<"$json"
    [[ -s $SAMPLES/$1 ]] || { echo "there is no sample $1" >&2 && return 1; }
    gaps=$(jq -nr --slurpfile sample "$SAMPLES/$1" --slurpfile actual <(echo "$json") \
        -f "$SOURCE/tests/compatibility/covers.jq") || return
    [[ -z $gaps ]] || {
        printf '%s\n' "against $1:" "$gaps" "in: $json" >&2
        return 1
    }
}

# usage: options_in_help COMMAND...    Prints `COMMAND --OPTION [VALUE]` for each option.
options_in_help() {
    local command
    for command in "$@"; do
        mpi-diag "$command" --help | sed -nE "s/^  (--[a-z-]+( [A-Z]+)?) .*/$command \1/p"
    done
}

# usage: accepts_options SAMPLE
accepts_options() {
    local words
    [[ -s $SAMPLES/$1 ]]
    while read -ra words; do
        run -0 mpi-diag "${words[@]:0:2}" ${words[2]:+1} --help
        run ! mpi-diag "${words[0]}" --no-such-option --help
    done <"$SAMPLES/$1"
}
