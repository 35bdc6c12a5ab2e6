"""The case that both suites measure, in collbench's terms."""

from collbench_report.case import HOST_MEMORY, NO_SPLIT
from collbench_report.collectives import COLLECTIVES
from collbench_report.kind import Kind


def imported_row(collective: str, mode: str, ranks: int, benchmark: str) -> dict[str, str]:
    """`parameters` follow the variant's name. Both suites reduce floats by default."""
    spec = COLLECTIVES[collective]
    return {
        "collective": collective,
        "parameters": "",
        "kind": Kind.LIBRARY.value,
        "ranks": str(ranks),
        "type": "float" if spec.reduces else "",
        "op": "sum" if spec.reduces else "",
        "root": "0" if spec.has_root else "",
        "pattern": "uniform" if spec.has_counts else "",
        "arrival": "together",
        "start": "barrier",
        "buffers": "reused",
        "memory": HOST_MEMORY,
        "mode": mode,
        "split": NO_SPLIT,
        "source": "imported",
        "status": "ok",
        "detail": benchmark,
    }
