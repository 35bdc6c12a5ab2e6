"""count_tests.py FOLDER [FAILED_SUITE...]: names the skipped tests and counts all.

The folder holds the JUnit reports of pytest and GoogleTest, and ctest.xml. The exit status is 1
if a test or a suite failed.
"""

import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree


class Outcome(NamedTuple):
    test: str
    status: str
    reason: str


def outcomes_in(report: Path) -> list[Outcome]:
    try:
        cases = list(ElementTree.parse(report).iter("testcase"))
    except (OSError, ElementTree.ParseError):
        return [Outcome(report.stem, "failed", "it left no whole report")]
    return [outcome_of(case, report.stem) for case in cases if case.get("result") != "suppressed"]


def outcome_of(case: ElementTree.Element, suite: str) -> Outcome:
    name = ".".join(part for part in (case.get("classname"), case.get("name")) if part)
    test = f"{suite}: {name}"
    if case.find("failure") is not None or case.find("error") is not None:
        return Outcome(test, "failed", "")
    skip = case.find("skipped")
    if skip is None:
        return Outcome(test, "passed", "")
    # GoogleTest puts the place in the source on a line before the reason.
    lines = skip.get("message", "").strip().splitlines()
    return Outcome(test, "skipped", lines[-1] if lines else "no reason given")


def all_outcomes(folder: Path) -> Iterator[Outcome]:
    reports = {path.stem: outcomes_in(path) for path in sorted(folder.glob("*.xml"))}
    # CTest's tests are whole programs. One counts only if it failed where its report shows
    # nothing: it crashed, timed out or failed on another rank.
    for program in reports.pop("ctest", []):
        own = reports.get(program.test.rpartition(".")[2], [])
        if program.status != "passed" and all(test.status != "failed" for test in own):
            yield program
    for outcomes in reports.values():
        yield from outcomes


def main(folder: str, *failed_suites: str) -> int:
    outcomes = list(all_outcomes(Path(folder)))
    if failed_suites and all(outcome.status != "failed" for outcome in outcomes):
        outcomes += [Outcome(suite, "failed", "outside any test") for suite in failed_suites]
    for status in ("skipped", "failed"):
        for test, _, reason in (outcome for outcome in outcomes if outcome.status == status):
            print(f"{status}: {test}" + (f" ({reason})" if reason else ""))
    counts = Counter(outcome.status for outcome in outcomes)
    print(", ".join(f"{counts[status]} {status}" for status in ("passed", "failed", "skipped")))
    return 1 if counts["failed"] else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
