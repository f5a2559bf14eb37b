"""Prints its rank and the world's size."""

from mpi4py import MPI

print(f"rank {MPI.COMM_WORLD.rank} of {MPI.COMM_WORLD.allreduce(1)}\n", end="", flush=True)
