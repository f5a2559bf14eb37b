"""Lists the tests of a bats file, and reads what bats says about one."""

import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

from results import Result


@dataclass(frozen=True)
class Test:
    file: Path
    title: str
    tags: frozenset[str]

    @property
    def name(self) -> str:
        return f"{self.file.stem}: {self.title}"

    def command(self) -> list[str]:
        pattern = re.sub(r"[][.*+?^$(){}|\\]", r"\\\g<0>", self.title)
        options = ["--tap", "--print-output-on-failure", "--filter", f"^{pattern}$"]
        return ["bats", *options, str(self.file)]

    def result(self, status: int, output: str, seconds: float) -> Result:
        """Anything but a clean exit with this one test's `ok` is a failure."""
        verdict = re.search(r"^ok 1 .*?( # skip ?(.*))?$", output, re.MULTILINE)
        if status != 0 or not verdict or not re.search(r"^1\.\.1$", output, re.MULTILINE):
            lines = [line for line in output.splitlines() if not re.match(r"1\.\.1$|not ok", line)]
            detail = "\n".join(line.removeprefix("# ") for line in lines)
            return Result(self.name, "failed", seconds, detail or f"bats exited with {status}")
        if verdict[1]:
            return Result(self.name, "skipped", seconds, verdict[2])
        return Result(self.name, "passed", seconds)


def tests_in(file: Path) -> list[Test]:
    tests = []
    tags: dict[str, list[str]] = {"file": [], "test": []}
    for line in file.read_text().splitlines():
        if found := re.fullmatch(r"# bats (file|test)_tags=(.*)", line):
            tags[found[1]] = [tag.strip() for tag in found[2].split(",")]
        elif found := re.fullmatch(r"""@test (["'])(.*)\1 \{""", line):
            tests.append(Test(file, found[2], frozenset(tags["file"] + tags["test"])))
            tags["test"] = []
    count = int(subprocess.check_output(["bats", "--count", file]))
    if count != len(tests):
        raise SystemExit(f'{file} has {count} tests, but {len(tests)} lines of: @test "NAME" {{')
    return tests
