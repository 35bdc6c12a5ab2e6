"""collbench-report import"""

import csv
import json
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path

from collbench_report.commands.options import add_force, check_new_file
from collbench_report.errors import InputError
from collbench_report.files.metadata import metadata_path
from collbench_report.files.results import KEY_COLUMNS, RESULT_COLUMNS
from collbench_report.importing.convert import import_file
from collbench_report.text import counted

_COLUMNS = (*KEY_COLUMNS, *RESULT_COLUMNS, "rank_min_us", "rank_max_us", "detail")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("logs", nargs="+", type=Path, metavar="FILE", help="OSU's or IMB's output")
    parser.add_argument("--ranks", type=int, metavar="N", help="OSU's rank count; IMB has its own")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="OUT.csv")
    add_force(parser)


def run(arguments: Namespace) -> int:
    if arguments.ranks is not None and arguments.ranks < 1:
        raise InputError("--ranks must be 1 or more")
    check_new_file(arguments.output, arguments.force, inputs=arguments.logs)
    check_new_file(metadata_path(arguments.output), arguments.force, inputs=arguments.logs)
    found = [import_file(path, arguments.ranks) for path in arguments.logs]
    rows = [row for findings in found for row in findings.rows]
    notes = [note for findings in found for note in findings.notes]

    # Every cell is a number or starts with a word of ours, so a spreadsheet runs none of them.
    with arguments.output.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, _COLUMNS, lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)
    _write_metadata(arguments, rows[0]["launch_id"], notes)
    for note in notes:
        print(f"warning: {note}", file=sys.stderr)
    collectives = ", ".join(dict.fromkeys(row["collective"] for row in rows))
    print(f"{arguments.output}: {counted(len(rows), 'row')} of {collectives}")
    return 0


def _write_metadata(arguments: Namespace, launch_id: str, notes: Sequence[str]) -> None:
    ranks = ["--ranks", str(arguments.ranks)] if arguments.ranks else []
    metadata = {
        "format": "collbench-results",
        "format_version": 1,
        "launch_id": launch_id,
        "command": " ".join(["collbench-report", "import", *map(str, arguments.logs), *ranks]),
        "completed": True,
        "warnings": notes,
    }
    text = json.dumps(metadata, indent=1)
    metadata_path(arguments.output).write_text(text + "\n", encoding="utf-8")
