"""The same cases under several MPI libraries."""

from collections.abc import Callable, Sequence

from collbench_report.analysis.cells import Cell
from collbench_report.analysis.grouping import grouped
from collbench_report.files.released_kinds import names_the_library
from collbench_report.files.results import Timing
from collbench_report.kind import Kind

_OF_THE_LIBRARY = (Kind.LIBRARY, Kind.LIBRARY_FORCED)


def _best_of_ours(cell: Cell) -> Timing | None:
    """Where `auto` chose the library, its time is not ours."""
    ours = (t for t in cell.timings if t.kind not in _OF_THE_LIBRARY)
    return next((t for t in ours if not names_the_library(t.variant_that_ran)), None)


CONTENDERS: dict[str, Callable[[Cell], Timing | None]] = {
    "default": lambda cell: cell.native,
    "best forced": lambda cell: cell.best_of(Kind.LIBRARY_FORCED),
    "collbench": _best_of_ours,
}


def under_several_libraries(cells: Sequence[Cell]) -> list[list[Cell]]:
    """Cells that differ only in their library, for each case that has several."""
    named = (cell for cell in cells if cell.case.library)
    groups = grouped(named, lambda cell: cell.case.without(("library",)))
    return [group for group in groups if len(group) > 1]
