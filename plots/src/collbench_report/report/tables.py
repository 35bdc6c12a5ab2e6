"""The page's tables, as plain text that the template escapes."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from collbench_report.analysis.bounds import why_under_the_bound
from collbench_report.analysis.cells import Cell
from collbench_report.analysis.grouping import grouped
from collbench_report.case import describe, describe_shared, sources_of, varying_fields
from collbench_report.files.results import STATUSES, Row, Timing
from collbench_report.kind import Kind
from collbench_report.text import (
    counted,
    format_bandwidth,
    format_bytes,
    format_percent,
    format_ratio,
    format_time,
    some_of,
)

NONE = "–"
SOURCE_MEANINGS = {
    "measured": "real MPI on the nodes as they are",
    "throttled": "real MPI, with collbench slowing its own steps on the slow ranks",
    "lab": "real MPI over TCP between network namespaces with shaped links",
    "simulated": "SimGrid SMPI; native rows are SimGrid's port of the library's algorithms",
    "predicted": "a cost model; nothing was run",
    "imported": "OSU's or IMB's output; its times are means over ranks, not the last rank's",
}


@dataclass(frozen=True)
class Entry:
    """A table cell: a value with small print below it."""

    value: str
    note: str = ""
    style: str = ""


BLANK = Entry("")


@dataclass(frozen=True)
class Table:
    source: str
    conditions: str
    rows: list[dict[str, Entry]]  # by column title
    notes: list[str]
    left_out: int = 0


@dataclass(frozen=True)
class Problem:
    status: str
    source: str
    reason: str
    variants: str
    cases: str
    count: int


def where_measured(cell: Cell) -> tuple[str, str, str]:
    return cell.case.source, cell.case.cluster, cell.case.library


def winner_tables(cells: Sequence[Cell], max_rows: int) -> list[Table]:
    tables = []
    for group in grouped(cells, where_measured):
        cases = [cell.case for cell in group]
        varying = varying_fields(cases) - {"bytes"}
        source = sources_of(cases)
        rows = without_empty_columns([_winner_row(cell, varying) for cell in group[:max_rows]])
        left_out = len(group) - len(rows)
        tables.append(Table(source, describe_shared(cases), rows, _notes(group), left_out))
    return tables


def problems(rows: Sequence[Row]) -> list[Problem]:
    """Rows without a valid time, grouped by their reason, the gravest first."""
    invalid = [row for row in dict.fromkeys(rows) if not isinstance(row, Timing)]
    invalid.sort(key=lambda row: STATUSES.index(row.status))
    found = []
    for group in grouped(invalid, lambda row: (row.status, row.case.source, row.reason)):
        first = group[0]
        variants = some_of(list(dict.fromkeys(row.variant for row in group)), 8)
        cases = dict.fromkeys(f"{row.case.collective} ({describe(row.case)})" for row in group)
        source, where = sources_of([first.case]), some_of(list(cases), 2)
        found.append(Problem(first.status, source, first.reason, variants, where, len(group)))
    return found


def without_empty_columns(rows: list[dict[str, Entry]]) -> list[dict[str, Entry]]:
    """An empty column is one that has only BLANK, which the other columns show as NONE."""
    titles = [title for title in (rows[0] if rows else ()) if any(r[title] != BLANK for r in rows)]
    return [{t: Entry(NONE) if row[t] == BLANK else row[t] for t in titles} for row in rows]


def overlap_entry(timing: Timing | None) -> Entry:
    if timing is None or not timing.has_overlap:
        return BLANK
    plain, tested = timing.overlap_pct, timing.overlap_tested_pct
    note = "" if tested is None else f"{format_percent(tested)} with test calls"
    return Entry(NONE if plain is None else format_percent(plain), note)


def _figure(value: float | None, formatter: Callable[[float], str]) -> Entry:
    return Entry(formatter(value)) if value else BLANK


def _winner_row(cell: Cell, varying: set[str]) -> dict[str, Entry]:
    winner = cell.winner
    time_us = winner.time_us
    interval = f"{format_time(time_us.low)} to {format_time(time_us.high)}"
    ties = [timing.variant for timing in cell.ties]
    return {
        "Case": Entry(
            f"{cell.case.collective} {format_bytes(cell.case.bytes)}", describe(cell.case, varying)
        ),
        "Winner": Entry(winner.label, winner.detail, winner.kind.value),
        "Tied with it": Entry("" if ties else NONE, some_of(ties, 6)),
        "Time": Entry(format_time(time_us.value), interval if time_us.low < time_us.high else ""),
        "Gain over native": _gain_over_baseline(cell),
        "Gain over best native-*": _gain(cell, cell.best_of(Kind.LIBRARY_FORCED)),
        "Time over bound": _over_bound(cell),
        "Share of bound": _figure(winner.bound_share_pct, format_percent),
        "Bus bandwidth": _figure(winner.busbw_mb_s, format_bandwidth),
        "Overlap": overlap_entry(winner),
        "Planning paid back": _payback(cell),
    }


def _gain(cell: Cell, over: Timing | None) -> Entry:
    gain = cell.gain(cell.winner, over)
    if over is None or gain is None:
        return Entry(NONE)
    notes = [] if over is cell.native else [over.variant]
    if gain.low < gain.high:
        notes.append(f"{format_ratio(gain.low)} to {format_ratio(gain.high)}")
    if over in cell.ties:
        notes.append("a tie")
    clear = over is not cell.winner and over not in cell.ties
    return Entry(format_ratio(gain.value), ", ".join(notes), "gain" if clear else "")


def _gain_over_baseline(cell: Cell) -> Entry:
    entry = _gain(cell, cell.baseline)
    if cell.native:
        return entry
    return Entry("no native row", entry.note and f"{entry.value} over textbook {entry.note}")


def _over_bound(cell: Cell) -> Entry:
    if not cell.bound_us:
        return Entry(NONE)
    return Entry(
        format_ratio(cell.winner.time_us.value / cell.bound_us), format_time(cell.bound_us)
    )


def _payback(cell: Cell) -> Entry:
    calls, setup_us = cell.payback_calls(cell.winner), cell.winner.setup_us
    if calls is None:
        return Entry(NONE)
    value = "never" if math.isinf(calls) else f"after {counted(max(1, math.ceil(calls)), 'call')}"
    return Entry(value, "" if setup_us is None else f"set-up {format_time(setup_us)}")


def _notes(cells: Sequence[Cell]) -> list[str]:
    notes = []
    if not all(cell.native for cell in cells):
        throttled = cells[0].case.source == "throttled"
        cause = "Throttling cannot slow the MPI library's own collectives. " if throttled else ""
        notes.append(
            f"{cause}Without a native row, gain and payback count against the cell's best "
            "textbook variant, if it has one."
        )
    if any(len(cell.timings) > 1 and not cell.has_harness_verdict for cell in cells):
        notes.append("Where the file gives no verdict, variants tie if their intervals overlap.")
    if any(cell.case.repeat > 1 for cell in cells):
        notes.append("A case that was launched again has a row per launch; they are not pooled.")
    notes += filter(None, [why_under_the_bound(cells)])
    drops = [t.switch_drops for cell in cells for t in cell.timings if t.switch_drops is not None]
    if drops and not any(drops):
        notes.append("The switch dropped no packets.")
    return notes
