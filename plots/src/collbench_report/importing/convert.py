"""Finds the benchmarks in jobs' output, and hands each to its suite's reader."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from collbench_report.errors import InputError
from collbench_report.files.results import KEY_COLUMNS, LATER_KEY_COLUMNS
from collbench_report.importing import imb, osu, osu_titles
from collbench_report.importing.imb_preamble import BANNER
from collbench_report.importing.log import Imported, Line, Section, read_lines
from collbench_report.importing.rank_counts import assign_rank_counts


def import_logs(paths: Sequence[Path], osu_ranks: Sequence[int], variant: str) -> Imported:
    """What cannot be read is left out with a note, unless that leaves nothing."""
    imported = Imported()
    logs = [_read_sections(path, imported) for path in paths]
    of_osu = [s for log in logs for s in log if osu_titles.TITLE.fullmatch(s.title.text)]
    ranks = assign_rank_counts(of_osu, osu_ranks, imported)
    for sections in logs:
        rows = list(_rows(sections, ranks, imported))
        for row in rows:
            row["variant"] = variant + row.pop("parameters")
        _name_launches(rows)
        imported.rows += rows
    if not imported.rows:
        raise InputError(f"{imported.notes[0]}; nothing to import")
    return imported


def _read_sections(path: Path, imported: Imported) -> list[Section]:
    try:
        sections = _sections(read_lines(path))
    except InputError as error:
        imported.notes.append(str(error))
        return []
    if all(BANNER.match(section.title.text) for section in sections):
        imported.notes.append(
            f"{path}: no title such as '# OSU MPI ... Test' or '# Benchmarking ...' in UTF-8"
        )
    return sections


def _sections(lines: Iterable[Line]) -> list[Section]:
    sections: list[Section] = []
    before_title: list[Line] = []
    for line in lines:
        if any(title.fullmatch(line.text) for title in (osu_titles.TITLE, imb.TITLE, BANNER)):
            sections.append(Section(line, before_title))
            before_title = []
        elif osu_titles.precedes_title(line.text):
            before_title.append(line)
        elif sections:
            sections[-1].body.append(line)
    return sections


def _rows(
    sections: Iterable[Section], ranks: dict[Line, int], imported: Imported
) -> Iterator[dict[str, str]]:
    preamble = ""
    for section in sections:
        note_count = len(imported.notes)
        if imb.TITLE.fullmatch(section.title.text):
            rows = imb.read_imb(section, preamble, imported)
        elif section.title in ranks:
            rows = osu.read_osu(section, ranks[section.title], imported)
        else:
            if BANNER.match(section.title.text):
                preamble = "\n".join(line.text for line in (section.title, *section.body))
            continue
        if not rows and len(imported.notes) == note_count:
            imported.note(section.title, "this benchmark printed no rows")
        yield from rows


def _name_launches(rows: list[dict[str, str]]) -> None:
    """The numbers name the launch, so a log imported twice counts once. A repeat is another."""
    digest = hashlib.sha256(repr(rows).encode()).hexdigest()[:12]
    seen: Counter[tuple[str | None, ...]] = Counter()
    for row in rows:
        key = tuple(row.get(column) for column in KEY_COLUMNS + LATER_KEY_COLUMNS)
        seen[key] += 1
        row["launch_id"] = f"I{digest}" + (f"-{seen[key]}" if seen[key] > 1 else "")
