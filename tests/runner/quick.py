"""Runs the quick tests through ctest."""

import json
import os
import re
import subprocess
import tempfile
from pathlib import Path
from xml.etree import ElementTree

from results import Result, Results


class QuickTests:
    def __init__(self, build: Path, labels: list[str], pattern: str) -> None:
        """Selects the tests with one of the labels, or with none given, all."""
        self._ctest = ["ctest", "--test-dir", str(build)]
        listing = subprocess.check_output([*self._ctest, "--show-only=json-v1"])
        self.numbers: dict[str, int] = {
            test["name"]: number
            for number, test in enumerate(json.loads(listing)["tests"], 1)
            if (not labels or test["name"].split(": ")[0] in labels)
            and re.search(pattern, test["name"].split(": ", 1)[-1])
        }

    def run(self, results: Results) -> None:
        if not self.numbers:
            return
        chosen = "0,0,0," + ",".join(map(str, self.numbers.values()))
        with tempfile.TemporaryDirectory() as folder:
            report = Path(folder, "report.xml")
            options = ["--parallel", str(len(os.sched_getaffinity(0))), "-I", chosen]
            subprocess.run([*self._ctest, *options, "--quiet", "--output-junit", report])
            cases = {case.get("name"): case for case in ElementTree.parse(report).iter("testcase")}
        for name in self.numbers:
            results.add(result_of(name, cases.get(name)))


def result_of(name: str, case: ElementTree.Element | None) -> Result:
    if case is None:
        return Result(name, "failed", detail="ctest did not report it")
    seconds = float(case.get("time", 0))
    output = case.findtext("system-out", "")
    if case.get("status") == "run":
        return Result(name, "passed", seconds)
    # ctest also marks a test as skipped when it could not be started.
    skipped = case.find("skipped")
    if skipped is not None and skipped.get("message", "").startswith("SKIP_"):
        return Result(name, "skipped", seconds, output.split("# skip ")[-1].strip().split("\n")[0])
    return Result(name, "failed", seconds, output)
