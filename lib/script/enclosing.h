/* The script that started this srun or `mpi-diag run`, and that gives the last verdict. */
#pragma once

#include "lib/delivery/step_report.h"
#include "lib/messages/run_orders.h"
#include "lib/messages/to_script.h"

/* The job whose batch script started this process, or 0. */
uint32_t enclosing_batch_job(void);
/* A run that answers takes the batch script's place. */
void enclosing_note_run(const struct run_orders *run);
bool enclosing_is_run(void);
bool enclosing_listens(void);
/* False if nobody has acted on it. */
bool enclosing_tell(const struct script_news *news);
/* For a verdict that has been printed. With nobody to tell, it is kept for `explain --job`. */
void enclosing_tell_verdict(const struct step_report *report, const struct finding *verdict,
                            const struct strings *outputs);
