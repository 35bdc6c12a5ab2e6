"""Calls that should be no slower than others which do their job or more."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto

from collbench_report.analysis.cells import Cell
from collbench_report.case import BLOCKING, NONBLOCKING, PERSISTENT, Case
from collbench_report.collectives import COLLECTIVES
from collbench_report.text import format_bytes


class _Holds(Enum):
    FOR_EQUAL_BLOCKS = auto()
    FOR_ANY_PATTERN = auto()
    # For equal blocks, and the substitute's size is that of all the blocks together.
    ON_THE_WHOLE_VECTOR = auto()


@dataclass(frozen=True)
class _Guideline:
    collective: str
    substitutes: tuple[str, ...]  # one after the other
    holds: _Holds = _Holds.FOR_EQUAL_BLOCKS


_GUIDELINES = (
    _Guideline("allreduce", ("reduce", "bcast")),
    _Guideline("reduce", ("allreduce",)),
    _Guideline("gather", ("gatherv",)),
    _Guideline("gather", ("allgather",)),
    _Guideline("scatter", ("scatterv",)),
    _Guideline("allgather", ("allgatherv",)),
    _Guideline("allgather", ("alltoall",)),
    _Guideline("allgatherv", ("alltoallv",)),
    _Guideline("alltoall", ("alltoallv",)),
    _Guideline("alltoallv", ("alltoallw",), _Holds.FOR_ANY_PATTERN),
    _Guideline("reduce_scatter_block", ("reduce_scatter",)),
    _Guideline("reduce_scatter_block", ("allreduce",), _Holds.ON_THE_WHOLE_VECTOR),
    _Guideline("reduce_scatter", ("allreduce",), _Holds.ON_THE_WHOLE_VECTOR),
    _Guideline("exscan", ("scan",)),
    _Guideline("neighbor_allgather", ("neighbor_allgatherv",)),
    _Guideline("neighbor_allgather", ("neighbor_alltoall",), _Holds.FOR_ANY_PATTERN),
    _Guideline("neighbor_alltoall", ("neighbor_alltoallv",)),
    _Guideline("neighbor_alltoallv", ("neighbor_alltoallw",), _Holds.FOR_ANY_PATTERN),
)
# A non-blocking call that is waited for at once does the job of either.
_MODES_WITHIN_NONBLOCKING = (BLOCKING, PERSISTENT)
# One collective has these and another lacks them.
_OWN_FIELDS = ("type", "op", "root")


@dataclass(frozen=True)
class Substitute:
    cell: Cell
    name: str  # of the cell, as far as it differs from the parts
    parts: list[Cell]
    parts_name: str
    note: str = ""


def substitutes_of(cells: Sequence[Cell]) -> Iterator[Substitute]:
    by_key: dict[Hashable, list[Cell]] = defaultdict(list)
    for cell in cells:
        by_key[_key(cell.case)].append(cell)

    def find(wanted: Case) -> Cell | None:
        return next((c for c in by_key.get(_key(wanted), ()) if _agrees(wanted, c.case)), None)

    for cell in cells:
        case = cell.case
        for guideline in (g for g in _GUIDELINES if g.collective == case.collective):
            size = _substitute_size(guideline, case)
            if size is None:
                continue
            found = [find(replace(case, collective=c, bytes=size)) for c in guideline.substitutes]
            if all(found):
                names = " + ".join(guideline.substitutes)
                note = f" of {format_bytes(size)}" if size != case.bytes else ""
                yield Substitute(cell, case.collective, list(filter(None, found)), names, note)
        if case.mode in _MODES_WITHIN_NONBLOCKING and (
            other := find(replace(case, mode=NONBLOCKING))
        ):
            yield Substitute(cell, case.mode, [other], NONBLOCKING)


def _key(case: Case) -> Hashable:
    """A regular collective has no pattern, and its blocks are those of `uniform`."""
    return case.without((*_OWN_FIELDS, "pattern")), case.pattern or "uniform"


def _agrees(wanted: Case, other: Case) -> bool:
    pairs = ((getattr(wanted, name), getattr(other, name)) for name in _OWN_FIELDS)
    return all(ours == theirs or not ours or theirs in ("", "byte") for ours, theirs in pairs)


def _substitute_size(guideline: _Guideline, case: Case) -> int | None:
    if guideline.holds is not _Holds.FOR_ANY_PATTERN and not _has_equal_blocks(case):
        return None
    if guideline.holds is _Holds.ON_THE_WHOLE_VECTOR:
        return case.bytes * case.communicator_ranks
    return case.bytes


def _has_equal_blocks(case: Case) -> bool:
    """A grid's edges are equal, but only a neighbourhood collective has no blocks besides them."""
    name = case.pattern.partition(":")[0]
    if name == "grid":
        return COLLECTIVES[case.collective].is_neighbourhood
    return name in ("", "uniform")
