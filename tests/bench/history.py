"""`mpi-diag history` on ten million records. Each is a job of its own, which takes the most memory."""
import os
import tempfile
import time
from pathlib import Path

from measuring import peak_of, row, seconds_of, side_by_side

RECORDS, NODES = 10_000_000, 2000
HEALTHY = '"end":"ok","reported":{%s}'
FAILED = (
    '"end":"crash","failure":{"rank":3,"signal":11,"status":0},'
    '"findings":[{"id":"app-segfault","severity":"error","blame":"program"}],"reported":{%s}'
)
REPORTED = (
    '"user":"someone","account":"physics","partition":"main","nodes":"n1234","program":"solver"'
)
WITHHELD = REPORTED + ',"mpi":"Open MPI 4.1.4","would_change":["memlock-limit"]'
ENDS = [FAILED % REPORTED, *[HEALTHY % WITHHELD] * 3, *[HEALTHY % REPORTED] * 7]


def write_node(path: Path, node: int, now: int) -> None:
    path.write_text(
        "".join(
            f'{{"schema":1,"time":{now - job // 20},"by":"root","node":"n{node}","job":{job + 1},'
            f'"step":"0","uid":{5000 + job % 499},"node_count":1,"seconds":600,{ENDS[job % 11]}}}\n'
            for job in range(node, RECORDS, NODES)
        )
    )


def history() -> None:
    # On a disk, as the 2.6 GB would not fit a cluster's /tmp.
    with tempfile.TemporaryDirectory(dir=os.environ["BUILD_DIR"]) as folder:
        files = [Path(folder, f"n{node}.jsonl") for node in range(NODES)]
        for node, path in enumerate(files):
            write_node(path, node, int(time.time()))
        os.sync()
        tenth = ["mpi-diag", "history", *map(str, files[: NODES // 10])]
        by_cause, by_node = (
            ["mpi-diag", "history", "--by", by, folder] for by in ("cause", "node")
        )
        small, whole, nodes = side_by_side(
            5, lambda: seconds_of(tenth), lambda: seconds_of(by_cause), lambda: seconds_of(by_node)
        )
        results = {"cause": (whole, peak_of(by_cause)), "node": (nodes, peak_of(by_node))}
    for by, (seconds, size) in results.items():
        row(
            f"`history --by {by}` on 10 million records, each a job of its own",
            f"{seconds:.1f} s, {size:.0f} MB",
            "at most 15 s and 256 MB",
            seconds <= 15 and size <= 256,
        )
    growth = whole / small
    row("Those records against a tenth of them", f"{growth:.1f} times the time", "10", growth < 12)


if __name__ == "__main__":
    history()
