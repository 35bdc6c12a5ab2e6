"""Options that several subcommands share."""

from argparse import ArgumentParser
from collections.abc import Sequence
from pathlib import Path

from collbench_report.errors import InputError


def add_output_folder(parser: ArgumentParser) -> None:
    parser.add_argument(
        "-o", "--output", type=Path, required=True, metavar="DIR", help="made if missing"
    )


def check_output_folder(folder: Path) -> None:
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder}: not a folder")


def add_force(parser: ArgumentParser) -> None:
    parser.add_argument("--force", action="store_true", help="overwrite the output if it exists")


def check_new_file(path: Path, force: bool, inputs: Sequence[Path]) -> None:
    if path.is_dir():
        raise InputError(f"{path}: is a folder")
    if path.exists() and any(path.samefile(source) for source in inputs):
        raise InputError(f"{path}: is an input; choose another output")
    if path.exists() and not force:
        raise InputError(f"{path}: exists; --force overwrites it")
