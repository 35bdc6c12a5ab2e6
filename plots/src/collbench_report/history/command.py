"""collbench-report history"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from collbench_report.commands.options import check_output_folder
from collbench_report.comparison.options import add_thresholds, thresholds_of
from collbench_report.comparison.output import aligned
from collbench_report.comparison.verdicts import Verdict
from collbench_report.errors import InputError
from collbench_report.history.nights import pin_baseline, read_baseline, read_nights
from collbench_report.history.page import write_page
from collbench_report.history.tables import drift_table, headline, step_table
from collbench_report.history.trends import trends_of

_STEPS_IN_A_TERMINAL = 20


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="from compare --history")
    parser.add_argument(
        "-o", "--output", type=Path, metavar="DIR", help="for the page (default: DIR/report)"
    )
    parser.add_argument(
        "--pin", metavar="COMMIT|NIGHT|latest", help="make this night the baseline from now on"
    )
    parser.add_argument(
        "--max-cases",
        type=int,
        default=96,
        metavar="N",
        help="draw at most N cases, those that changed first (default: %(default)s)",
    )
    parser.add_argument(
        "--latest-commit", action="store_true", help="only print the latest night's commit"
    )
    add_thresholds(parser)


def run(arguments: Namespace) -> int:
    output = arguments.output or arguments.folder / "report"
    check_output_folder(output)
    if arguments.max_cases < 0:
        raise InputError("--max-cases must be 0 or more")
    nights = read_nights(arguments.folder)
    if arguments.latest_commit:
        print(nights[-1].commit)
        return 0
    if arguments.pin:
        pin_baseline(arguments.folder, nights, arguments.pin)
    baseline = read_baseline(arguments.folder, nights)
    thresholds = thresholds_of(arguments)
    trends = trends_of(nights, baseline, thresholds)

    for title, table in (
        ("Latest steps", step_table(trends)[: 1 + _STEPS_IN_A_TERMINAL]),
        ("Drift from the baseline", drift_table(trends)),
    ):
        if table[1:]:
            print(title, *aligned(table), "", sep="\n")
    summary = headline(nights, baseline, trends)
    print(summary)
    print(write_page(output, summary, trends, thresholds, arguments.max_cases))
    return int(any(trend.verdict is Verdict.SLOWER for trend in trends))
