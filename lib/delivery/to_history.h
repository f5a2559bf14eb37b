/* Reports a step's findings to this host's daemon, by their ids. Nothing here waits. */
#pragma once

#include "lib/delivery/step_report.h"

/* From an agent, for its node's record of the step. */
void history_tell_launch(const struct step_report *step, const struct node_report *report);
void history_tell_findings(const struct step_report *step, const struct findings *findings);
/* Of a rank on this node that is no task of Slurm's. */
void history_tell_crash(const struct step_report *step, int rank, int signal_number);
/* From srun, if it found anything. A host without a daemon gets it in its log, if `may_log`. */
void history_tell_verdict(const struct step_report *step, const struct finding *verdict,
                          bool may_log);
