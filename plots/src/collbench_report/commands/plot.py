"""collbench-report plot"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from collbench_report.commands.options import add_output_folder, check_output_folder
from collbench_report.errors import InputError
from collbench_report.files.inputs import read_inputs
from collbench_report.report.page import write_report


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "results", nargs="+", type=Path, metavar="FILE", help="from run -o, or from check --json"
    )
    for flag, metavar in (("--samples", "FILE.csv"), ("--timeline", "FILE.json")):
        text = f"from run {flag}; may be repeated (default: the file that the metadata names)"
        parser.add_argument(
            flag, action="append", default=[], type=Path, metavar=metavar, help=text
        )
    parser.add_argument(
        "--max-figures",
        type=int,
        default=80,
        metavar="N",
        help="draw at most N figures, overviews first (default: %(default)s)",
    )
    parser.add_argument(
        "--max-rows",
        type=int,
        default=1000,
        metavar="N",
        help="show at most N rows in a table (default: %(default)s)",
    )
    add_output_folder(parser)


def run(arguments: Namespace) -> int:
    check_output_folder(arguments.output)
    if arguments.max_figures < 0:
        raise InputError("--max-figures must be 0 or more")
    if arguments.max_rows < 1:
        raise InputError("--max-rows must be 1 or more")
    inputs = read_inputs(arguments.results, arguments.samples, arguments.timeline)
    print(write_report(inputs, arguments.output, arguments.max_figures, arguments.max_rows))
    return 0
