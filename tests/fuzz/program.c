/* What the agent reads of the user's program and settings. */
#include "lib/checks/inspection.h"
#include "lib/program/loader_cache.h"
#include "tests/fuzz/fuzz.h"

/* The input is the program, and each of its libraries that has "mpi" in its name. */
TARGET(elf)
{
    const char *problem = NULL;
    input_stands_for_files("mpi");
    struct elf_file *file = elf_file_open("/absent/libmpi.so", &problem);
    REQUIRE(!file != !problem);
    if (!file)
        return;
    free(elf_file_identity(file));
    elf_file_number_of(file, "plugin_version");
    AUTO_PROGRAM struct program program = {.linkage = linkage_resolve(file, &(struct text_map){0})};
    program.mpis = mpis_identify(&program.linkage, &(struct text_map){0});
    program_calls_mpi(&program, "init");
    is_part_of_mpi(file);
    EACH_IN (mpi, &program.mpis) {
        REQUIRE(mpi->title && mpi->version);
        mpi_uses(mpi, &(struct text_map){0}, "ofi");
    }
}

TARGET(loader_cache)
{
    AUTO_STRINGS struct strings paths = loader_cache_search(input->bytes, input->size, "libc.so.6");
    EACH_STRING (path, &paths)
        REQUIRE(strlen(*path) < input->size);
}

/* A word on each line. Every file in /usr exists, so that each wrapper does. */
TARGET(command_line)
{
    AUTO_STRINGS struct strings argv = {0};
    AUTO_TEXT_MAP struct text_map environment = {0};
    AUTO_FREE char *words = text_copy(input->text);
    for (char *rest = words; rest;)
        strings_add(&argv, strsep(&rest, "\n"));
    input_stands_for_files("/usr/");
    CLEANUP(command_line_clear)
    struct command_line line = command_line_resolve(&argv, &environment);
    REQUIRE(line.name && line.assignments.count < argv.count);
}

/* The input is the environment, and each file of Open MPI's or PMIx's parameters. */
TARGET(checks)
{
    static struct elf_file file = {.path = "/absent/libmpi.so", .build_id = "0"};
    static char *components[] = {"pml_cm",  "pml_ucx",  "mtl_psm2",  "mtl_ofi", "btl_ofi",
                                 "btl_tcp", "osc_rdma", "osc_pt2pt", "osc_ucx"};
    struct mpi mpi = {.family = input->size % 2 ? FAMILY_OPEN_MPI : FAMILY_MPICH,
                      .title = "an MPI",
                      .file = &file,
                      .speaks_pmix = true,
                      .device = "ch4:ofi,ucx",
                      .parameter_directory = "/absent",
                      .components = {components, COUNT_OF(components)}};
    struct program program = {
        .line = {.name = "app", .path = file.path},
        .linkage = {&(struct library){.name = "app", .file = &file}, .count = 1},
        .mpi = &mpi};
    AUTO_FREE char *sysfs = mock_path("sys");
    struct step_facts facts = {.nodes = 2,
                               .tasks = 4,
                               .local_tasks = 2,
                               .mpi_type = "pmix",
                               .has_pmix_keys = true,
                               .sysfs = sysfs,
                               .exclude_btl = "ofi"};
    CLEANUP(policy_clear) struct policy policy = {0};
    /* These read no setting, and would ask the name service or run the loader. */
    REQUIRE(!policy_parse(&policy, "no-hostname-unresolved,no-missing-library"));
    AUTO_STRINGS struct strings lines = strings_split(input->text, "\n");
    *APPEND(&lines) = NULL;
    AUTO_PLAN struct plan plan = plan_create(&policy, environment_from(lines.items));
    input_stands_for_files("mca-params.conf");
    CLEANUP(inspection_clear)
    struct inspection result = inspection_run(&plan, &facts, &program, ALL_CHECKS);
    EACH_FINDING (finding, &result.findings)
        REQUIRE(id_is_launch_check(finding->id) && !strchr(finding->summary, '\033'));
}
