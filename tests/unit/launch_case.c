#include "tests/unit/launch_case.h"

#include <stdio.h>
#include <sys/stat.h>

static struct strings tested_ids;

void launch_check_has_test(const char *id)
{
    strings_add(&tested_ids, id);
}

TEST(every_launch_check_has_a_table_test)
{
    AUTO_FREE char *list = launch_check_ids();
    AUTO_STRINGS struct strings ids = strings_split(list, ",");
    assert_true(ids.count > 0);
    EACH_STRING (id, &ids)
        if (!strings_contain(&tested_ids, *id))
            fail_msg("no LAUNCH_CHECK_TEST has the id %s", *id);
}

static const char *or_else(const char *text, const char *otherwise)
{
    return text ? text : otherwise;
}

static char *replaced(const char *text, const char *old, const char *new)
{
    char *result = text_copy("");
    for (const char *at = NULL; (at = strstr(text, old)); text = at + strlen(old))
        text_append(&result, "%.*s%s", (int)(at - text), text, new);
    text_append(&result, "%s", text);
    return result;
}

static const char *put_file(const char *root, const char *folder, const char *name,
                            const char *content)
{
    AUTO_FREE char *path = text_format("%s/%s%s", path_base(root), folder, name);
    const char *written = scratch_file(path, content);
    assert_int_equal(chmod(written, 0700), 0);
    return written;
}

static void put_program(const struct launch_case *row, const char *root)
{
    struct made_elf program = row->program;
    AUTO_FREE char *loader = replaced(or_else(program.loader, "~/loader"), "~", root);
    program.loader = loader;
    program.needs = or_else(program.needs, row->mpi.name);
    program.imports = or_else(program.imports, "MPI_Init");
    made_elf_write(&program, put_file(root, "bin/", "app", ""));
    put_file(root, "bin/", "script", "#!/bin/sh\n");
    put_file(root, "", "loader", "not found");
}

static void put_node(const struct launch_case *row, const char *root)
{
    put_program(row, root);
    const struct made_elf libraries[] = {row->mpi, row->libraries[0], row->libraries[1]};
    EACH_CASE (library, libraries)
        if (library->name)
            made_elf_write(library, put_file(root, "lib/", library->name, ""));
    AUTO_STRINGS struct strings components = strings_split(row->components, " ");
    EACH_STRING (component, &components) {
        AUTO_FREE char *name = text_format("mca_%s.so", *component);
        put_file(root, "lib/openmpi/", name, "");
    }
    AUTO_STRINGS struct strings files = strings_split(row->files, ";");
    EACH_STRING (file, &files) {
        char *content = *file;
        const char *name = strsep(&content, ":");
        put_file(root, "", name, or_else(content, ""));
    }
}

static struct step_facts facts_of(const struct launch_case *row, char *sysfs)
{
    struct step_facts facts = row->facts;
    facts.sysfs = sysfs;
    facts.nodes = facts.nodes ? facts.nodes : 2;
    facts.job_nodes = larger(facts.job_nodes, facts.nodes);
    /* `inspect` has no tasks. */
    if (!facts.local_tasks && row->scope != CHECKS_FOR_ANY_NODE)
        facts.local_tasks = 2;
    facts.tasks = facts.tasks ? facts.tasks : facts.nodes * facts.local_tasks;
    facts.mpi_type = facts.mpi_type ? facts.mpi_type : "pmix";
    return facts;
}

/* The count of contexts stays on, as other checks go by it; it is off on a node without an HFI. */
static struct policy policy_for(const char *id, const char *words)
{
    struct policy policy = {0};
    AUTO_FREE char *list = launch_check_ids();
    AUTO_STRINGS struct strings ids = strings_split(list, ",");
    assert_true(id_is_launch_check(id));
    assert_null(policy_parse(&policy, words));
    EACH_STRING (other, &ids)
        if (!text_equal(*other, id) && !text_equal(*other, ID_HFI_CONTEXTS))
            strings_add(&policy.skipped, *other);
    return policy;
}

/* The one place that runs the checks. */
static struct inspection inspect(const struct launch_case *row, const char *root,
                                 const struct policy *policy)
{
    AUTO_FREE char *pattern = text_format("%s PATH=~/bin LD_LIBRARY_PATH=~/lib HOME=~/home",
                                          or_else(row->environment, ""));
    AUTO_FREE char *settings = replaced(pattern, "~", root);
    AUTO_FREE char *sysfs = text_format("%s/sys", root);
    AUTO_PLAN struct plan plan = plan_create(policy, settings_of(settings));
    AUTO_STRINGS struct strings argv = strings_split(or_else(row->command, "app"), " ");
    struct step_facts facts = facts_of(row, sysfs);
    struct fake_machine machine = row->machine;
    machine.root = root;

    fake_machine_use(&machine);
    AUTO_PROGRAM struct program program =
        row->scope == CHECKS_WITHOUT_FILES
            ? program_unread(&argv, "its files are slow")
            : program_inspect(&argv, &plan.environment, facts.may_change);
    struct inspection result = inspection_run(&plan, &facts, &program, row->scope);
    fake_machine_use(NULL);
    return result;
}

static void tell_of_hfi(struct strings *told, const struct hfi_use *use)
{
    static const char *const routes[] = {
        [ROUTE_NONE] = "no route",       [ROUTE_LAUNCHER] = "launcher", [ROUTE_PSM2] = "psm2",
        [ROUTE_LIBFABRIC] = "libfabric", [ROUTE_UNKNOWN] = "unknown",   [ROUTE_OPX] = "opx",
        [ROUTE_OLD_OPX] = "old opx"};
    if (use->route != ROUTE_HIDDEN)
        strings_add(told, routes[use->route]);
    if (use->certain)
        strings_add(told, "certain");
    if (use->who)
        strings_add(told, use->who);
    if (use->btl_fix)
        strings_take(told, text_format("fix %s", use->btl_fix));
    if (use->btl_choice)
        strings_take(told, text_format("chosen by %s", use->btl_choice));
}

static char *told_by(const struct inspection *result, const char *root)
{
    AUTO_STRINGS struct strings told = {0};
    EACH_IN (build, &result->traits.builds)
        strings_take(&told, text_format("%s: %s", build->name, build->value));
    EACH_STRING (address, &result->traits.addresses)
        strings_add(&told, *address);
    if (result->needs_rank_keys)
        strings_add(&told, "rank keys");
    tell_of_hfi(&told, &result->hfi_use);
    AUTO_FREE char *text = strings_join(&told, ", ");
    return replaced(text, root, "~");
}

static char *changed_by(const struct inspection *result, const char *id)
{
    char *text = text_copy("");
    EACH_IN (change, &result->changes) {
        assert_string_equal(change->id, id);
        if (!text_equal(change->kind, CHANGE_WITHHELD))
            text_append(&text, "%s%s=%s", *text ? " " : "", change->name, change->value);
    }
    return text;
}

/* A line for each finding of the check's. */
static char *found_by(const struct inspection *result, const char *id, const char *root)
{
    AUTO_FREE char *text = text_copy("");
    EACH_FINDING (finding, &result->findings) {
        if (text_equal(finding->id, ID_NOT_INSPECTED))
            continue;
        AUTO_FREE char *evidence = strings_join(&finding->evidence, " | ");
        assert_string_equal(finding->id, id);
        text_append(&text, "%s%s: %s | %s | %s", *text ? "\n" : "",
                    severity_name(finding->severity), finding->summary, evidence,
                    or_else(finding->remedy, ""));
    }
    return replaced(text, root, "~");
}

static bool is_as_expected(const char *found, const char *expected)
{
    if (text_empty(expected))
        return !*found;
    size_t severity = strcspn(expected, " ") + 1;
    return strncmp(found, expected, severity) == 0 && strstr(found, expected + severity) &&
           !strchr(found, '\n');
}

static bool case_holds(const char *id, const struct launch_case *row, const char *root,
                       const char *words)
{
    CLEANUP(policy_clear) struct policy policy = policy_for(id, words);
    CLEANUP(inspection_clear) struct inspection result = inspect(row, root, &policy);
    AUTO_FREE char *found = found_by(&result, id, root);
    AUTO_FREE char *changed = changed_by(&result, id);
    AUTO_FREE char *told = told_by(&result, root);
    bool holds = !*found && !*changed;
    if (policy_fixes(&policy, id))
        holds = is_as_expected(found, row->finds) &&
                text_equal(changed, or_else(row->changes, "")) &&
                text_equal(told, or_else(row->tells, ""));
    else if (policy_checks(&policy, id) && text_starts(row->finds, "fixed"))
        holds = !*changed && is_as_expected(found, "warning: Run with --mpi-diag");
    else if (policy_checks(&policy, id))
        holds = !*changed && is_as_expected(found, or_else(row->under_check, row->finds));
    if (!holds)
        print_error("%s, under --mpi-diag=%s\n  finds: %s\n  changes: %s\n  tells: %s\n",
                    path_base(root), words, found, changed, told);
    return holds;
}

void assert_launch_cases(const char *id, const struct launch_case *cases, size_t count)
{
    AUTO_FREE char *skipping = text_format("no-%s", id);
    const char *const all_words[] = {"on", "check", skipping};
    size_t failures = 0;
    size_t quiet_cases = 0;
    for (const struct launch_case *row = cases; row < cases + count; row++) {
        AUTO_FREE char *root = text_format("%s/case-%td", scratch_folder(), row - cases + 1);
        put_node(row, root);
        EACH_CASE (words, all_words)
            failures += !case_holds(id, row, root, *words);
        quiet_cases += !row->finds && !row->changes && !row->tells;
    }
    assert_int_equal(failures, 0);
    /* A table needs both a fault and a near miss. */
    assert_in_range(quiet_cases, 1, count - 1);
}
