"""collbench-report fit"""

import json
import re
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from collbench_report.commands.options import add_force, check_new_file
from collbench_report.errors import InputError
from collbench_report.files.inputs import read_rows
from collbench_report.files.results import Timing
from collbench_report.fitting import printing
from collbench_report.fitting.series import Series, series_of
from collbench_report.fitting.validation import Fit, TooFewPoints, fit_series
from collbench_report.text import some_of

_SIZE = re.compile(r"(\d{1,15}) ?([KMG]?)(?:i?B)?", re.IGNORECASE)
_UNITS = {"": 1, "K": 2**10, "M": 2**20, "G": 2**30}


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("results", nargs="+", type=Path, metavar="FILE.csv", help="from run -o or import")
    add("-a", "--variants", default="*", metavar="GLOB,...", help="default: all")
    add("-m", "--message-size", default=":", metavar="MIN:MAX", help="only these sizes, as 256K:")
    add("--check", action="append", default=[], type=Path, metavar="FILE.csv",
        help="also judge the formulas on these results, which are not fitted")  # fmt: skip
    add("--at", action="append", default=[], metavar="SIZE,RANKS", help="predict, as 4M,64")
    add("-o", "--output", type=Path, metavar="FILE.json", help="also write the formulas there")
    add_force(parser)


def run(arguments: Namespace) -> int:
    wanted = [_size_and_ranks(text) for text in arguments.at]
    if arguments.output:
        check_new_file(arguments.output, arguments.force, [*arguments.results, *arguments.check])
    fitted, checked = _select(arguments.results, arguments), _select(arguments.check, arguments)
    fits = _fit_all(fitted, checked)
    if arguments.output:
        text = json.dumps(printing.as_document(fits), indent=1)
        arguments.output.write_text(text + "\n", encoding="utf-8")
    for fit in fits:
        print(*printing.describe_fit(fit, wanted), sep="\n", end="\n\n")
    print(printing.LEGEND, *printing.summary(fits), sep="\n")
    return 0


def _fit_all(fitted: Sequence[Timing], checked: Sequence[Timing]) -> list[Fit]:
    is_fitted = set(fitted)
    fits, refusals = [], {}
    # Grouped together, so that both kinds of file agree on what a series is.
    for both in series_of(list(dict.fromkeys([*fitted, *checked]))):
        series = Series([timing for timing in both.timings if timing in is_fitted])
        check = Series([timing for timing in both.timings if timing not in is_fitted])
        try:
            if series.timings:
                fits.append(fit_series(series, check))
        except TooFewPoints as cause:
            refusals[series.title] = str(cause)
    problems = [
        f"{some_of([title for title in refusals if refusals[title] == cause], 3)}: {cause}"
        for cause in dict.fromkeys(refusals.values())
    ]
    if not fits:
        raise InputError(problems[0])
    if checked and not any(fit.checked or fit.extrapolated for fit in fits):
        raise InputError("--check holds no new size or rank count under the fitted conditions")
    for problem in problems:
        print(f"warning: not fitted: {problem}", file=sys.stderr)
    return fits


def _select(paths: Sequence[Path], arguments: Namespace) -> list[Timing]:
    low, colon, high = arguments.message_size.partition(":")
    if not colon:
        raise InputError(f"-m '{low}' is not MIN:MAX; either may be left out, as in 256K:")
    min_bytes, max_bytes = _size(low or "0"), _size(high) if high else sys.maxsize
    globs = [glob.strip() for glob in arguments.variants.split(",")]
    timings = [
        row
        for path in paths
        for row in read_rows(path)
        if isinstance(row, Timing)
        and row.time_us.value > 0
        and min_bytes <= row.case.bytes <= max_bytes
        and any(fnmatchcase(row.variant, glob) for glob in globs)
    ]
    if paths and not timings:
        raise InputError(f"{some_of(list(map(str, paths)), 3)}: no timed row matches -a and -m")
    return timings


def _size(text: str) -> int:
    match = _SIZE.fullmatch(text.strip())
    if match is None:
        raise InputError(f"'{text}' is not a size such as 4096, 256K or 4M")
    return int(match[1]) * _UNITS[match[2].upper()]


def _size_and_ranks(text: str) -> tuple[int, int]:
    size, _, ranks = text.partition(",")
    if not re.fullmatch(r"[1-9]\d{0,8}", ranks.strip()):
        raise InputError(f"--at '{text}' is not SIZE,RANKS such as 4M,64")
    return _size(size), int(ranks)
