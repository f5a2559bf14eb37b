"""The soak test, on the test cluster's login host. tests/soak starts this."""
import collections
import concurrent.futures
import json
import random
import subprocess
import sys
import threading
import time
from pathlib import Path

NODES = Path("/run/cluster/nodes")
TROUBLED, STEADY = ["n1", "n2"], "n3"
HFI = "--export=ALL,LD_PRELOAD=/run/cluster/programs/hfi-sim.so,PSM2_RCVTHREAD=0"
# The simulated adapter carries no traffic, so its steps keep to one node.
DEVICES = "PSM2_DEVICES=self,shm,hfi"
STEPS = [
    (20, ["--mpi-diag", "-N3", "true"]),
    (15, ["--mpi-diag=hostid", "-N2", "hostid"]),
    (15, ["--mpi-diag", "--mpi=pmix", "-N3", "pmix-lookup"]),
    (10, ["--mpi-diag=check", "-n4", "sh", "-c", "true"]),
    (10, ["--mpi-diag=hang=1", "-N2", "sleep", "0.3"]),
    (10, ["--mpi-diag", "--mpi=pmi2", "-N1", "-n2", "hello.mpich"]),
    (3, ["--mpi-diag", "--mpi=pmix", "-N2", "hello.openmpi"]),
    (4, ["--mpi-diag", "--mpi=pmix", HFI, "-N1", "-n2", "env", DEVICES, "hello.openmpi"]),
    (5, ["--mpi-diag", "--mpi=pmix", "-N2", "hello.mpich"]),
    (10, ["-N1", "true"]),
]


def output_of(*command: str) -> str:
    return subprocess.run(command, check=True, text=True, stdout=subprocess.PIPE).stdout


def run_step(number: int) -> str:
    """Returns how it ended, or else what went wrong."""
    chance = random.Random(number)
    arguments = chance.choices([step for _, step in STEPS], [weight for weight, _ in STEPS])[0]
    doomed = "--mpi=pmix" in arguments and "hello.mpich" in arguments
    command = ["as-user", chance.choice(["alice", "bob"]), "srun", "-J", str(number), *arguments]
    with subprocess.Popen(
        command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    ) as srun:
        cancelled = chance.random() < 0.15
        if cancelled:
            time.sleep(chance.random() ** 2 * 0.6)
            output_of("scancel", "--quiet", "--name", str(number))
        try:
            output = srun.communicate(timeout=120)[0]
        except subprocess.TimeoutExpired:
            srun.kill()
            return f"step {number} hung (cancelled: {cancelled}): {arguments}"
    if srun.returncode == (78 if doomed else 0):
        return "refused, rightly" if doomed else "completed"
    return "cancelled" if cancelled else f"step {number} failed: {arguments}: {output!r}"


def trouble_daemons(done: threading.Event) -> int:
    chance, count = random.Random(0), 0
    while not done.wait(chance.random() * 2):
        node, harm = chance.choice(TROUBLED), chance.choice(["kill", "stop", "pause"])
        output_of("daemon", harm, node)
        time.sleep(chance.random())
        output_of("daemon", "resume" if harm == "pause" else "start", node)
        count += 1
    return count


def resident_kilobytes() -> int:
    pid = output_of("daemon", "pid", STEADY).strip()
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * 4


def step_processes() -> list[str]:
    """Each with its stacks."""
    found = []
    for line in output_of("ps", "-e", "-o", "pid=,user=,comm=").splitlines():
        pid, user, name = line.split(maxsplit=2)
        if user != "root" or "slurmstepd" in name:
            stacks = subprocess.run(["eu-stack", "-p", pid], text=True, capture_output=True).stdout
            found.append(f"{user}'s {name}: {' '.join(stacks.split())}")
    return found


def is_stuck_in_pmix(process: str) -> bool:
    """PMIx 4.2 frees a task's record twice if it dies while connecting, with or without the plugin.

    slurmstepd then hangs at its end.
    """
    return "pthread_mutex_lock" in process and "pmix_rte_finalize" in process


def remains() -> dict[str, object]:
    """All that a step could leave behind."""
    found: dict[str, object] = {"drained": output_of("sinfo", "-h", "-R")}
    found["processes"] = [process for process in step_processes() if not is_stuck_in_pmix(process)]
    for node in [*TROUBLED, STEADY]:
        pid = output_of("daemon", "pid", node).strip()
        status = json.loads(output_of("on", node, "mpi-diag", "status", "--json"))
        found[f"{node} shares"] = status["units"][0]["reserved"]
        found[f"{node} mounts"] = output_of("on", node, "cat", "/proc/mounts")
        found[f"{node} files"] = sorted(output_of("on", node, "ls", "-A", "/run/mpi-diag").split())
        # A sample under way holds one more.
        counts = [len(list(Path(f"/proc/{pid}/fd").iterdir())) for _ in range(100)]
        found[f"{node} descriptors"] = min(counts)
    return found


def settle(expected: dict[str, object]) -> dict[str, object]:
    """A share whose epilog found no daemon is reclaimed when the daemon next asks Slurm."""
    deadline = time.monotonic() + 150
    while (found := remains()) != expected and time.monotonic() < deadline:
        time.sleep(2)
    return {key: value for key, value in found.items() if value != expected[key]}


def main(steps: int) -> int:
    for node in [*TROUBLED, STEADY]:
        output_of("fake-hfi", node, "36")
        (NODES / node / "run/use-hooks").touch()
        output_of("daemon", "start", node)
    output_of("as-user", "alice", "srun", "--mpi-diag", "-N3", "true")
    time.sleep(2)
    before, sizes = remains(), []
    endings: collections.Counter[str] = collections.Counter()
    done = threading.Event()
    with concurrent.futures.ThreadPoolExecutor(7) as pool:
        trouble = pool.submit(trouble_daemons, done)
        for number, ending in enumerate(pool.map(run_step, range(steps)), 1):
            endings[ending] += 1
            if number % (steps // 4) == 0:
                sizes.append(resident_kilobytes())
                print(f"{number} steps; the untroubled daemon has {sizes[-1]} kB", flush=True)
        done.set()
    print(f"The other daemons were killed or stopped {trouble.result()} times.")
    for ending, count in endings.most_common():
        print(f"{count:6} {ending}")
    left = settle(before)
    print(f"Left behind: {left or 'nothing'}")
    if stuck := sum(map(is_stuck_in_pmix, step_processes())):
        print(f"PMIx locked {stuck} slurmstepd while it shut down")
    failed = any(ending.startswith("step ") for ending in endings)
    failed |= stuck > 2 + steps // 1000
    return int(failed or bool(left) or sizes[-1] > sizes[0] + 512)


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1])))
