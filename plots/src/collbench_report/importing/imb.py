"""Intel MPI Benchmarks: a title, the process count, a header, then a row per size."""

import re
from collections.abc import Callable, Sequence
from statistics import fmean

from collbench_report.analysis.grouping import grouped
from collbench_report.errors import InputError
from collbench_report.importing.imb_preamble import case_of
from collbench_report.importing.log import Imported, Line, Section
from collbench_report.importing.rows import COLLECTIVES

TITLE = re.compile(r"# ?Benchmarking (?:Multi-)?\w+.*")
_PROCESSES = re.compile(r"#processes = (\d{1,9})|(\d{1,9}) groups of (\d{1,9}) processes")
_SKIPPED = re.compile(r"(time-out|out-of-mem|int-overflow)[.;]")
_REASONS = {
    "time-out": "IMB's time limit was over",
    "out-of-mem": "over IMB's memory limit",
    "int-overflow": "a count overflows IMB's int",
}
_TIMES = {
    "t[usec]": "rank_mean_us",
    "t_avg[usec]": "rank_mean_us",
    "t_min[usec]": "rank_min_us",
    "t_max[usec]": "rank_max_us",
}
_OVER_GROUPS: dict[str, Callable[[list[float]], float]] = {
    "rank_mean_us": fmean,
    "rank_min_us": min,
    "rank_max_us": max,
}
# A checking build of IMB prints its largest error, which for sums of floats need not be 0.
_ROUNDING_DEFECT = 0.01


def read_imb(section: Section, preamble: str, imported: Imported) -> list[dict[str, str]]:
    """`preamble` is the banner and the calling sequence, which stand once above all tables."""
    name = section.title.text.partition("Benchmarking ")[2].split()[0].removeprefix("Multi-")
    if name.lower() not in COLLECTIVES:
        imported.note_unsupported(section.title, f"IMB {name}")
        return []
    case: dict[str, str] = {}
    columns: list[str] = []
    rows: list[dict[str, str]] = []
    for line in section.body:
        if "All processes entering MPI_Finalize" in line.text:
            break
        if processes := _PROCESSES.search(line.text):
            case = case_of(name, int(processes[1] or processes[3]), preamble)
            if processes[2]:
                # Groups that run at once share the network, so theirs is another experiment.
                case["parameters"] += f":groups={processes[2]}"
        elif "#repetitions" in line.text:
            columns = line.text.lower().split()
        elif not line.starts_as_a_row():
            imported.note_noise(line)
        elif not case or "rank_mean_us" not in map(_TIMES.get, columns):
            imported.note(line, "a row, but no #processes and header above it")
        else:
            try:
                rows.append(case | _result(line, columns))
            except InputError as error:
                imported.notes.append(str(error))
    if "group" in columns:
        return [_over_groups(same) for same in grouped(rows, lambda row: row["bytes"])]
    return rows


def _result(line: Line, columns: Sequence[str]) -> dict[str, str]:
    if skipped := _SKIPPED.search(line.text):
        size = line.whole(line.text[: skipped.start()].split()[-1])
        return {"bytes": size, "status": "skipped", "reason": _REASONS[skipped[1]]}
    cells = line.cells(columns)
    result = {"bytes": line.whole(cells.get("#bytes", "0"))}
    if float(line.time_us(cells.get("defects", "0.0"))) > _ROUNDING_DEFECT:
        return result | {"status": "wrong", "reason": f"IMB found defects of {cells['defects']}"}
    result["samples"] = line.whole(cells["#repetitions"])
    return result | {_TIMES[name]: line.time_us(cells[name]) for name in cells if name in _TIMES}


def _over_groups(rows: Sequence[dict[str, str]]) -> dict[str, str]:
    """`-multi 1` prints a row for each group. They are one measurement, as under `-multi 0`."""
    if fault := next((row for row in rows if row["status"] != "ok"), None):
        return fault
    times_us = {
        column: [float(row[column]) for row in rows] for column in _OVER_GROUPS if column in rows[0]
    }
    return rows[0] | {column: f"{_OVER_GROUPS[column](us):.3f}" for column, us in times_us.items()}
