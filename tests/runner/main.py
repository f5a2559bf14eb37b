"""Selects tests as tests/run's arguments say, and runs them."""

import argparse
import os
import re
import sys
from pathlib import Path

from bats import tests_in
from clusters import run_on_clusters
from quick import QuickTests
from results import Results

TESTS = Path(__file__).resolve().parents[1]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("tests/run")
    add = parser.add_argument
    add("files", nargs="*", type=Path, metavar="FILE.bats", help="run only the tests in these")
    add("-f", "--filter", default="", metavar="REGEX", help="run only tests whose title matches")
    tiers = parser.add_mutually_exclusive_group().add_argument
    tiers("--quick", action="store_true", help="run only the tests that need no cluster")
    tiers("--release", action="store_true", help="run only the tests with the tag `release`")
    # Most tests wait far more than they compute.
    clusters = min(2 * len(os.sched_getaffinity(0)), 8)
    add("--clusters", type=int, default=clusters, metavar="N", help="default: %(default)s")
    arguments = parser.parse_intermixed_args()
    if arguments.clusters < 1:
        parser.error("--clusters must be at least 1")
    for file in arguments.files:
        if not file.is_file():
            parser.error(f"{file} is no file")
    return arguments


def main() -> int:
    arguments = parse_arguments()
    build = Path(os.environ.get("BUILD_DIR", "build")).resolve()
    files = [file.resolve() for file in arguments.files]
    labels = [file.stem for file in files if file.parent == TESTS / "commands"]
    on_cluster = [file for file in files if file.parent != TESTS / "commands"]
    if not files:
        on_cluster = sorted(TESTS.glob("system/*.bats"))

    quick = QuickTests(build, labels, arguments.filter)
    if arguments.release or (files and not labels):
        quick.numbers.clear()
    tests = [
        test
        for file in ([] if arguments.quick else on_cluster)
        for test in tests_in(file)
        if ("release" in test.tags) == arguments.release and re.search(arguments.filter, test.title)
    ]
    planned = len(quick.numbers) + len(tests)
    if not planned:
        print("No test matches.", file=sys.stderr)
        return 2

    results = Results(build / "results.tap")
    results.plan(planned)
    quick.run(results)
    run_on_clusters(tests, arguments.clusters, results)
    return 0 if results.counts["passed"] + results.counts["skipped"] == planned else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(130)
