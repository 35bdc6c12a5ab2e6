"""The case that both suites measure, in collbench's terms."""

from collbench_report.case import HOST_MEMORY
from collbench_report.kind import Kind

_ROOTED = {"bcast", "gather", "gatherv", "reduce", "scatter", "scatterv", "pingpong"}
REDUCTIONS = {"reduce", "allreduce", "reduce_scatter", "reduce_scatter_block"}
_PATTERNED = {"gatherv", "alltoallv"}
COLLECTIVES = {*_ROOTED, *REDUCTIONS, *_PATTERNED}
COLLECTIVES |= {"allgather", "allgatherv", "alltoall", "barrier"}


def imported_row(collective: str, ranks: int, benchmark: str) -> dict[str, str]:
    """`parameters` follow the variant's name. Both suites reduce floats by default."""
    reduces = collective in REDUCTIONS
    return {
        "collective": collective,
        "parameters": "",
        "kind": Kind.LIBRARY.value,
        "ranks": str(ranks),
        "type": "float" if reduces else "",
        "op": "sum" if reduces else "",
        "root": "0" if collective in _ROOTED else "",
        "pattern": "uniform" if collective in _PATTERNED else "",
        "arrival": "together",
        "start": "barrier",
        "buffers": "reused",
        "memory": HOST_MEMORY,
        "source": "imported",
        "status": "ok",
        "detail": benchmark,
    }
