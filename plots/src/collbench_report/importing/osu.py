"""OSU Micro-Benchmarks: a title, perhaps a datatype, a header, then a row per size."""

import re
from collections.abc import Sequence

from collbench_report.errors import InputError
from collbench_report.importing.log import Findings, Line
from collbench_report.importing.rows import COLLECTIVES, imported_row

TITLE = re.compile(r"# ?(OSU .* Test(?: v[\w.]+)?)")
_SUBJECT = re.compile(r"OSU MPI(?:-\w+)? (.*?) ?(?:Personalized Exchange )?Latency Test")
_ACCELERATOR = re.compile(r"OSU MPI-(CUDA|ROCM|OPENACC|SYCL) ")
_DATATYPE = re.compile(r"# ?Datatype: MPI_(\w+)")
_COLUMN = re.compile(r" ?((?:Transmit )?Size|Iterations|Validation|[^()]+\([^()]*\))")
_NAMES = {"": "pingpong", "broadcast": "bcast"}
_TIMES = {
    "latency(us)": "rank_mean_us",
    "avglatency(us)": "rank_mean_us",
    "minlatency(us)": "rank_min_us",
    "maxlatency(us)": "rank_max_us",
}


def read_osu(title: Line, body: Sequence[Line], ranks: int | None, findings: Findings) -> None:
    benchmark = title.text.lstrip("# ")
    collective = _collective(benchmark)
    if collective is None:
        findings.leave_out(title, benchmark)
        return
    if collective == "pingpong":
        ranks = 2
    if ranks is None:
        raise InputError(f"{title.where}: OSU does not print its rank count; give it with --ranks")

    columns: list[str] = []
    element = ""
    for line in body:
        if datatype := _DATATYPE.match(line.text):
            element = datatype[1].lower()
        elif line.text.startswith("#") and "(us)" in line.text:
            names = _COLUMN.findall(line.text.lstrip("#"))
            columns = [name.replace(" ", "").lower() for name in names]
        elif line.starts_as_a_row():
            if "rank_mean_us" not in map(_TIMES.get, columns):
                raise line.fault("a row, but no header with an average latency above it")
            # Before it named its datatype, OSU reduced floats.
            row = imported_row(collective, ranks, element or "float", benchmark)
            if accelerator := _ACCELERATOR.match(benchmark):
                # Or a run on device memory would pass for another launch of the host's.
                row["buffers"] = accelerator[1].lower()
            findings.rows.append(row | _result(line, columns))
            if "size" not in columns:
                return  # a barrier has one row
        else:
            findings.pass_over(line)


def _collective(benchmark: str) -> str | None:
    subject = _SUBJECT.match(benchmark)
    if subject is None:
        return None
    name = subject[1].lower().replace("-", "")
    name = _NAMES.get(name, name)
    return name if name in COLLECTIVES else None


def _result(line: Line, columns: Sequence[str]) -> dict[str, str]:
    cells = line.cells(columns)
    result = {"bytes": line.whole(cells.get("size", "0"))}
    if cells.get("validation", "pass").lower() != "pass":
        return result | {"status": "wrong", "reason": "OSU's validation failed"}
    if "iterations" in cells:
        result["samples"] = line.whole(cells["iterations"])
    return result | {_TIMES[name]: line.time_us(cells[name]) for name in cells if name in _TIMES}
