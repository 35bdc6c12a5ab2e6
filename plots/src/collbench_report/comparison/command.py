"""collbench-report compare"""

import re
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from collbench_report.comparison.conditions import ASPECTS
from collbench_report.comparison.findings import Sides, compare
from collbench_report.comparison.launches import read_launch_set
from collbench_report.comparison.options import add_thresholds, thresholds_of
from collbench_report.comparison.output import as_junit, as_markdown, as_text
from collbench_report.comparison.verdicts import Comparison
from collbench_report.errors import InputError
from collbench_report.history.nights import record_night


def add_arguments(parser: ArgumentParser) -> None:
    for side in ("base", "new"):
        text = "a result file, or a folder of them"
        parser.add_argument(side, type=Path, metavar=side.upper(), help=text)
    add_thresholds(parser)
    parser.add_argument(
        "--retest",
        nargs=2,
        type=Path,
        metavar=("BASE", "NEW"),
        help="fresh launches, which alone decide on the suspects",
    )
    parser.add_argument(
        "--ignore",
        action="append",
        default=[],
        choices=list(ASPECTS),
        help="compare although this differs; may be repeated",
    )
    for side in ("base", "new"):
        text = f"the {side} build did not finish this sweep; may be repeated"
        parser.add_argument(
            f"--unfinished-{side}", action="append", default=[], metavar="SWEEP", help=text
        )
    parser.add_argument("--all", action="store_true", help="also list the cases that are the same")
    for flag, metavar, text in (
        ("--markdown", "FILE.md", "also write the report as Markdown"),
        ("--junit", "FILE.xml", "also write it as JUnit XML"),
        ("--suspects", "FILE", "write a --benchmark_filter for the cases to measure again"),
        ("--history", "DIR", "add the outcome to this history folder"),
    ):
        parser.add_argument(flag, type=Path, metavar=metavar, help=text)


def run(arguments: Namespace) -> int:
    for path in filter(None, (arguments.markdown, arguments.junit, arguments.suspects)):
        if path.name.lower().endswith((".csv", ".meta.json")):
            raise InputError(f"{path}: a report must not take the name of a result file")
    sides = Sides(
        read_launch_set(arguments.base, may_be_empty=bool(arguments.unfinished_base)),
        read_launch_set(arguments.new, may_be_empty=bool(arguments.unfinished_new)),
    )
    retest = Sides(*map(read_launch_set, arguments.retest)) if arguments.retest else None
    comparison = replace(
        compare(sides, thresholds_of(arguments), retest, arguments.ignore),
        unfinished_by_base=arguments.unfinished_base,
        unfinished_by_new=arguments.unfinished_new,
    )
    print(as_text(comparison, arguments.all))
    if arguments.markdown:
        _write(arguments.markdown, as_markdown(comparison, arguments.all))
    if arguments.junit:
        _write(arguments.junit, as_junit(comparison))
    if arguments.suspects:
        _write(arguments.suspects, _filter_of_suspects(comparison))
    if arguments.history and sides.new.rows:
        record_night(arguments.history, comparison, sides.new)
    return comparison.conclusion()[0]


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def _filter_of_suspects(comparison: Comparison) -> str:
    """Empty if there are none. The expression is POSIX, which refuses re.escape's `\\-`."""
    names = {
        re.sub(
            r"[.\[\\(){}*+?|^$]", r"\\\g<0>", f"{f.benchmark.case.collective}/{f.benchmark.variant}"
        )
        for f in comparison.findings
        if f.is_suspect(comparison.thresholds)
    }
    return f"^({'|'.join(sorted(names))})/\n" if names else ""
