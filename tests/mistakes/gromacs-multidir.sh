#!/bin/bash
# One of the simulations' folders lacks its run input.
#SBATCH -N2
#SBATCH -n2

mkdir a b
cp water.tpr a
srun --mpi=pmix gmx_mpi mdrun -ntomp 1 -s water.tpr -multidir a b
