"""srun's collector with 10,000 simulated nodes."""
import json
import os
import subprocess
import tempfile
from pathlib import Path

from measuring import row

NODES = 10_000
SCENARIOS = {
    "launch": "a launch",
    "refusal": "a refusal",
    "death": "a death",
    "hang-without-records": "a hang",
    "hang": "a hang with its wait-for graph",
}


def width() -> None:
    program = Path(os.environ["BUILD_DIR"]) / "tests/width"
    for scenario, title in SCENARIOS.items():
        with tempfile.TemporaryDirectory() as folder:
            calls = Path(folder, "calls")
            calls.touch()
            for name in ("scontrol", "scancel"):
                Path(folder, name).write_text(f"#!/bin/sh\necho {name} >>{calls}\n")
                Path(folder, name).chmod(0o755)
            ran = subprocess.run(
                [str(program), scenario, str(NODES), folder],
                env={"HOME": folder},
                check=True,
                text=True,
                capture_output=True,
            )
            called = len(calls.read_text().split())
        figures = json.loads(ran.stdout)
        lost = 2 * NODES - figures["reports"] + figures["unanswered"]
        printed = ran.stderr.count("mpi-diag: ")
        has_graph = scenario == "hang"
        row(
            f"srun with 10,000 simulated nodes: {title}",
            f"{figures['seconds']:.2f} s of CPU, {figures['megabytes']} MB; {lost} messages lost, "
            f"{printed} printed, {called} calls of Slurm",
            "none lost" if has_graph else "none lost, 2 s, 128 MB",
            not lost
            and printed == (scenario != "launch")
            and called <= 5
            and (has_graph or (figures["seconds"] < 2 and figures["megabytes"] < 128)),
        )
