#include "probe/remote_shell.h"

#include "lib/messages/flat_layout.h"
#include "lib/util/paths.h"
#include "probe/system.h"

/* One that csh reads as sh does. It is followed by the folder, variables, and mpirun's daemon. */
#define LOADER                                                                                     \
    " sh -c 'test -r \"$0/probe/x86_64/" PROBE_NAME "\" && export LD_PRELOAD="                     \
    "\"${LD_PRELOAD:+$LD_PRELOAD:}$0/probe/\\$PLATFORM/" PROBE_NAME "\"; exec env \"$@\"' "
#define HIDDEN_VARIABLE "MPI_DIAG_PRELOADS"

/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
int __register_atfork(void (*before)(void), void (*in_parent)(void), void (*in_child)(void),
                      void *library) __attribute__((weak, visibility("default")));

static const char *const daemons[] = {"orted", "prted", "hydra_pmi_proxy", "hydra_bstrap_proxy"};
static const char *const their_options[] = {"ess_base_", "--control-port", "--upstream-host"};
static const char *const passed_on[] = {FOLDER_VARIABLE, BINDS_VARIABLE, PTRACE_VARIABLE,
                                        RECORD_VARIABLE};
static char *hidden_preloads;

static bool is_one_of(char letter, const char *letters)
{
    while (*letters && *letters != letter)
        letters++;
    return *letters == letter;
}

/* A user's --launch-agent may be any text for a shell, of which env would run only this much. */
static const char *if_plain(const char *command, const char *daemon)
{
    static const char *const shells_own[] = {"exec ", "eval ",   "command ", "builtin ",
                                             "time ", "source ", ". ",       "then ",
                                             "else ", "do ",     "{ ",       "! "};
    while (*command == ' ')
        command++;
    command = after(command, "exec ") ? after(command, "exec ") : command;
    for (size_t i = 0; i < COUNT_OF(shells_own); i++)
        if (after(command, shells_own[i]))
            return NULL;
    for (const char *at = command; at < daemon; at++)
        if (is_one_of(*at, "&|<>()`\\\n"))
            return NULL;
    return *command == '-' ? NULL : command;
}

/* Where the command that runs a daemon begins, in a line for a shell; or NULL. */
static const char *daemons_command_in(const char *line)
{
    const char *command = line;
    char quote = '\0';
    for (const char *at = line; *at; at++) {
        if (quote ? *at == quote : is_one_of(*at, "'\""))
            quote = (char)(quote ? '\0' : *at);
        if (!quote && (*at == ';' || (at > line && after(at - 1, "&&"))))
            command = at + 1;
        for (size_t i = 0; i < COUNT_OF(daemons); i++)
            if ((at == line || is_one_of(at[-1], "/ \";&")) && after(at, daemons[i]) &&
                is_one_of(*after(at, daemons[i]), " \""))
                return if_plain(command, at);
    }
    return NULL;
}

static bool has_daemons_option(char **words)
{
    for (; *words; words++)
        for (const char *at = *words; *at; at++)
            for (size_t i = 0; i < COUNT_OF(their_options); i++)
                if (after(at, their_options[i]))
                    return true;
    return false;
}

/* `mpi-diag run` has made sure that the folder's name needs no quotes. */
static char *with_loader(const char *line, const char *command)
{
    size_t size = length_of(line) + sizeof LOADER + length_of(variable_value(FOLDER_VARIABLE)) + 1;
    for (size_t i = 0; i < COUNT_OF(passed_on); i++)
        size += slot_of(environ, passed_on[i]) ? length_of(*slot_of(environ, passed_on[i])) + 1 : 0;
    char *longer = pages_take(size);
    if (!longer)
        return (char *)line;
    copy_text(longer, line);
    char *end =
        copy_text(copy_text(longer + (command - line), LOADER), variable_value(FOLDER_VARIABLE));
    for (size_t i = 0; i < COUNT_OF(passed_on); i++)
        if (slot_of(environ, passed_on[i]))
            end = copy_text(copy_text(end, " "), *slot_of(environ, passed_on[i]));
    copy_text(copy_text(end, " "), command);
    return longer;
}

static void load_probe_with_daemon(char **words)
{
    while (*words && !daemons_command_in(*words))
        words++;
    if (*words && has_daemons_option(words))
        *words = with_loader(*words, daemons_command_in(*words));
}

static void show_preloads(void)
{
    char **slot = slot_of(environ, HIDDEN_VARIABLE);
    if (slot)
        *slot = hidden_preloads;
}

/*
 * Hydra gives its ranks its own environment, and the loader would complain on a host without the
 * probe's file. So only its children have the variable, and pass it on where they can. The
 * launchers of other batch systems would not, and a library of the user's must still get through.
 */
static void hide_preloads_from_hydra(void)
{
    static const char *const other_launchers[] = {"PBS_JOBID", "LSB_JOBID", "PE_HOSTFILE",
                                                  "I_MPI_ROOT"};
    char **slot = slot_of(environ, "LD_PRELOAD");
    for (const char *at = slot ? *slot : ""; *at; at++)
        if (*at == ':' || *at == ' ')
            return;
    for (size_t i = 0; i < COUNT_OF(other_launchers); i++)
        if (variable_value(other_launchers[i]))
            return;
    if (!slot || !__register_atfork || __register_atfork(NULL, NULL, show_preloads, NULL))
        return;
    hidden_preloads = *slot;
    *slot = HIDDEN_VARIABLE "=1";
}

void remote_shell_prepare(int count, char **arguments)
{
    if (count > 2 && (process_name_is("ssh") || process_name_is("rsh")))
        load_probe_with_daemon(arguments + 2);
    else if (program_name_is("mpiexec.hydra"))
        hide_preloads_from_hydra();
}
