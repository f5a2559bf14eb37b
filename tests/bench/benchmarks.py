"""All the benchmarks, on the test cluster's login host. tests/bench/run starts this."""
import json
import os
import random
import re
import subprocess
import sys
import time
from pathlib import Path

from history import history
from measuring import (
    Command,
    cpu_seconds_of,
    output_of,
    peak_of,
    resident_of,
    row,
    seconds_of,
    side_by_side,
)
from width import width

BUILD = Path(os.environ["BUILD_DIR"])
MICRO = str(BUILD / "tests/micro-benchmarks")
LIBEXEC = "/run/cluster/prefix/libexec/mpi-diag"
ALICE = ["as-user", "alice"]
LOG_LINES = 2_966_351


def micro(name: str, number: int) -> float:
    return float(output_of(["on", "n1", MICRO, name, str(number)]))


def time_launches(rounds: int, arguments: Command) -> list[float]:
    """Inside one allocation, so that the scheduler's pauses are not measured."""
    granted = subprocess.run(
        [*ALICE, "salloc", "--no-shell", "-w", "n1,n2", "--exclusive"],
        text=True,
        capture_output=True,
    )
    job = re.findall(r"allocation (\d+)", granted.stderr)[-1]
    srun = ["srun", "--jobid", job, "--mpi=pmix", "--overcommit", "-N2"]
    medians = side_by_side(
        rounds,
        lambda: seconds_of([*ALICE, *srun, *arguments]),
        lambda: seconds_of([*ALICE, *srun, "--mpi-diag", *arguments]),
    )
    output_of(["scancel", job])
    return [1000 * seconds for seconds in medians]


def idle_agent() -> None:
    with subprocess.Popen([*ALICE, "srun", "--mpi-diag", "-w", "n1", "sleep", "3"]):
        time.sleep(2)
        agent = output_of(["pgrep", "-x", "agent"]).strip()
        rollup = Path(f"/proc/{agent}/smaps_rollup").read_text()
    resident, own = (
        int(re.findall(rf"^{key}: +(\d+)", rollup, re.M)[0]) / 1e3 for key in ("Rss", "Anonymous")
    )
    row(
        "The idle agent's memory",
        f"{resident:.1f} MB, of which {own:.1f} MB is not shared files",
        "under 5 MB",
        resident < 5,
    )


def run() -> None:
    for mpi, title in (("openmpi", "Open MPI"), ("mpich", "MPICH")):
        hello = [f"mpirun.{mpi}", "-n", "2", f"hello.{mpi}"]
        plain, checked = side_by_side(
            150,
            lambda: 1000 * seconds_of([*ALICE, *hello]),
            lambda: 1000 * seconds_of([*ALICE, "mpi-diag", "run", *hello]),
        )
        row(
            f"{title} hello on one host, under `mpi-diag run` against alone",
            f"{checked - plain:+.1f} ms ({checked:.1f} and {plain:.1f} ms)",
            "at most 15 ms more",
            checked - plain <= 15,
        )


def launch() -> None:
    plain, checked = time_launches(150, ["true"])
    row(
        "`srun --mpi=pmix -N2 true`, with against without",
        f"{checked / plain:.3f} times ({checked:.1f} and {plain:.1f} ms)",
        "at most 1.05",
        checked <= 1.05 * plain,
    )
    wide_plain, wide = time_launches(200, ["--ntasks-per-node=64", "true"])
    narrow_plain, narrow = time_launches(80, ["--ntasks-per-node=2", "true"])
    row(
        "The added time with 2 and with 64 ranks a node",
        f"{narrow - narrow_plain:.1f} and {wide - wide_plain:.1f} ms",
        "flat (within 5 ms)",
        wide - wide_plain < narrow - narrow_plain + 5,
    )
    hellos = {"": ["hello.openmpi"], ", behind a script": ["sh", "-c", "hello.openmpi; true"]}
    for how, command in hellos.items():
        plain, checked = time_launches(60, command)
        row(
            f"Open MPI hello on two nodes{how}, with against without",
            f"{checked / plain:.3f} times ({checked:.0f} and {plain:.0f} ms)",
            "at most 1.02",
            checked <= 1.02 * plain,
        )
    idle_agent()
    served, found = side_by_side(41, lambda: micro("topology", 1), lambda: micro("topology", 0))
    row(
        "Loading the served topology against discovering it",
        f"{found / served:.0f} times faster ({served * 1000:.2f} and {found * 1000:.1f} ms)",
        "10 times",
        found >= 10 * served,
    )


def probe() -> None:
    folder = "/run/cluster/programs"
    scripts = [str(Path(__file__).with_name(name)) for name in ("probe.py", "measuring.py")]
    output_of(["install", *scripts, folder])
    srun = [*ALICE, "srun", "--mpi-diag", "--mpi=none", "-w", "n1"]
    print(output_of([*srun, "python3", "-B", f"{folder}/probe.py"]), end="", flush=True)


def time_prolog() -> None:
    job = ["SLURM_JOB_ID=9999", "SLURM_JOB_UID=0", "SLURM_JOB_CPUS_PER_NODE=4"]
    result = "/tmp/hyperfine.json"

    def median_of(program: str) -> float:
        timer = ["hyperfine", "-N", "--runs=100", f"--export-json={result}", program]
        output_of(["on", "n1", "env", *job, *timer])
        return float(json.loads(output_of(["on", "n1", "cat", result]))["results"][0]["median"])

    prolog, empty = side_by_side(
        5, lambda: median_of(f"{LIBEXEC}/prolog"), lambda: median_of("/bin/true")
    )
    output_of(["on", "n1", "env", *job, f"{LIBEXEC}/epilog"])
    row(
        "The prolog against an empty process",
        f"{prolog / empty:.1f} times ({prolog * 1000:.2f} and {empty * 1000:.2f} ms)",
        "at most 4",
        prolog <= 4 * empty,
    )


def daemon() -> None:
    output_of(["fake-hfi", "n1", "36"])
    output_of(["daemon", "start", "n1"])
    pid = int(output_of(["daemon", "pid", "n1"]))
    time_prolog()
    alone = micro("grants", 50) * 1000
    row("A grant, median", f"{alone:.2f} ms", "under 1 ms", alone < 1)
    clients = ["setpriv", "--reuid=61001", "/run/cluster/programs/micro-benchmarks", "clients"]
    output_of(["install", MICRO, "/run/cluster/programs"])
    with subprocess.Popen(["on", "n1", *clients, "256"]) as crowd:
        time.sleep(1)
        crowded = micro("grants", 99) * 1000
        crowd.kill()
    row(
        "A grant while 256 clients call, 99th percentile",
        f"{crowded:.1f} ms",
        "under 10 ms",
        crowded < 10,
    )
    before, size = cpu_seconds_of(pid), resident_of(pid)
    time.sleep(120)
    share, later = (cpu_seconds_of(pid) - before) / 120 * 100, resident_of(pid)
    row(
        "The idle daemon over 2 minutes, sampling one port",
        f"{share:.3f}% of a core, {size:.1f} then {later:.1f} MB",
        "0.1%, 20 MB, not growing",
        share < 0.1 and later < min(20, size + 0.5),
    )
    output_of(["reset-nodes"])


def time_snapshots() -> None:
    srun = [*ALICE, "srun", "--mpi=pmix", "--overcommit", "-w", "n1", "-n64", "nice", "-n19"]
    quiet = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([*srun, "deadlock.openmpi"], **quiet) as step:  # type: ignore
        for _ in range(64):
            step.stdout.readline()
        job = output_of(["squeue", "-h", "-t", "running", "-o", "%A"]).strip()
        on_node = ["on", "n1", *ALICE]
        helper = [*on_node, f"{LIBEXEC}/stack-helper", "snapshot", job, "all", "main", "places"]
        each = "for pid in $(pgrep ^deadlock); do eu-stack -1 -p $pid; done 2>&1; true"
        ours, theirs = side_by_side(
            3, lambda: seconds_of(helper), lambda: seconds_of([*on_node, "sh", "-c", each])
        )
        output_of(["scancel", job])
    row(
        "Stacks of 64 ranks against `eu-stack -p` on each",
        f"{theirs / ours:.0f} times faster ({ours:.2f} and {theirs:.1f} s)",
        "10 times",
        theirs >= 10 * ours,
    )


def look_often(wrapper: str, looks: int) -> tuple[list[int], bytes]:
    """At a rank that makes a large transfer twice a second. Returns the pauses, and its output."""
    srun = [*ALICE, "srun", "--mpi=pmix", "-w", "n1", "transfer_now_and_then.openmpi"]
    with subprocess.Popen(srun, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as step:
        assert step.stdout and step.stdout.readline()
        job = output_of(["squeue", "-h", "-t", "running", "-o", "%A"]).strip()
        helper = [f"{LIBEXEC}/stack-helper", "snapshot", job, "all", "main", "-"]
        answers = [output_of(["on", "n1", *ALICE, wrapper, *helper]) for _ in range(looks)]
        output_of(["scancel", job])
        output = step.stdout.read()
    return [int(re.findall(r'pause_us":(\d+)', answer)[0]) for answer in answers], output


def time_pause() -> None:
    for way, wrapper in (("sampled", "env"), ("not to be sampled", "without-perf")):
        pauses, output = look_often(wrapper, 2000)
        reads, writes = output.count(b"short read"), output.count(b"short write")
        row(
            f"2,000 looks at a rank that reads or writes 8 MB twice a second, {way}",
            f"{reads} reads and {writes} writes cut short; {sum(map(bool, pauses))} pauses, "
            f"the longest {max(pauses) / 1000:.2f} ms",
            "none cut short",
            reads + writes == 0,
        )


def time_watchdog() -> None:
    """Steadier than the job's own time, which varies by more than the goal."""
    srun = [*ALICE, "srun", "--mpi=pmix", "-w", "n1", "-n2", "--mpi-diag=hang=10"]
    quiet = subprocess.DEVNULL
    with subprocess.Popen([*srun, "deadlock.openmpi", "busy"], stdout=quiet, stderr=quiet):
        time.sleep(5)
        agent = int(output_of(["pgrep", "-x", "agent"]))
        before = cpu_seconds_of(agent)
        time.sleep(30)
        share = (cpu_seconds_of(agent) - before) / 30 * 100
        output_of(["scancel", "--user", "alice"])
    work = "The agent under `hang=10`, on two ranks that keep calling MPI"
    row(work, f"{share:.3f}% of a core", "under 0.1%", share < 0.1)


def waits() -> None:
    def trip(option: str) -> float:
        srun = [*ALICE, "srun", "--mpi=pmix", "-w", "n1", "-n2", option]
        return float(output_of([*srun, "ping_pong.openmpi"]).split()[-1])

    # On a virtual machine, a run takes one of two very different times, so medians will not do.
    trips = [(trip("--mpi-diag"), trip("--mpi-diag=hang=600")) for _ in range(15)]
    plain, recorded = (min(times) for times in zip(*trips))
    row(
        "An 8-byte ping-pong in shared memory, with the recorder against without",
        f"{recorded / plain:.3f} times ({recorded:.0f} and {plain:.0f} ns)",
        "at most 1.05",
        recorded <= 1.05 * plain,
    )
    time_watchdog()
    tenth, whole = side_by_side(3, lambda: micro("ring", 1000), lambda: micro("ring", 10_000))
    peak = peak_of([MICRO, "ring", "10000"])
    row(
        "Judging a ring of sends among 1,280,000 simulated ranks",
        f"{whole:.2f} s, {peak:.0f} MB; {whole / tenth:.1f} times a tenth of them",
        "3 s, 512 MB, linear",
        0 < whole < 3 and peak < 512 and whole < 15 * tenth,
    )


def stacks() -> None:
    time_snapshots()
    time_pause()

    def work(*options: str) -> float:
        srun = [*ALICE, "srun", "--mpi=pmix", "-w", "n1", "-n2", *options]
        return float(output_of([*srun, "deadlock.openmpi", "work"]).split()[-1])

    plain, watched = side_by_side(9, work, lambda: work("--mpi-diag=hang=10"))
    row(
        "A healthy job under `hang=10` against unwatched",
        f"{(watched / plain - 1) * 100:+.2f}% ({watched:.3f} and {plain:.3f} s)",
        "under 1%",
        watched < 1.01 * plain,
    )
    tenth, whole = side_by_side(5, lambda: micro("merge", 1000), lambda: micro("merge", 10_000))
    peak = peak_of([MICRO, "merge", "10000"])
    row(
        "Merging 10,000 simulated nodes of 128 ranks",
        f"{whole:.2f} s, {peak:.0f} MB; {whole / tenth:.1f} times 1,000 nodes",
        "3 s, 256 MB, linear",
        whole < 3 and peak < 256 and whole < 15 * tenth,
    )


def write_log(path: Path, lines: int) -> None:
    sample = (Path(__file__).parent.parent / "logs/fi-debug-sample.log").read_text()
    template = re.sub(r"libfabric:\d+:\d+:", "libfabric:@:", sample).splitlines(keepends=True)
    chance = random.Random(1)
    with path.open("w") as log:
        for done in range(0, lines - 2, len(template)):
            stamp = f"{chance.randrange(1000, 99999)}:{1798218947 + done // 10000}"
            log.write("".join(template[: lines - 2 - done]).replace(":@:", f":{stamp}:"))
            if done <= lines * 0.7 < done + len(template):
                log.write(
                    "n417.51877hfi_userinit_internal: assign_context command failed: Device or "
                    "resource busy\nn417.51877PSM2 can't open hfi unit: -1 (err=23)\n"
                )


ERROR_LINES = [
    "{rank}: [n{node}:{pid}] open() failed: Too many open files",
    "{rank}: [n{node}:{pid}] odd error in cell {pid}",
    "srun: error: n{node}: task {rank}: Exited with exit code 1",
    "srun: error: n{node}: task {rank}: Segmentation fault (core dumped)",
    "n{node}.{pid}PSM2 can't open hfi unit: -1 (err=23)",
    "[n{node}:{pid}:0] sock.c:323 UCX ERROR connect(fd=87) failed: Connection refused",
    "[rank{rank}]: KeyError: 'timestep'",
    "error {word}",
]


def ratio_on_errors(log: Path, line: str) -> float:
    chance = random.Random(1)
    with log.open("w") as file:
        for i in range(LOG_LINES // 2):
            word = "".join(chance.choices("abcdefghijklmnop", k=40)) if "word" in line else ""
            print(line.format(rank=i % 10_000, node=i % 1000, pid=i, word=word), file=file)
    command = ["mpi-diag", "explain", str(log)]
    # Errors that repeat without end are not always taken for a cause.
    has_cause = subprocess.run(command, stdout=subprocess.DEVNULL).returncode == 1
    ours, md5 = side_by_side(
        5,
        lambda: seconds_of(command, int(has_cause)),
        lambda: seconds_of(["md5sum", str(log)]),
    )
    return ours / md5


def explain() -> None:
    log, small = BUILD / "benchmark.log", BUILD / "benchmark-tenth.log"
    write_log(log, LOG_LINES)
    write_log(small, LOG_LINES // 10)
    command = ["mpi-diag", "explain", str(log)]
    text = subprocess.run(command, text=True, capture_output=True).stdout
    assert "error [hfi-contexts-exhausted] n417" in text
    ours, md5, count, tenth, start = side_by_side(
        9,
        lambda: seconds_of(command, 1),
        lambda: seconds_of(["md5sum", str(log)]),
        lambda: seconds_of(["wc", "-l", str(log)]),
        lambda: seconds_of(["mpi-diag", "explain", str(small)], 1),
        lambda: seconds_of(["mpi-diag", "explain", "/dev/null"]),
    )
    today = seconds_of(["sh", "-c", f"sed 's/[0-9][0-9]*/N/g' {log} | sort | uniq -c"])
    row(
        f"`explain` on {LOG_LINES:,} lines ({log.stat().st_size / 1e6:.0f} MB) against `md5sum`",
        f"{ours / md5:.2f} times ({ours:.3f} and {md5:.3f} s)",
        "at most 1",
        ours <= md5,
    )
    row("The same against `wc -l`", f"{ours / count:.1f} times ({count:.3f} s)", "", None)
    row("The same against `sed`, `sort`, `uniq -c`", f"{today / ours:.0f} times faster", "", None)
    lines = len(text.splitlines())
    row("Its output", f"{lines} lines", "at most 50", lines <= 50)
    different = "head -c 200M /dev/urandom | base64 -w 200 | tr 0-9+/ a-l | sed 's/^/error /'"
    peaks = [
        peak_of(command),
        peak_of(["sh", "-c", f"cat {log} | mpi-diag explain"]),
        peak_of(["sh", "-c", f"{different} | mpi-diag explain"]),
    ]
    row(
        "Its memory: from a file, from a pipe, with every line different",
        ", ".join(f"{peak:.0f}" for peak in peaks) + " MB",
        "at most 64 MB",
        max(peaks) <= 64,
    )
    growth = (ours - start) / (tenth - start)
    less = peak_of(["mpi-diag", "explain", str(small)])
    row(
        f"That log against a tenth of it, after {start * 1000:.0f} ms of start-up",
        f"{growth:.1f} times the time, {peaks[0] / less:.2f} times the memory",
        "10 and 1",
        growth < 12 and peaks[0] < 1.1 * less,
    )
    small.unlink()
    ratios = [ratio_on_errors(log, line) for line in ERROR_LINES]
    row(
        f"`explain` against `md5sum` on {len(ERROR_LINES)} logs of nothing but errors",
        f"{min(ratios):.1f} to {max(ratios):.1f} times",
        "under 5",
        max(ratios) < 5,
    )
    log.unlink()


if __name__ == "__main__":
    print("| Work | Measured | Goal | Met |\n|---|---|---|---|")
    for group in (launch, run, width, probe, daemon, stacks, waits, explain, history):
        if group.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            group()
