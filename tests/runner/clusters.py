"""Runs bats tests on several test clusters, each of which takes the next test when it is free."""

import os
import subprocess
import tempfile
import threading
import time
from collections import deque
from pathlib import Path

from bats import Test
from results import Result, Results

CONTROL = Path(__file__).resolve().parents[1] / "cluster/cluster"
TEST_LIMIT_SECONDS = 600


class Cluster:
    def __init__(self, name: str) -> None:
        self._environment = {**os.environ, "CLUSTER": name}
        self._holder: subprocess.Popen[bytes] | None = None
        self._is_broken = False

    def start(self) -> bool:
        # The cluster lasts until this pipe closes, so it ends with us however we end.
        self._holder = subprocess.Popen(
            [CONTROL, "run", "sh", "-c", "echo ready; exec cat"],
            env=self._environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,
        )
        return self._holder.stdout is not None and self._holder.stdout.readline() == b"ready\n"

    def stop(self) -> None:
        if self._holder:
            self._holder.communicate()
        self._holder = None

    def run(self, test: Test) -> Result:
        # A cluster that did not start would only take as long to fail again.
        self._is_broken = self._is_broken or not (self._holder or self.start())
        if self._is_broken:
            return Result(test.name, "failed", detail="its cluster did not start")
        started = time.monotonic()
        limit = ["timeout", "--verbose", "--kill-after=5", str(TEST_LIMIT_SECONDS)]
        # Into a file, as a process that the test leaves behind would hold a pipe open.
        with tempfile.TemporaryFile("w+", errors="replace") as output:
            status = subprocess.call(
                [CONTROL, "admin", *limit, *test.command()],
                env=self._environment,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                # The kernel shares the CPUs between sessions, so spinning ranks starve no test.
                start_new_session=True,
            )
            output.seek(0)
            return test.result(status, output.read(), time.monotonic() - started)


def work_through(queue: deque[Test], cluster: Cluster, results: Results) -> None:
    while True:
        try:
            test = queue.popleft()
        except IndexError:
            return cluster.stop()
        result = cluster.run(test)
        results.add(result)
        # What a failed test leaves behind must not fail the next.
        if result.outcome == "failed":
            cluster.stop()


def run_side_by_side(tests: list[Test], count: int, results: Results) -> None:
    queue = deque(sorted(tests, key=lambda test: "slow" not in test.tags))
    workers = [
        threading.Thread(
            target=work_through,
            args=(queue, Cluster(f"{os.getpid()}-{number}"), results),
            daemon=True,
        )
        for number in range(count)
    ]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()


def run_on_clusters(tests: list[Test], count: int, results: Results) -> None:
    run_side_by_side([test for test in tests if "alone" not in test.tags], count, results)
    run_side_by_side([test for test in tests if "alone" in test.tags], 1, results)
