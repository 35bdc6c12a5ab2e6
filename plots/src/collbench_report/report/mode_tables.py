"""The table that sets a variant's modes side by side."""

from collections.abc import Sequence

from collbench_report.analysis.cells import Cell
from collbench_report.analysis.grouping import grouped
from collbench_report.analysis.modes import side_by_side
from collbench_report.case import (
    MODES,
    NONBLOCKING,
    PERSISTENT,
    describe,
    describe_shared,
    sources_of,
    varying_fields,
)
from collbench_report.files.results import Timing
from collbench_report.report.tables import BLANK, Entry, Table, overlap_entry, without_empty_columns
from collbench_report.text import format_bytes, format_ratio, format_time


def mode_tables(cells: Sequence[Cell], max_rows: int) -> list[Table]:
    """A row for `native` and for each variant that wins in one of the modes."""
    tables = []
    comparable = side_by_side("mode", cells)
    for groups in grouped(comparable, lambda group: (group[0].case.source, group[0].case.cluster)):
        cases = [cell.case for group in groups for cell in group]
        named = varying_fields(cases) - {"bytes", "mode"}
        rows = [_row(group, variant, named) for group in groups for variant in _variants(group)]
        shown = without_empty_columns(rows[:max_rows])
        tables.append(
            Table(sources_of(cases), describe_shared(cases), shown, [], len(rows) - len(shown))
        )
    return tables


def _variants(cells: Sequence[Cell]) -> list[str]:
    timings = [*(cell.native for cell in cells), *(cell.winner for cell in cells)]
    return list(dict.fromkeys(timing.variant for timing in timings if timing))


def _row(cells: Sequence[Cell], variant: str, named: set[str]) -> dict[str, Entry]:
    by_mode = {c.case.mode: c.by_variant[variant] for c in cells if variant in c.by_variant}
    first = next(iter(by_mode.values()))
    case = cells[0].case
    return {
        "Case": Entry(f"{case.collective} {format_bytes(case.bytes)}", describe(case, named)),
        "Variant": Entry(variant, style=first.kind.value),
        **{mode.capitalize(): _time(by_mode.get(mode), first) for mode in MODES},
        "Overlap": overlap_entry(by_mode.get(NONBLOCKING)),
    }


def _time(timing: Timing | None, first: Timing) -> Entry:
    if timing is None:
        return BLANK
    notes = []
    if timing is not first and first.time_us.value > 0:
        notes.append(
            f"{format_ratio(timing.time_us.value / first.time_us.value)} {first.case.mode}"
        )
    if timing.case.mode == PERSISTENT and timing.setup_us:
        notes.append(f"set-up {format_time(timing.setup_us)}")
    return Entry(format_time(timing.time_us.value), ", ".join(notes))
