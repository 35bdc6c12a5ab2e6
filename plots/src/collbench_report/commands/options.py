"""Options that several subcommands share."""

from argparse import ArgumentParser
from pathlib import Path

from collbench_report.errors import InputError


def add_output_folder(parser: ArgumentParser) -> None:
    parser.add_argument(
        "-o", "--output", type=Path, required=True, metavar="DIR", help="made if missing"
    )


def check_output_folder(folder: Path) -> None:
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder}: not a folder")
