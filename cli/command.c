#include "cli/command.h"

#include "lib/program/command_line.h"
#include "lib/util/paths.h"

#include <getopt.h>
#include <grp.h>
#include <libgen.h>
#include <pwd.h>
#include <stdlib.h>
#include <unistd.h>

enum { OPTIONS_LIMIT = 16, FIRST_OPTION = 256 };

static const char *command_name = "";
static int usage_status = EXIT_USAGE;

static int value_of(const struct command_option *option)
{
    if (!option->argument)
        return no_argument;
    return text_starts(option->argument, "[=") ? optional_argument : required_argument;
}

static _Noreturn void show_help(struct command_syntax syntax)
{
    printf("usage: mpi-diag %s [OPTION...]%s%s\n%s\n\n", command_name, *syntax.operands ? " " : "",
           syntax.operands, syntax.description);
    for (const struct command_option *option = syntax.options; option->name; option++) {
        AUTO_FREE char *form =
            text_format("--%s%s%s", option->name, value_of(option) == required_argument ? " " : "",
                        option->argument ? option->argument : "");
        if (option->help)
            printf("  %-22s %s\n", form, option->help);
    }
    exit(0);
}

static void take_value(const struct command_option *option)
{
    if (option->value) {
        *option->value = optarg ? optarg : "";
        return;
    }
    AUTO_STRINGS struct strings list = strings_split(optarg, ", ");
    if (!list.count)
        command_fail("--%s: expected %s", option->name, option->argument);
    EACH_STRING (value, &list)
        strings_add_once(option->values, *value);
}

char **command_parse(char **argv, struct command_syntax syntax)
{
    struct option known[OPTIONS_LIMIT + 2] = {{"help", no_argument, NULL, 'h'}};
    for (int i = 0; i < OPTIONS_LIMIT && syntax.options[i].name; i++)
        known[i + 1] = (struct option){syntax.options[i].name, value_of(&syntax.options[i]), NULL,
                                       FIRST_OPTION + i};
    int count = 0;
    while (argv[count])
        count++;
    command_name = argv[0];
    usage_status = syntax.usage_status;
    opterr = 0;
    for (int found = 0;
         (found = getopt_long(count, argv, syntax.most < 0 ? "+:h" : ":h", known, NULL)) != -1;) {
        if (found == 'h')
            show_help(syntax);
        if (found < FIRST_OPTION)
            command_fail("%s '%s'; see mpi-diag %s --help",
                         found == ':' ? "a value must follow" : "unknown option", argv[optind - 1],
                         command_name);
        take_value(&syntax.options[found - FIRST_OPTION]);
    }
    if (count - optind < syntax.fewest)
        command_fail("expected %s; see mpi-diag %s --help", syntax.operands, command_name);
    if (syntax.most >= 0 && count - optind > syntax.most)
        command_fail("unexpected '%s'; see mpi-diag %s --help", argv[optind + syntax.most],
                     command_name);
    return argv + optind;
}

static char *printable_line(const char *format, va_list arguments)
{
    AUTO_FREE char *text = text_vformat(format, arguments);
    return text_printable(text);
}

static void complain(const char *format, va_list arguments)
{
    AUTO_FREE char *line = printable_line(format, arguments);
    fprintf(stderr, "mpi-diag%s%s: %s\n", *command_name ? " " : "", command_name, line);
}

void command_warn(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    complain(format, arguments);
    va_end(arguments);
}

void command_become(const char *user)
{
    const struct passwd *entry = getpwnam(user);
    if (!entry && text_to_count(user, -1) >= 0)
        entry = getpwuid((uid_t)text_to_count(user, -1));
    if (!entry)
        command_fail("there is no user '%s' on this host", user);
    if (entry->pw_uid == getuid())
        return;
    uid_t uid = entry->pw_uid;
    gid_t gid = entry->pw_gid;
    AUTO_FREE char *name = text_copy(entry->pw_name);
    setenv("HOME", entry->pw_dir, 1);
    unsetenv("XDG_STATE_HOME");
    if (initgroups(name, gid) < 0 || setgid(gid) < 0 || setuid(uid) < 0)
        command_fail("cannot act as %s: %m", user);
}

void command_fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    complain(format, arguments);
    va_end(arguments);
    fflush(NULL);
    _Exit(usage_status);
}

void say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *line = printable_line(format, arguments);
    va_end(arguments);
    puts(line);
}

int command_number(const char *option, const char *text, int lowest, int highest, int otherwise)
{
    long long number = otherwise;
    if (text && !text_to_number(text, lowest, highest, &number))
        command_fail("--%s: expected a whole number from %d to %d, not '%s'", option, lowest,
                     highest, text);
    return (int)number;
}

char *command_slurm_bin(void)
{
    AUTO_TEXT_MAP struct text_map environment = environment_from(environ);
    AUTO_FREE char *scancel = command_on_path("scancel", &environment);
    return text_starts(scancel, "/") ? text_copy(dirname(scancel)) : NULL;
}

bool command_load_config(struct config *config, const char *path)
{
    AUTO_FREE char *problem = config_load(config, path);
    /* A user's own installation was built with no knowledge of Slurm. */
    char *found = *SLURM_RELEASE || path ? NULL : command_slurm_bin();
    if (found)
        text_replace(&config->slurm_bin, found);
    if (problem)
        fprintf(stderr, "mpi-diag: %s; the defaults apply\n", problem);
    return !problem;
}
