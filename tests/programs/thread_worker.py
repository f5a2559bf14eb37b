"""The main thread waits for a message, which a second one sends once a child process has ended."""
import subprocess
import threading

from mpi4py import MPI

world = MPI.COMM_WORLD


def work() -> None:
    subprocess.run(["sleep", "5"], check=True)
    world.send("a result", dest=1 - world.rank)


threading.Thread(target=work).start()
print(f"rank {world.rank} got {world.recv()}\n", end="")
