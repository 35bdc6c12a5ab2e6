"""The case that both suites measure, in collbench's terms."""

_ROOTED = {"bcast", "gather", "gatherv", "reduce", "scatter", "scatterv", "pingpong"}
_REDUCTIONS = {"reduce", "allreduce", "reduce_scatter", "reduce_scatter_block"}
_PATTERNED = {"gatherv", "alltoallv"}
COLLECTIVES = {*_ROOTED, *_REDUCTIONS, *_PATTERNED}
COLLECTIVES |= {"allgather", "allgatherv", "alltoall", "barrier"}


def imported_row(collective: str, ranks: int, element: str, benchmark: str) -> dict[str, str]:
    reduces = collective in _REDUCTIONS
    return {
        "collective": collective,
        "variant": "native",
        "ranks": str(ranks),
        "type": element if reduces else "",
        "op": "sum" if reduces else "",
        "root": "0" if collective in _ROOTED else "",
        "pattern": "uniform" if collective in _PATTERNED else "",
        "arrival": "together",
        "start": "barrier",
        "buffers": "reused",
        "source": "imported",
        "status": "ok",
        "detail": benchmark,
    }
