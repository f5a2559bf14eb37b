/* mpi-diag inspect: which MPI a program uses, and what the launch checks can say of it here. */
#include "cli/command.h"
#include "lib/checks/inspection.h"
#include "lib/program/python.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { EXIT_DOOMED = 1 };

static char *launch_line(const struct program *program, const struct strings *argv)
{
    const char *type = program->mpi ? mpi_launch_type(program->mpi) : NULL;
    char *line = text_format("srun --mpi-diag%s%s", type ? " --mpi=" : "", type ? type : "");
    EACH_STRING (argument, argv) {
        AUTO_FREE char *word = text_for_shell(*argument);
        text_append(&line, " %s", word);
    }
    return line;
}

static void put_path(json_object *object, const char *key, const char *path)
{
    AUTO_FREE char *printable = path ? text_printable(path) : NULL;
    put_text(object, key, printable);
}

static void put_mpi(json_object *item, const struct mpi *mpi, const struct text_map *environment)
{
    static const char *const libraries[] = {"ucx", "ofi", "psm2"};
    AUTO_STRINGS struct strings protocols = {0};
    AUTO_STRINGS struct strings transports = {0};
    AUTO_STRINGS struct strings files = {0};
    put_text(item, "name", mpi->vendor);
    put_path(item, "version", mpi->version);
    put_flag(item, "tested", mpi->tested);
    put_path(item, "library", mpi->file->path);
    put_path(item, "pmix_library", mpi->pmix_library);
    put_path(item, "device", mpi->device);
    if (mpi->speaks_pmix)
        strings_add(&protocols, "pmix");
    if (mpi->speaks_pmi2)
        strings_add(&protocols, "pmi2");
    for (size_t i = 0; i < COUNT_OF(libraries); i++)
        if (mpi_uses(mpi, environment, libraries[i]))
            strings_add(&transports, libraries[i]);
    if (open_mpi_can_use(mpi, environment, "btl", "tcp"))
        strings_add(&transports, "tcp");
    AUTO_STRINGS struct strings candidates = mca_files(mpi->parameter_directory, environment);
    EACH_STRING (path, &candidates)
        if (mpi->family == FAMILY_OPEN_MPI && access(*path, R_OK) == 0)
            strings_take(&files, text_printable(*path));
    put_strings(item, "pmi", &protocols);
    put_strings(item, "transports", &transports);
    put_strings(item, "parameter_files", &files);
}

static void show_list(json_object *mpi, const char *label, const char *key)
{
    AUTO_STRINGS struct strings items = field_strings(mpi, key);
    AUTO_FREE char *text = strings_join(&items, ", ");
    if (items.count)
        say("%-12s%s", label, text);
}

static void show(json_object *report, const struct findings *findings)
{
    json_object *mpi = field(report, "mpi");
    say("%-12s%s", "program", field_text(report, "program"));
    if (mpi) {
        say("%-12s%s %s%s", "MPI", field_text(mpi, "name"), field_text(mpi, "version"),
            field_flag(mpi, "tested") ? "" : " (untested with mpi-diag)");
        if (field(mpi, "module"))
            say("%-12s%s", "through", field_text(mpi, "module"));
        say("%-12s%s", "library", field_text(mpi, "library"));
        show_list(mpi, "supports", "pmi");
        if (field(mpi, "pmix_library"))
            say("%-12s%s", "PMIx", field_text(mpi, "pmix_library"));
        show_list(mpi, "transports", "transports");
        show_list(mpi, "parameters", "parameter_files");
    } else if (field_flag(report, "inspected")) {
        say("%-12s%s", "MPI", "none is linked; it may still load one while it runs");
    }
    if (field(report, "launch"))
        say("%-12s%s", "launch", field_text(report, "launch"));
    findings_print(stdout, findings, (struct render_style){.info = true});
}

int command_inspect(char **argv)
{
    const char *json = NULL;
    const struct command_option options[] = {{"json", NULL, "report as JSON", &json}, {0}};
    char **operands = command_parse(
        argv, (struct command_syntax){
                  "PROGRAM [ARGUMENT...]",
                  "Says which MPI a program uses and how to launch it, without running it.\n"
                  "For Python, it runs only the interpreter, to find mpi4py.\n"
                  "Exits with 1 if it could not start, and with 2 if there is no such program.",
                  1, -1, options, EXIT_USAGE});
    AUTO_STRINGS struct strings words = {0};
    for (; *operands; operands++)
        strings_add(&words, *operands);
    AUTO_PLAN struct plan plan =
        plan_create(&(struct policy){.check_only = true}, environment_from(environ));
    AUTO_PROGRAM struct program program = program_inspect(&words, &plan.environment, NULL);
    if (!program.line.path && !program.unseen)
        command_fail("there is no program '%s'", program.line.name);
    python_add_mpi4py(&program, &plan.environment);
    /* As for a step of two nodes that is launched as advised. */
    CLEANUP(inspection_clear)
    struct inspection found = inspection_run(
        &plan, &(struct step_facts){.nodes = 2, .sysfs = "/sys"}, &program, CHECKS_FOR_ANY_NODE);
    findings_fold(&found.findings);

    bool doomed = found.findings.count && found.findings.items->severity == SEVERITY_ERROR;
    AUTO_JSON json_object *report = report_new(&found.findings);
    bool is_library = program.linkage.count && !program.linkage.items->opened &&
                      !program.linkage.items->file->interpreter;
    AUTO_FREE char *launch = doomed || is_library ? NULL : launch_line(&program, &words);
    put_path(report, "program", program.line.path ? program.line.path : program.line.name);
    put_flag(report, "inspected", !program.unseen);
    put_path(report, "launch", launch);
    if (program.mpi)
        put_mpi(put_object(report, "mpi"), program.mpi, &plan.environment);
    if (program.mpi && program.linkage.items->opened)
        put_path(field(report, "mpi"), "module", program.linkage.items->name);
    if (json)
        puts(object_pretty(report));
    else
        show(report, &found.findings);
    return doomed ? EXIT_DOOMED : 0;
}
