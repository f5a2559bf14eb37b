/* Where srun's plugin prints. */
#pragma once

/* Early, as an mpirun above srun may be gone by the end. */
void srun_output_open(void);
void srun_output(const char *text);
