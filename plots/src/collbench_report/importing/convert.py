"""Finds the benchmarks in a job's output, and hands each to its suite's reader."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from collbench_report.errors import InputError
from collbench_report.files.results import KEY_COLUMNS
from collbench_report.importing import imb, osu
from collbench_report.importing.log import Findings, Line, read_lines


def import_file(path: Path, osu_ranks: int | None) -> Findings:
    findings = Findings()
    preamble = ""
    for title, *body in _sections(read_lines(path)):
        rows, notes = len(findings.rows), len(findings.notes)
        if imb.BANNER.match(title.text):
            preamble = "\n".join(line.text for line in (title, *body))
            continue
        if imb.TITLE.fullmatch(title.text):
            imb.read_imb(title, body, preamble, findings)
        else:
            osu.read_osu(title, body, osu_ranks, findings)
        if (rows, notes) == (len(findings.rows), len(findings.notes)):
            findings.notes.append(f"{title.where}: this benchmark printed no rows")
    if not findings.rows:
        untitled = f"{path}: no title such as '# OSU MPI ... Test' or '# Benchmarking ...' in UTF-8"
        cause = findings.notes[0] if findings.notes else untitled
        raise InputError(f"{cause}; nothing to import")
    _name_launches(findings.rows)
    return findings


def _sections(lines: Iterable[Line]) -> Iterator[list[Line]]:
    """Each title with the lines up to the next."""
    section: list[Line] = []
    for line in lines:
        if any(title.fullmatch(line.text) for title in (osu.TITLE, imb.TITLE, imb.BANNER)):
            if section:
                yield section
            section = [line]
        elif section:
            section.append(line)
    if section:
        yield section


def _name_launches(rows: list[dict[str, str]]) -> None:
    """The numbers name the launch, so a log imported twice counts once. A repeat is another."""
    digest = hashlib.sha256(repr(rows).encode()).hexdigest()[:12]
    seen: Counter[tuple[str | None, ...]] = Counter()
    for row in rows:
        key = tuple(row.get(column) for column in KEY_COLUMNS)
        seen[key] += 1
        row["launch_id"] = f"I{digest}" + (f"-{seen[key]}" if seen[key] > 1 else "")
