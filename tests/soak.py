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
SRUN = ["srun", "--mpi-diag"]
BATCH_OUTPUT = "/run/cluster/home/%u/%x.out"
SBATCH = ["sbatch", "--mpi-diag=hang=30", "--wait", "--quiet", "-o", BATCH_OUTPUT, "-N2", "--wrap"]
PYTHON = ["python3", "-c", "from mpi4py import MPI"]
REFUSED, CRASHED = 78, 139
ON_ALL_NODES = "completed on all three nodes"
# The weight, the exit status, and the command.
STEPS = [
    (20, 0, [*SRUN, "-N3", "true"]),
    (12, 0, ["srun", "--mpi-diag=hostid", "-N2", "hostid"]),
    (12, 0, [*SRUN, "--mpi=pmix", "-N3", "pmix-lookup"]),
    (8, 0, ["srun", "--mpi-diag=check", "-n4", "sh", "-c", "true"]),
    (8, 0, ["srun", "--mpi-diag=hang=1", "-N2", "sleep", "0.3"]),
    (6, 0, [*SRUN, "--mpi=pmi2", "-N1", "-n2", "hello.mpich"]),
    (6, 0, ["srun", "--mpi-diag=hang=30", "--mpi=pmi2", "-N2", "sh", "-c", "hello.mpich; true"]),
    (3, 0, [*SRUN, "--mpi=pmix", "-N2", "hello.openmpi"]),
    (2, 0, [*SRUN, "--mpi=pmix", "-N2", *PYTHON]),
    (4, 0, [*SRUN, "--mpi=pmix", HFI, "-N1", "-n2", "env", DEVICES, "hello.openmpi"]),
    (5, REFUSED, [*SRUN, "--mpi=pmix", "-N2", "hello.mpich"]),
    (3, CRASHED, [*SRUN, "--mpi=pmi2", "-n1", "failing.mpich", "pointer"]),
    (2, 0, [*SBATCH, "mpirun.mpich -n 2 -ppn 1 hello.mpich"]),
    (1, 0, [*SBATCH, "mpirun.openmpi --bind-to none -n 2 hello.openmpi"]),
    (1, 0, [*SBATCH, "mpi-diag run mpirun.mpich -n 2 -ppn 1 hello.mpich"]),
    (8, 0, ["srun", "-N1", "true"]),
]


def output_of(*command: str) -> str:
    return subprocess.run(command, check=True, text=True, stdout=subprocess.PIPE).stdout


def run_step(number: int) -> str:
    """Returns how it ended, or else what went wrong."""
    chance = random.Random(number)
    _, status, arguments = chance.choices(STEPS, [weight for weight, _, _ in STEPS])[0]
    user = chance.choice(["alice", "bob"])
    command = ["as-user", user, arguments[0], "-J", str(number), *arguments[1:]]
    with subprocess.Popen(
        command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    ) as srun:
        # Those on all nodes are counted in the history, so their outcome must be certain.
        cancelled = chance.random() < 0.15 and "-N3" not in arguments
        if cancelled:
            time.sleep(chance.random() ** 2 * 0.6)
            output_of("scancel", "--quiet", "--name", str(number))
        try:
            output = srun.communicate(timeout=120)[0]
        except subprocess.TimeoutExpired:
            srun.kill()
            return f"step {number} hung (cancelled: {cancelled}): {arguments}"
    if srun.returncode == status == 0:
        return ON_ALL_NODES if "-N3" in arguments else "completed"
    if srun.returncode == status and b"mpi-diag: error" in output:
        return "refused or crashed, and said so"
    if cancelled:
        return "cancelled"
    file = Path(BATCH_OUTPUT.replace("%u", user).replace("%x", str(number)))
    if file.exists():
        output += file.read_bytes()
    return f"step {number} failed: {arguments}: {output!r}"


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


def history_is_whole(completed: int) -> bool:
    """No line is torn, and the untroubled daemon has each step that ran on all nodes, once."""
    paths = Path("/run/cluster/history").iterdir()
    records = [json.loads(line) for path in paths for line in path.read_text().splitlines()]
    own = [record for record in records if record["node"] == STEADY and record["by"] == "root"]
    steps = {(record["job"], record["step"]) for record in own}
    # One is from before the soak.
    wide = sum(record["node_count"] == 3 and record["end"] == "ok" for record in own) - 1
    print(f"The history has {len(records)} records; {wide} of {completed} steps on all nodes")
    output_of("mpi-diag", "history", "/run/cluster/history")
    return len(steps) == len(own) and wide == completed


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
            # As a slurmd may have died, each further step could take as long.
            if " hung (" in ending:
                break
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
    # The daemon writes its latest records as it stops.
    output_of("daemon", "stop", STEADY)
    failed |= not history_is_whole(endings[ON_ALL_NODES])
    failed |= stuck > 2 + steps // 1000
    return int(failed or bool(left) or sizes[-1] > sizes[0] + 512)


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1])))
