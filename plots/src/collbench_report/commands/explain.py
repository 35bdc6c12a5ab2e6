"""collbench-report explain"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from collbench_report.commands.options import add_output_folder, check_output_folder
from collbench_report.files.schedules import read_explanation
from collbench_report.report.explain import explain_figures
from collbench_report.report.render import render_all


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("schedule", type=Path, metavar="FILE.json", help="from explain --json")
    add_output_folder(parser)


def run(arguments: Namespace) -> int:
    check_output_folder(arguments.output)
    drawings = explain_figures(read_explanation(arguments.schedule))
    for svg_path in render_all(drawings, arguments.output):
        print(svg_path.with_suffix(".png"), svg_path, sep="\n")
    return 0
