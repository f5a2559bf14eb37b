/* What users and administrators write: options, variables, configuration files and scripts. */
#include "cli/doctor/hook_script.h"
#include "cli/doctor/plugin.h"
#include "lib/delivery/report_file.h"
#include "lib/hfi/psm2.h"
#include "lib/policy/memory_kinds.h"
#include "lib/policy/policy.h"
#include "lib/program/mca.h"
#include "lib/slurm/nodes.h"
#include "lib/slurm/time_limit.h"
#include "lib/util/paths.h"
#include "prolog/job_cpus.h"
#include "spank/srun/cpu_binding.h"
#include "tests/fuzz/fuzz.h"

TARGET(words)
{
    const char *text = input->text;
    CLEANUP(policy_clear) struct policy policy = {0};
    AUTO_STRINGS struct strings names = {0};
    AUTO_RANGES struct ranges ranks = {0};
    free(policy_parse(&policy, text));
    free(memory_kinds_problem(text));
    free(report_file_problem(text));
    nodes_expand(&names, text);
    free(nodes_fold_briefly(&names));
    ranges_parse(&ranks, text);
    time_limit_parse(text);
    job_cpus_on_node("n[1-9]", text, "n5");
}

TARGET(cpu_binding)
{
    /* setenv would keep every value for good. */
    static char setting[8192];
    AUTO_FINDINGS struct findings findings = {0};
    snprintf(setting, sizeof setting, "SLURM_CPU_BIND=%s", input->text);
    REQUIRE(putenv(setting) == 0 && setenv("SLURMD_NODENAME", "n1", 0) == 0);
    cpu_binding_check(&findings);
    REQUIRE(findings.count <= 1);
}

TARGET(settings)
{
    CLEANUP(config_clear) struct config config;
    AUTO_STRINGS struct strings lines = strings_split(input->text, "\n");
    free(config_load(&config, input->path));
    AUTO_FREE char *list = mca_text_value(input->text, "osc", &(int){0});
    free(mca_list_allowing(list, "ucx"));
    free(mca_list_excluding(list, "ofi"));
    *APPEND(&lines) = NULL;
    AUTO_TEXT_MAP struct text_map environment = environment_from(lines.items);
    struct psm2_settings settings = psm2_settings_read(&environment);
    psm2_predict(&settings, 36, 19, 1, true);
}

/* A prolog, in which @ stands for the hooks' folder. */
TARGET(hook_script)
{
    AUTO_FREE char *script = text_copy("");
    for (const char *at = input->text; *at;) {
        size_t length = strcspn(at, "@");
        text_append(&script, "%.*s%s", (int)length, at, at[length] ? LIBEXEC_DIRECTORY : "");
        at += length + (at[length] != '\0');
    }
    REQUIRE(hook_call_in(script, "prolog") == CALL_NONE || strstr(script, LIBEXEC_DIRECTORY));
}

/* The input is plugstack.conf, and what scontrol and srun print. */
TARGET(plugstack)
{
    CLEANUP(examination_clear) struct examination here = {.slurm_config = text_copy(input->text)};
    config_defaults(&here.config);
    input_stands_for_files("plugstack.conf");
    examine_plugin(&here);
    examine_pmix(&here);
}
