"""Cells that differ only in their mode, or only in their split."""

from collections.abc import Sequence

from collbench_report.analysis.cells import Cell
from collbench_report.analysis.grouping import grouped
from collbench_report.case import MODES, Case


def side_by_side(field: str, cells: Sequence[Cell]) -> list[list[Cell]]:
    """Groups of two or more, each with the plain call first."""
    groups = grouped(cells, lambda cell: cell.case.without((field,)))
    return [sorted(group, key=lambda cell: _order(cell.case)) for group in groups if len(group) > 1]


def label(field: str, case: Case) -> str:
    return case.mode if field == "mode" else f"split {case.split}"


def labels(field: str, cells: Sequence[Cell]) -> list[str]:
    return list(dict.fromkeys(label(field, c) for c in sorted((c.case for c in cells), key=_order)))


def _order(case: Case) -> tuple[int, int, str]:
    return MODES.index(case.mode), case.communicators, case.split
