"""The collbench-report command.

A subcommand is a module with `add_arguments(parser)` and `run(arguments) -> int`, and a line in
COMMANDS. Only the chosen one is imported, so those that draw nothing never load matplotlib.
"""

import argparse
import io
import sys
from collections.abc import Sequence
from importlib import import_module

from collbench_report.errors import InputError

COMMANDS = {
    "plot": ("commands.plot", "result files to figures and index.html"),
    "compare": ("comparison.command", "are the new launches slower than the base's?"),
    "history": ("history.command", "trends, steps and drift over many comparisons"),
    "explain": ("commands.explain", "a schedule's tree and timeline"),
    "fit": ("commands.fit", "a formula in size and rank count for each variant"),
    "import": ("commands.import_", "the output of OSU or IMB to a result file"),
}


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a batch job's locale may have no µ
    words = sys.argv[1:] if argv is None else list(argv)
    arguments = _parser(chosen=words[0] if words else "").parse_args(words)
    try:
        return int(arguments.run(arguments))
    except InputError as error:
        return _report_error(str(error))
    except OSError as error:
        return _report_error(
            f"{error.filename}: {error.strerror}" if error.filename else str(error)
        )


def _report_error(message: str) -> int:
    print(f"collbench-report: {message}", file=sys.stderr)
    return 2


def _parser(chosen: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="collbench-report", description="Figures and reports from collbench's files."
    )
    subparsers = parser.add_subparsers(dest="command", required=True)
    for name, (module_name, summary) in COMMANDS.items():
        subparser = subparsers.add_parser(name, help=summary, description=summary)
        if name == chosen:
            module = import_module(f"collbench_report.{module_name}")
            module.add_arguments(subparser)
            subparser.set_defaults(run=module.run)
    return parser
