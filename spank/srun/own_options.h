/* srun's own options. SPANK shows a plugin none but its own, so the command line is searched. */
#pragma once

#include <stdbool.h>

/* Slurm accepts any unambiguous prefix of an option. A program's option of the same name matches
 * too. */
bool srun_was_given(const char *option, const char *shortest);
bool srun_was_given_letter(char letter);
/* The option or variable that can alter the program on the node, or NULL. */
char *srun_option_changing_program(void);
/* Whether srun returns at once and leaves the launch to Slurm, so that no node can report to it. */
bool srun_is_detached(void);
/* Has srun end its step, as it would for the user. */
void srun_end_step(void);
