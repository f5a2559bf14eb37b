/* Slurm's step numbers, some of which stand for names. */
#pragma once

#include "lib/util/text.h"

#define STEP_INTERACTIVE 0xfffffffaU
#define STEP_BATCH 0xfffffffbU
#define STEP_EXTERN 0xfffffffcU
/* No step that runs has this number, so it stands for the command of `mpi-diag run`. */
#define STEP_RUN 0xfffffffdU

static inline char *step_id_text(uint32_t step)
{
    static const char *const names[] = {"interactive", "batch", "extern", "run"};
    return step >= STEP_INTERACTIVE && step <= STEP_RUN ? text_copy(names[step - STEP_INTERACTIVE])
                                                        : text_format("%u", step);
}
