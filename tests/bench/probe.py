"""What the probe costs. It runs as the one task of a step under --mpi-diag."""
import os
import subprocess
import time

from measuring import row, side_by_side

WITH = dict(os.environ)
WITHOUT = {name: value for name, value in WITH.items() if name != "LD_PRELOAD"}


def exec_seconds(environment: dict[str, str]) -> float:
    start = time.perf_counter()
    os.waitpid(os.posix_spawn("/bin/true", ["true"], environment), 0)
    return time.perf_counter() - start


def call_seconds(environment: dict[str, str], column: int) -> float:
    return float(subprocess.check_output("timed_calls.mpich", env=environment).split()[column])


def compare(work: str, plain: float, probed: float, most_ms: float) -> None:
    row(
        f"{work}, with the probe against without",
        f"{(probed - plain) * 1000:+.2f} ms ({probed * 1000:.2f} and {plain * 1000:.2f} ms)",
        f"at most {most_ms} ms more",
        (probed - plain) * 1000 <= most_ms,
    )


if __name__ == "__main__":
    assert "mpi-diag-probe" in WITH["LD_PRELOAD"]
    plain, probed = side_by_side(3000, lambda: exec_seconds(WITHOUT), lambda: exec_seconds(WITH))
    compare("An exec without MPI", plain, probed, 0.2)
    call_seconds(WITH, 0)
    plain, probed = side_by_side(
        150, lambda: call_seconds(WITHOUT, 0), lambda: call_seconds(WITH, 0)
    )
    compare("MPI_Init after the node's first", plain, probed, 2)
    plain, probed = side_by_side(
        50, lambda: call_seconds(WITHOUT, 1), lambda: call_seconds(WITH, 1)
    )
    row(
        "100,000 calls of MPI_Barrier, with the probe against without",
        f"{probed / plain:.3f} times ({probed * 1000:.2f} and {plain * 1000:.2f} ms)",
        "the same (within 2%)",
        probed <= 1.02 * plain,
    )
