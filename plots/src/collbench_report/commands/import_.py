"""collbench-report import"""

import csv
import json
import re
import shlex
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path

from collbench_report.commands.options import add_force, check_new_file
from collbench_report.errors import InputError
from collbench_report.files.metadata import metadata_path
from collbench_report.files.results import KEY_COLUMNS, RESULT_COLUMNS
from collbench_report.importing.convert import import_logs
from collbench_report.text import counted, printable, shorten

_COLUMNS = (
    *(*KEY_COLUMNS, *RESULT_COLUMNS, "rank_min_us", "rank_max_us", "detail", "memory", "kind"),
    *("mode", "split", "algbw_mb_s", "busbw_mb_s", "overlap_pct", "overlap_tested_pct"),
)
_DEFAULT_LABEL = "native"
_MAX_WARNINGS = 50


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("logs", nargs="+", type=Path, metavar="FILE", help="OSU's or IMB's output")
    parser.add_argument(
        "--ranks", metavar="N,...", help="OSU's rank count, or one for each run of a benchmark"
    )
    parser.add_argument(
        "--label",
        default=_DEFAULT_LABEL,
        metavar="NAME",
        help="the variant's name, such as the MPI library's (default: %(default)s)",
    )
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="OUT.csv")
    add_force(parser)


def run(arguments: Namespace) -> int:
    ranks = [] if arguments.ranks is None else _rank_counts(arguments.ranks)
    variant = _variant_cell(arguments.label)
    check_new_file(arguments.output, arguments.force, inputs=arguments.logs)
    check_new_file(metadata_path(arguments.output), arguments.force, inputs=arguments.logs)
    imported = import_logs(list(dict.fromkeys(arguments.logs)), ranks, variant)
    rows, notes = imported.rows, imported.notes[:_MAX_WARNINGS]
    if len(imported.notes) > _MAX_WARNINGS:
        notes.append(f"and {len(imported.notes) - _MAX_WARNINGS:,} more warnings")

    # All cells but the label are numbers or start with our words, so a spreadsheet runs none.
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


def _rank_counts(text: str) -> list[int]:
    words = text.replace(",", " ").split()
    if not words or not all(re.fullmatch(r"0*[1-9][0-9]{0,8}", word) for word in words):
        raise InputError(f"--ranks '{shorten(text)}': counts must be 1 or more, as in 16 or 2,4,8")
    return [int(word) for word in words]


def _variant_cell(label: str) -> str:
    """An apostrophe keeps a spreadsheet from running the label. The reader takes it off."""
    name = printable(label)
    if not name:
        raise InputError("--label must not be empty")
    return f"'{name}" if name[0] in "=+-@" else name


def _write_metadata(arguments: Namespace, launch_id: str, notes: Sequence[str]) -> None:
    flags = ["--ranks", arguments.ranks] if arguments.ranks else []
    flags += ["--label", arguments.label] if arguments.label != _DEFAULT_LABEL else []
    metadata = {
        "format": "collbench-results",
        "format_version": 1,
        "launch_id": launch_id,
        "command": shlex.join(["collbench-report", "import", *map(str, arguments.logs), *flags]),
        "completed": True,
        "warnings": notes,
    }
    text = json.dumps(metadata, indent=1)
    metadata_path(arguments.output).write_text(text + "\n", encoding="utf-8")
