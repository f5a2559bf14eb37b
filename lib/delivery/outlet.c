#include "lib/delivery/outlet.h"

#include "lib/delivery/report_file.h"
#include "lib/delivery/step_report.h"
#include "lib/report/ids.h"
#include "lib/slurm/step_id.h"
#include "lib/verdict/deaths.h"

#include <string.h>
#include <unistd.h>

static void print_lines(char *text)
{
    for (char *line = NULL; (line = strsep(&text, "\n")) && *line;)
        slurm_spank_log("%s", line);
}

static bool tell_srun(const struct step *step, json_object *message)
{
    struct srun_link link = {step->srun_address, step->launch.port, step->launch.secret,
                             step->node};
    AUTO_JSON json_object *reply = srun_call(&link, message, SRUN_WAIT_MS);
    put_text(message, "node", step->node);
    return reply != NULL;
}

void tell_ending(const struct step *step, json_object *message, bool is_last)
{
    if (tell_srun(step, message) || !is_last)
        return;
    CLEANUP(deaths_clear) struct deaths deaths = {0};
    AUTO_FINDINGS struct findings findings = {0};
    deaths_note(&deaths, message);
    deaths_judge(&deaths, &findings);
    AUTO_FREE char *text = findings_render(&findings, (struct render_style){0});
    print_lines(text);
}

bool tell_user(const struct step *step, json_object *message)
{
    if (tell_srun(step, message))
        return true;

    CLEANUP(step_report_clear)
    struct step_report report = {.policy = &step->policy, .job = step->job, .step = step->id};
    step_report_add(&report, message);
    step_report_compare(&report);
    AUTO_FREE char *text = step_report_show(&report, 0);
    print_lines(text);
    /* Only a task has given up root for good. */
    if (step->id == STEP_BATCH && step->launch.report_file && getuid() == step->uid &&
        report.reporters.count) {
        AUTO_JSON json_object *content = step_report_json(&report);
        AUTO_FREE char *problem = report_file_write(step->launch.report_file, content);
        print_lines(problem);
    }
    return false;
}

void tell_trouble(const struct step *step, const char *effect, const char *cause)
{
    AUTO_FINDINGS struct findings findings = {0};
    AUTO_JSON json_object *message = message_new("hang");
    finding_add(&findings, ID_REMEDY_FAILED, SEVERITY_WARNING, "%s: %s", effect, cause);
    findings_place(&findings, step->node);
    put_findings(message, &findings);
    tell_user(step, message);
}
