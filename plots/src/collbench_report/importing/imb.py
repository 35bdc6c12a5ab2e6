"""Intel MPI Benchmarks: a title, the process count, a header, then a row per size."""

import re
from collections.abc import Callable, Sequence
from itertools import pairwise
from statistics import fmean

from collbench_report.analysis.grouping import grouped
from collbench_report.case import NO_SPLIT
from collbench_report.collectives import COLLECTIVES
from collbench_report.errors import InputError
from collbench_report.importing import sizes
from collbench_report.importing.imb_preamble import benchmark_of, case_of, sizes_whole_vectors
from collbench_report.importing.log import Imported, Line, Section

TITLE = re.compile(r"# ?Benchmarking (?:Multi-)?\w+.*")
_PROCESSES = re.compile(
    r"#processes = ([1-9]\d{0,8})|([1-9]\d{0,8}) groups of ([1-9]\d{0,8}) processes"
)
_FIRST_GROUP = re.compile(r"# ?Group 0 ?:((?: \d{1,9})+)")
_SKIPPED = re.compile(r"(time-out|out-of-mem|int-overflow)[.;]")
_REASONS = {
    "time-out": "IMB's time limit was over",
    "out-of-mem": "over IMB's memory limit",
    "int-overflow": "a count overflows IMB's int",
}
_TIMES = {
    "t[usec]": "rank_mean_us",
    "t_avg[usec]": "rank_mean_us",
    "t_pure[usec]": "rank_mean_us",
    "t_min[usec]": "rank_min_us",
    "t_max[usec]": "rank_max_us",
}
_OVER_GROUPS: dict[str, Callable[[list[float]], float]] = {
    "rank_mean_us": fmean,
    "rank_min_us": min,
    "rank_max_us": max,
    "overlap_pct": fmean,
}
# A checking build of IMB prints its largest error, which for sums of floats need not be 0.
_ROUNDING_DEFECT = 0.01


def read_imb(section: Section, preamble: str, imported: Imported) -> list[dict[str, str]]:
    """`preamble` is the banner and the calling sequence, which stand once above all tables."""
    name = section.title.text.partition("Benchmarking ")[2].split()[0].removeprefix("Multi-")
    benchmark = benchmark_of(name)
    if benchmark is None:
        imported.note_unsupported(section.title, f"IMB {name}")
        return []
    is_windowed = COLLECTIVES[benchmark[0]].is_windowed
    case: dict[str, str] = {}
    pairs = 1
    columns: list[str] = []
    rows: list[dict[str, str]] = []
    for line in section.body:
        if "All processes entering MPI_Finalize" in line.text:
            break
        if processes := _PROCESSES.search(line.text):
            ranks, groups = int(processes[1] or processes[3]), int(processes[2] or 1)
            case = case_of(name, benchmark, ranks, preamble)
            if is_windowed:
                # Rank r sends to rank r + pairs, so the pairs are those of `--split pairs`.
                pairs = max(ranks // 2, 1)
                case |= {"ranks": str(2 * pairs), "split": str(pairs)}
            if groups > 1:
                case |= _groups_at_once(case, groups, section)
        elif "#repetitions" in line.text:
            columns = line.text.lower().split()
        elif not line.starts_as_a_row():
            imported.note_noise(line)
        elif not case or not _has_result(columns, is_windowed):
            imported.note(line, "a row, but no #processes and header above it")
        else:
            try:
                rows.append(case | _result(line, columns, case["collective"], pairs))
            except InputError as error:
                imported.notes.append(str(error))
    if "group" in columns:
        rows = [_over_groups(same) for same in grouped(rows, lambda row: row["bytes"])]
    if COLLECTIVES[benchmark[0]].has_counts and sizes_whole_vectors(preamble):
        rows = sizes.by_block(rows, section.title, imported)
    return [row | sizes.bandwidths(row, neighbours=None) for row in rows]


def _groups_at_once(case: dict[str, str], groups: int, section: Section) -> dict[str, str]:
    """Groups are consecutive ranks unless -map deals them out. The first one shows which."""
    ranks = int(case["ranks"])
    listed = filter(None, (_FIRST_GROUP.match(line.text) for line in section.body))
    first = next(([int(rank) for rank in group[1].split()] for group in listed), [])
    steps = {after - before for before, after in pairwise(first)}
    split = f"{groups}:block" if steps <= {1} else str(groups) if steps == {groups} else ""
    if split and case["split"] == NO_SPLIT:
        return {"ranks": str(groups * ranks), "split": split}
    # They share the network in a way that --split cannot, so theirs is another experiment.
    return {"parameters": f"{case['parameters']}:groups={groups}"}


def _has_result(columns: Sequence[str], is_windowed: bool) -> bool:
    if is_windowed:
        return {"mbytes/sec", "msg/sec"} <= set(columns)
    return "rank_mean_us" in map(_TIMES.get, columns)


def _result(line: Line, columns: Sequence[str], collective: str, pairs: int) -> dict[str, str]:
    if skipped := _SKIPPED.search(line.text):
        size = line.whole(line.text[: skipped.start()].split()[-1])
        return {"bytes": size, "status": "skipped", "reason": _REASONS[skipped[1]]}
    cells = line.cells(columns)
    result = {"bytes": line.whole(cells.get("#bytes", "0"))}
    if float(line.time_us(cells.get("defects", "0.0"))) > _ROUNDING_DEFECT:
        return result | {"status": "wrong", "reason": f"IMB found defects of {cells['defects']}"}
    result["samples"] = line.whole(cells["#repetitions"])
    if "overlap[%]" in cells:
        result["overlap_pct"] = line.percent(cells["overlap[%]"])
    if COLLECTIVES[collective].is_windowed:
        return result | _message_time(line, cells, collective, pairs)
    return result | {_TIMES[name]: line.time_us(cells[name]) for name in cells if name in _TIMES}


def _message_time(line: Line, cells: dict[str, str], collective: str, pairs: int) -> dict[str, str]:
    """Both rates are sums over the pairs. The one with more digits gives the better time."""
    mb_s, messages_s = line.rate(cells["mbytes/sec"]), int(line.whole(cells["msg/sec"]))
    size = int(cells.get("#bytes", "0"))
    # Only this figure lacks decimals, so only the other can show that it was cut off.
    if abs(messages_s * size / 1e6 - mb_s) > 0.01 + size / 1e6:
        raise line.fault(f"{messages_s} messages a second are not {mb_s} MB/s")
    if messages_s > 100 * mb_s:
        size, mb_s = 1, messages_s / 1e6
    if not mb_s:
        return sizes.TOO_SLOW
    return {"rank_mean_us": sizes.message_time(collective, size, mb_s / pairs)}


def _over_groups(rows: Sequence[dict[str, str]]) -> dict[str, str]:
    """`-multi 1` prints a row for each group. They are one measurement, as under `-multi 0`."""
    if fault := next((row for row in rows if row["status"] != "ok"), None):
        return fault
    figures = {
        column: [float(row[column]) for row in rows] for column in _OVER_GROUPS if column in rows[0]
    }
    return rows[0] | {column: f"{_OVER_GROUPS[column](of):.3f}" for column, of in figures.items()}
