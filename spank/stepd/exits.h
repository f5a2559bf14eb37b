/* Root's account, to srun, of how a node's tasks ended. A step that succeeds sends none. */
#pragma once

#include "spank/stepd/step.h"

/* In the first task: notes where its memory is counted, while it can still be seen. */
void exits_prepare(struct step *step);
void exits_note(struct step *step, spank_t spank, bool is_last);
