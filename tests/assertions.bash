# shellcheck shell=bash disable=SC2154
# Assertions about a command's output, for all bats tests.

has() {
    [[ $output == *"$1"* ]] || {
        echo "expected '$1' in: $output" >&2
        return 1
    }
}

lacks() {
    [[ $output != *"$1"* ]] || {
        echo "did not expect '$1' in: $output" >&2
        return 1
    }
}

# usage: has_lines COUNT PATTERN
has_lines() {
    [[ $(grep -cE -- "$2" <<<"$output") == "$1" ]] || {
        echo "expected $1 lines with '$2' in: $output" >&2
        return 1
    }
}

file_has_lines() {
    [[ -f $3 && $(grep -cE -- "$2" "$3") == "$1" ]]
}

# usage: holds JQ_CONDITION [FILE]    The condition is about the file, or else the last output.
holds() {
    local json=$output
    [[ -z ${2:-} ]] || json=$(<"$2")
    jq -e "$1" <<<"$json" >/dev/null || {
        echo "$1 does not hold for: $json" >&2
        return 1
    }
}

FIRST_CAUSE='[.findings[] | select(.severity != "info") | .id][0] // "none"'

# usage: first_cause [FILE...]    Prints the id that `explain` ranks first, or none.
first_cause() {
    mpi-diag explain --json "$@" | jq -r "$FIRST_CAUSE"
}

# usage: no_sanitizer_reports FOLDER    Prints and removes those that it finds.
no_sanitizer_reports() {
    local reports
    reports=$(find "$1" -type f -exec cat {} \; -delete)
    [[ -z $reports ]] || {
        echo "$reports" >&2
        return 1
    }
}
