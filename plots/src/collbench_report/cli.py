"""The collbench-report command."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from collbench_report.errors import InputError
from collbench_report.files.inputs import read_inputs
from collbench_report.files.schedules import read_explanation
from collbench_report.report.explain import explain_figures
from collbench_report.report.page import write_report
from collbench_report.report.render import render_all


def main(argv: Sequence[str] | None = None) -> int:
    arguments = _parser().parse_args(argv)
    try:
        if arguments.output.exists() and not arguments.output.is_dir():
            raise InputError(f"{arguments.output}: not a folder")
        arguments.run(arguments)
    except InputError as error:
        return _refuse(str(error))
    except OSError as error:
        return _refuse(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    return 0


def _refuse(message: str) -> int:
    print(f"collbench-report: {message}", file=sys.stderr)
    return 2


def _plot(arguments: argparse.Namespace) -> None:
    if arguments.max_figures < 0:
        raise InputError("--max-figures must be 0 or more")
    inputs = read_inputs(arguments.results, arguments.samples, arguments.timeline)
    print(write_report(inputs, arguments.output, arguments.max_figures))


def _explain(arguments: argparse.Namespace) -> None:
    drawings = explain_figures(read_explanation(arguments.schedule))
    for svg_path in render_all(drawings, arguments.output):
        print(svg_path.with_suffix(".png"), svg_path, sep="\n")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="collbench-report", description="Figures and reports from collbench's files."
    )
    commands = parser.add_subparsers(dest="command", required=True)

    plot = commands.add_parser("plot", help="result files to figures and index.html")
    plot.set_defaults(run=_plot)
    plot.add_argument("results", nargs="+", type=Path, metavar="FILE.csv", help="from run -o")
    for flag, metavar in (("--samples", "FILE.csv"), ("--timeline", "FILE.json")):
        text = f"from run {flag}; may be repeated (default: the file that the metadata names)"
        plot.add_argument(flag, action="append", default=[], type=Path, metavar=metavar, help=text)
    plot.add_argument(
        "--max-figures",
        type=int,
        default=80,
        metavar="N",
        help="draw at most N figures, overviews first (default: %(default)s)",
    )

    explain = commands.add_parser("explain", help="a schedule's tree and timeline")
    explain.set_defaults(run=_explain)
    explain.add_argument("schedule", type=Path, metavar="FILE.json", help="from explain --json")

    for command in (plot, explain):
        command.add_argument(
            "-o", "--output", type=Path, required=True, metavar="DIR", help="made if missing"
        )
    return parser
