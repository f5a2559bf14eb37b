"""Prints each test's result as TAP, saves it, and counts."""

import threading
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Literal


@dataclass(frozen=True)
class Result:
    name: str
    outcome: Literal["passed", "failed", "skipped"]
    seconds: float = 0
    detail: str = ""  # why it was skipped, or what a failure printed


class Results:
    def __init__(self, path: Path) -> None:
        self.counts: Counter[str] = Counter()
        self._file = path.open("w", buffering=1)
        self._lock = threading.Lock()

    def plan(self, count: int) -> None:
        """Announces how many tests will run, so that tests/tally can tell when one is missing."""
        self._write(f"1..{count}")

    def add(self, result: Result) -> None:
        with self._lock:
            self.counts[result.outcome] += 1
            line = f"ok {self.counts.total()} {result.name} in {result.seconds * 1000:.0f}ms"
            if result.outcome == "skipped":
                line += f" # skip {result.detail}"
            elif result.outcome == "failed":
                line = "\n# ".join([f"not {line}", *result.detail.splitlines()])
            self._write(line)

    def _write(self, line: str) -> None:
        print(line, file=self._file)
        print(line, flush=True)
