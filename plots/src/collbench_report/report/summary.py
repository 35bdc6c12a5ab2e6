"""The page's opening: what to use where, and what that gains over the default."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import geometric_mean

from collbench_report.analysis.advice import Advice, advise
from collbench_report.analysis.cells import Cell
from collbench_report.analysis.grouping import grouped
from collbench_report.analysis.sweeps import size_series
from collbench_report.case import describe, describe_shared, sources_of, varying_fields
from collbench_report.files.results import Row
from collbench_report.kind import Kind
from collbench_report.report.tables import NONE, SOURCE_MEANINGS, Entry, Table, where_measured
from collbench_report.text import counted, format_bytes, format_ratio, format_time, some_of


@dataclass(frozen=True)
class Summary:
    headline: str
    table: Table


def summaries(cells: Sequence[Cell], rows: Sequence[Row]) -> list[Summary]:
    wrong: dict[str, set[str]] = defaultdict(set)
    for row in rows:
        if row.status == "wrong":
            wrong[row.case.collective].add(row.variant)
    found = []
    for group in grouped(cells, where_measured):
        cases = [cell.case for cell in group]
        lines: list[dict[str, Entry]] = []
        advice: list[Advice] = []
        for of_collective in grouped(group, lambda cell: cell.case.collective):
            own = [cell.case for cell in of_collective]
            # What varies among all collectives, less what each of them merely has or lacks.
            named = varying_fields(own) | (varying_fields(cases) - {"type", "op", "root"})
            for series in size_series(of_collective):
                for place, item in enumerate(advise(series, wrong[own[0].collective])):
                    lines.append(_line(item, named - {"bytes"}, continued=place > 0))
                    advice.append(item)
        source = sources_of(cases)
        notes = (
            [f"Source {source}: {SOURCE_MEANINGS[source]}."] if source in SOURCE_MEANINGS else []
        )
        if any(wrong[case.collective] for case in cases):
            notes.append("A variant that gave a wrong result at any size is never advised.")
        if two := next((cell for cell in group if len(cell.of_kind(Kind.LIBRARY)) > 1), None):
            first = two.native.variant if two.native else ""
            notes.append(f"Of several libraries, the first one read ({first}) stands for native.")
        table = Table(source, describe_shared(cases), lines, notes)
        found.append(Summary(_headline(advice), table))
    return found


def _headline(advice: Sequence[Advice]) -> str:
    compared = [
        (cell, timing, gain.value)
        for item in advice
        for cell, timing in zip(item.cells, item.timings, strict=True)
        if len(cell.timings) > 1 and (gain := cell.gain(timing, cell.native)) and gain.value > 0
    ]
    if not compared:
        return ""
    better = [entry for entry in compared if entry[1] is not entry[0].native]
    if not better:
        return f"Nothing clearly beats the library's default in {counted(len(compared), 'case')}."
    cell, _, max_gain = max(better, key=lambda entry: entry[2])
    if len(compared) == 1:
        return f"The library's default is beaten by {format_ratio(max_gain)}."
    mean = geometric_mean(gain for _, _, gain in compared)
    return (
        f"The library's default is beaten in {len(better):,} of {counted(len(compared), 'case')}. "
        f"Gain over all: {format_ratio(mean)} in geometric mean, up to "
        f"{format_ratio(max_gain)} ({cell.case.collective}, {format_bytes(cell.case.bytes)})."
    )


def _line(advice: Advice, named: set[str], continued: bool) -> dict[str, Entry]:
    case = advice.cells[0].case
    times_us = [timing.time_us.value for timing in advice.timings]
    if all(len(cell.timings) == 1 for cell in advice.cells):
        why = "the only one measured"
    elif advice.timings[0] is advice.cells[0].native:
        why = "nothing clearly beats the default"
    else:
        why = f"as good: {some_of(advice.alternatives, 2)}" if advice.alternatives else ""
    name = some_of(list(dict.fromkeys(timing.label for timing in advice.timings)), 3)
    return {
        "Collective": Entry("", "", "continued")
        if continued
        else Entry(case.collective, describe(case, named)),
        "Sizes": Entry(_range([format_bytes(cell.case.bytes) for cell in advice.cells])),
        "Use": Entry(name, why, advice.timings[0].kind.value),
        "Gain over native": _gain(advice),
        "Time": Entry(_range([format_time(time_us) for time_us in times_us])),
    }


def _gain(advice: Advice) -> Entry:
    gains = sorted(advice.gains())
    words = _range([format_ratio(gain) for gain in gains]) if gains else ""
    if not all(cell.native for cell in advice.cells):
        return Entry("no native row", words and f"{words} over the best textbook variant")
    if not gains or advice.timings[0] is advice.cells[0].native:
        return Entry(NONE)
    return Entry(words, style="gain")


def _range(values: Sequence[str]) -> str:
    return " to ".join(dict.fromkeys((values[0], values[-1])))
