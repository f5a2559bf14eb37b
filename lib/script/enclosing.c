#include "lib/script/enclosing.h"

#include "lib/slurm/step_id.h"
#include "lib/util/process.h"
#include "lib/verdict/kept.h"
#include "lib/verdict/outputs.h"

#include <stdlib.h>
#include <unistd.h>

enum { WAIT_MS = 1000 };

static struct srun_link run_link;

/* srun sets these variables itself later, so they are read as it was given them. */
uint32_t enclosing_batch_job(void)
{
    AUTO_FREE char *kind = process_variable(getpid(), "ENVIRONMENT");
    AUTO_FREE char *job = process_variable(getpid(), "SLURM_JOB_ID");
    return text_equal(kind, "BATCH") ? (uint32_t)text_to_count(job, 0) : 0;
}

void enclosing_note_run(const struct run_orders *run)
{
    if (!run_link.secret)
        run_link = run_link_find(run);
}

bool enclosing_is_run(void)
{
    return run_link.port;
}

bool enclosing_listens(void)
{
    return enclosing_is_run() || (enclosing_batch_job() && script_listens(enclosing_batch_job()));
}

bool enclosing_tell(const struct script_news *news)
{
    if (enclosing_is_run())
        return srun_send(&run_link, script_news_write(news), WAIT_MS);
    return enclosing_batch_job() && script_tell(getuid(), enclosing_batch_job(), news, WAIT_MS);
}

void enclosing_tell_verdict(const struct step_report *report, const struct finding *verdict,
                            const struct strings *outputs)
{
    AUTO_FREE char *name = step_id_text(report->step);
    AUTO_FREE char *shown_in = error_stream_name();
    struct findings alone = {(struct finding *)verdict, 1};
    if (enclosing_tell(&(struct script_news){.verdict = alone,
                                             .step = name,
                                             .shown_in = shown_in,
                                             .outputs = *outputs,
                                             .has_mpi = report->mpi != NULL}) ||
        report->policy->quiet || !report->job)
        return;
    AUTO_FREE char *folder = kept_folder(getenv("XDG_STATE_HOME"), getenv("HOME"));
    AUTO_FREE char *array = kept_name(getenv("SLURM_ARRAY_JOB_ID"), getenv("SLURM_ARRAY_TASK_ID"));
    kept_write(folder,
               (struct kept_verdict){
                   .job = report->job, .name = array, .outputs = *outputs, .findings = alone});
}
