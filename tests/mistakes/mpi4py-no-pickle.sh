#!/bin/bash
# The object that is broadcast cannot be pickled.
#SBATCH -N2
#SBATCH -n2

cat >share.py <<END
from mpi4py import MPI
world = MPI.COMM_WORLD
world.bcast((lambda x: x) if world.rank == 0 else None)
END
srun --mpi=pmix /usr/bin/python3 -m mpi4py share.py
