"""OSU Micro-Benchmarks: a title, then for each datatype a header and a row per size."""

import re
from collections.abc import Hashable, Sequence

from collbench_report.collectives import COLLECTIVES
from collbench_report.errors import InputError
from collbench_report.importing import sizes
from collbench_report.importing.log import Imported, Line, Section
from collbench_report.importing.osu_titles import Benchmark, benchmark_of
from collbench_report.importing.rows import imported_row

_ACCELERATOR = re.compile(r"# ?OSU MPI-([A-Z]+) ")
_DATATYPE = re.compile(r"# ?Datatype: MPI_([A-Z]\w*)")
_MEMORY = re.compile(r"# ?Send Buffer on \w+ \((\w+)\) and Receive Buffer on \w+ \((\w+)\)")
_HEADER = re.compile(r"#.*latency ?\(us\)|#? ?(size|bytes|overall(?=\())\b.*\(.+\)", re.IGNORECASE)
_COLUMN = re.compile(r" ?((?:Transmit )?Size|Iterations|Validation|[^()]+\([^()]*\))")
_MEMORIES = {
    "H": "host",
    "D": "device",
    "M": "managed",
    "MH": "managed-on-host",
    "MD": "managed-on-device",
}
_TIMES = {
    "latency(us)": "rank_mean_us",
    "avglatency(us)": "rank_mean_us",
    "minlatency(us)": "rank_min_us",
    "maxlatency(us)": "rank_max_us",
    "purecomm.(us)": "rank_mean_us",
    "mincomm.(us)": "rank_min_us",
    "maxcomm.(us)": "rank_max_us",
}
_BANDWIDTH = re.compile(r"(bi-?)?bandwidth\(mb/s\)")


def experiment_of(section: Section) -> Hashable:
    """Equal for runs that may differ in nothing but their rank count."""
    stated = (line.text for line in section.body if _DATATYPE.match(line.text))
    return section.title.text, benchmark_of(section), *stated


def read_osu(section: Section, ranks: int, imported: Imported) -> list[dict[str, str]]:
    benchmark = benchmark_of(section)
    if benchmark is None:
        return []
    case = _case(section.title, benchmark, ranks)
    rows: list[dict[str, str]] = []
    table = _Table([], benchmark.collective)
    expects_header = True
    for line in section.body:
        if stated := _statement(line, case["collective"]):
            case |= stated
            expects_header = True
        elif _HEADER.match(line.text):
            # A header with neither a title nor a datatype above it is some other program's.
            names = _COLUMN.findall(line.text.lstrip("#")) if expects_header else []
            table = _Table([name.replace(" ", "").lower() for name in names], benchmark.collective)
        elif line.starts_as_a_row() and not line.text.isdigit():
            expects_header = expects_header and not table.columns
            try:
                rows.append(case | table.read_row(line))
            except InputError as error:
                imported.notes.append(str(error))
        else:
            imported.note_noise(line)
    rows = sizes.by_block(rows, section.title, imported)
    return [row | sizes.bandwidths(row, benchmark.neighbours) for row in rows]


class _Table:
    """OSU does not mark a table's end, but its sizes only grow."""

    def __init__(self, columns: Sequence[str], collective: str) -> None:
        self.collective = collective
        self.columns = ["mb/s" if _BANDWIDTH.fullmatch(name) else name for name in columns]
        if COLLECTIVES[collective].is_windowed:
            self.has_result = "mb/s" in self.columns
        else:
            self.has_result = "rank_mean_us" in map(_TIMES.get, columns)
        self.last_size = -1
        self.rows_out_of_order = 0

    def read_row(self, line: Line) -> dict[str, str]:
        if not self.has_result:
            raise line.fault("a row, but no header of this benchmark above it")
        result = _result(line, self.columns, self.collective)
        # One such row is a stray line. A second is the start of some other table.
        if int(result["bytes"]) <= self.last_size or self.rows_out_of_order > 1:
            self.rows_out_of_order += 1
            raise InputError(f"{line.where}: a row that does not continue the table above it")
        self.last_size, self.rows_out_of_order = int(result["bytes"]), 0
        if "transmitsize" in self.columns:
            result["parameters"] = ":datatype=derived"
        return result


def _case(title: Line, benchmark: Benchmark, ranks: int) -> dict[str, str]:
    row = imported_row(benchmark.collective, benchmark.mode, ranks, title.text.lstrip("# "))
    if COLLECTIVES[benchmark.collective].is_neighbourhood:
        row["pattern"] = benchmark.pattern
    if accelerator := _ACCELERATOR.match(title.text):
        row["buffers"] = accelerator[1].lower()
        row["memory"] = "managed" if accelerator[1] == "MANAGED" else "device"
    return row


def _statement(line: Line, collective: str) -> dict[str, str]:
    """The columns that a line above a table sets."""
    if datatype := _DATATYPE.match(line.text):
        is_plain_bytes = datatype[1] == "CHAR" and not COLLECTIVES[collective].reduces
        return {"type": "" if is_plain_bytes else datatype[1].lower()}
    if memory := _MEMORY.match(line.text):
        sides = (_MEMORIES.get(side, side.lower()) for side in memory.groups())
        return {"memory": "-to-".join(dict.fromkeys(sides))}
    return {}


def _result(line: Line, columns: Sequence[str], collective: str) -> dict[str, str]:
    cells = line.cells(columns)
    result = {"bytes": line.whole(cells.get("size", "0"))}
    if cells.get("validation", "pass").lower() != "pass":
        return result | {"status": "wrong", "reason": "OSU's validation failed"}
    if "iterations" in cells:
        result["samples"] = line.whole(cells["iterations"])
    if "overlap(%)" in cells:
        # Only -f shows whether -t asked for test calls.
        is_tested = float(line.time_us(cells.get("mpi_test(us)", "0.0"))) > 0
        column = "overlap_tested_pct" if is_tested else "overlap_pct"
        result[column] = line.percent(cells["overlap(%)"])
    if "mb/s" in cells:
        mb_s = line.rate(cells["mb/s"])
        if not mb_s:
            return result | sizes.TOO_SLOW
        result["rank_mean_us"] = sizes.message_time(collective, int(result["bytes"]), mb_s)
    return result | {_TIMES[name]: line.time_us(cells[name]) for name in cells if name in _TIMES}
