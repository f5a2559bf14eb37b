# The shape of the source, as docs/architecture.md gives it.
load helpers

# What each folder may include besides itself. No line names a folder that stands below it.
RULES='
lib/util
lib/slurm     lib/util
lib/report    lib/util lib/slurm
lib/waits     lib/util
lib/program   lib/util lib/slurm
lib/logs      lib/util lib/slurm lib/report
lib/ping      lib/util lib/slurm lib/report
lib/history   lib/util lib/slurm lib/report
lib/policy    lib/util lib/slurm lib/report
lib/hfi       lib/util lib/report lib/policy
lib/health    lib/util lib/slurm lib/report lib/policy lib/hfi
lib/hostid    lib/util lib/report lib/policy
lib/stacks    lib/util lib/slurm lib/report lib/policy
lib/messages  lib/util lib/slurm lib/report lib/policy lib/hfi lib/stacks lib/history
lib/hangs     lib/util lib/waits lib/slurm lib/report lib/policy lib/stacks lib/messages
lib/verdict   lib/util lib/slurm lib/report lib/messages
lib/delivery  lib/util lib/slurm lib/report lib/policy lib/history lib/messages
lib/script    lib/util lib/slurm lib/report lib/messages lib/hangs lib/verdict lib/delivery
lib/checks    lib/util lib/report lib/policy lib/hfi lib/program lib/messages
probe         lib/util lib/waits lib/messages
spank/task    lib/util lib/messages spank
spank/stepd   lib/util lib/slurm lib/report lib/policy lib/health lib/hostid lib/history lib/messages lib/verdict lib/delivery spank
spank/srun    lib/util lib/waits lib/slurm lib/report lib/policy lib/stacks lib/messages lib/hangs lib/verdict lib/delivery lib/script spank
spank         lib/messages spank/srun spank/stepd spank/task
agent         lib/util lib/waits lib/slurm lib/report lib/policy lib/hfi lib/stacks lib/messages lib/hangs lib/verdict lib/delivery lib/program lib/checks lib/health lib/hostid lib/script
daemon        lib/util lib/slurm lib/report lib/policy lib/health lib/history lib/hfi lib/messages
prolog        lib/util lib/slurm lib/policy lib/health lib/messages
cli           lib/util lib/waits lib/slurm lib/report lib/program lib/logs lib/ping lib/policy lib/health lib/history lib/stacks lib/messages lib/hangs lib/verdict lib/checks lib/delivery lib/script
'

sources() {
    (cd "$SOURCE" && find agent cli daemon lib probe prolog spank -name '*.[ch]')
}

# Prints each pair of a file and a header of the project's that it includes.
includes() {
    sources | (cd "$SOURCE" && xargs grep -oP '^#include "\K[^"]+' | tr : ' ')
}

forbidden() {
    awk -v rules="$RULES" '
        function folder(path) { sub(/\/[^\/]*$/, "", path); sub(/^cli\/.*/, "cli", path); return path }
        BEGIN {
            for (row = split(rules, rows, "\n"); row; row--)
                for (word = split(rows[row], words, " "); word; word--) allowed[words[1], words[word]]
        }
        !((folder($1), folder($2)) in allowed)'
}

@test "each folder includes only those that it may" {
    run -0 forbidden < <(includes)
    [[ -z $output ]]
    run -0 forbidden <<<$'spank/task/a.c lib/report/b.h\ndaemon/a.c agent/b.h\nnew/a.c lib/util/b.h\ncli/x/a.c cli/b.h'
    has_lines 3 .
}

@test "no two modules include each other, however indirectly" {
    run -0 tsort < <(includes | sed -E 's/\.[ch]\b//g')
    has lib/util/base
}

@test "only the plugin knows SPANK, and only its entry points ask which process this is" {
    cd "$SOURCE"
    run -0 grep -rlE 'slurm/spank\.h' agent cli daemon lib probe prolog spank
    has_lines "${#lines[@]}" '^spank/'
    run -0 grep -rlE 'spank_context|spank_remote|\bgete?uid\b' spank
    [[ $output == spank/plugin.c ]]
}

@test "each file opens with a line on its job, or its header does" {
    local file
    for file in $(sources); do
        [[ $(head -c 2 "$SOURCE/$file") == '/*' || $(head -n 1 "$SOURCE/$file") == "#include \"${file%.c}.h\"" ]] ||
            { echo "$file" && false; }
    done
}

@test "a task calls nothing between fork and exec that could wait for another thread's lock" {
    cd "$SOURCE"
    cc -shared -fPIC -O2 -D_GNU_SOURCE -I. -I"$BUILD_DIR" -ffunction-sections -fvisibility=hidden \
        -Wl,--gc-sections,--undefined=task_start -o "$BATS_TEST_TMPDIR/task.so" \
        spank/task/*.c lib/messages/flat.c lib/util/{base,child,deadline,files,sockets,text}.c
    run -0 nm --dynamic --undefined-only --format=just-symbols "$BATS_TEST_TMPDIR/task.so"
    has spank_setenv
    has posix_spawn
    has_lines 0 'json|printf|locale|strerror|gettext|fopen|glob|getaddr|getpw|dlopen|syslog|environ|getenv|^(text|file|object|put)_'
}
