"""The table and the figures that set MPI libraries side by side."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from collbench_report.analysis.cells import Cell
from collbench_report.analysis.grouping import grouped
from collbench_report.analysis.libraries import CONTENDERS, under_several_libraries
from collbench_report.case import describe, describe_shared, sources_of, varying_fields
from collbench_report.figures.libraries import draw_library_bars, draw_library_curves
from collbench_report.report.render import Drawing, section_and_heading
from collbench_report.report.tables import BLANK, Entry, Table, without_empty_columns
from collbench_report.text import format_bytes, format_time


def library_tables(cells: Sequence[Cell]) -> list[Table]:
    tables = []
    compared = under_several_libraries(cells)
    for groups in grouped(compared, lambda group: (group[0].case.source, group[0].case.cluster)):
        cases = [cell.case for group in groups for cell in group]
        varying = varying_fields(cases) - {"bytes", "library"}
        rows = [_library_row(cell, varying, cell is group[0]) for group in groups for cell in group]
        note = "Each library had its own launch, so only the times within a row took turns."
        tables.append(
            Table(sources_of(cases), describe_shared(cases), without_empty_columns(rows), [note])
        )
    return tables


def library_figures(cells: Sequence[Cell]) -> Iterator[Drawing]:
    compared = sorted(under_several_libraries(cells), key=lambda group: group[0].case.bytes)
    for series in grouped(compared, lambda group: group[0].case.without(("bytes", "library"))):
        views = [("MPI libraries", series[-1], partial(draw_library_bars, cells=series[-1]))]
        if len(series) > 1:
            shown = [cell for group in series for cell in group]
            views.append(
                ("MPI libraries by size", shown, partial(draw_library_curves, cases=series))
            )
        for subject, shown, draw in views:
            section, heading = section_and_heading(subject, shown)
            names = ", ".join(dict.fromkeys(cell.case.library for cell in shown))
            yield Drawing(
                section, replace(heading, conditions=f"{heading.conditions} · {names}"), draw
            )


def _library_row(cell: Cell, varying: set[str], is_first: bool) -> dict[str, Entry]:
    case = cell.case
    title = Entry(f"{case.collective} {format_bytes(case.bytes)}", describe(case, varying))
    row = {"Case": title if is_first else Entry("", "", "continued"), "MPI": Entry(case.library)}
    for name, pick in CONTENDERS.items():
        timing = pick(cell)
        row[name] = Entry(format_time(timing.time_us.value), timing.label) if timing else BLANK
    return row
