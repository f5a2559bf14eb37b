/*
 * With --export=ALL,NAME=VALUE, Slurm lets the caller's own NAME win. So the lists that
 * `mpi-diag run` has begun would displace what the user gives there.
 */
#pragma once

/* In srun and sbatch, adds the user's value to each list that has none but ours. */
void srun_exports_keep(char **arguments);
