"""Cells that differ along one axis, and the variants worth following through them."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import partial
from statistics import fmean

from collbench_report.analysis.cells import Cell
from collbench_report.analysis.grouping import grouped
from collbench_report.analysis.placement import placement_key
from collbench_report.case import CLUSTER_SETTINGS, Case, file_or_name, setting_value
from collbench_report.kind import Kind
from collbench_report.text import format_bytes, shorten

_TOP_VARIANTS = 3


@dataclass(frozen=True)
class Axis:
    field: str
    title: str
    label: Callable[[Case], str]
    numeric: bool = True
    # Fields that a cluster's description derives from this one.
    derived_fields: tuple[str, ...] = ()


def _size_label(case: Case) -> str:
    return format_bytes(case.bytes)


def _ranks_label(case: Case) -> str:
    return str(case.ranks)


def _arrival_label(case: Case) -> str:
    return shorten(file_or_name(case.arrival), 28)


SIZE = Axis("bytes", "size", _size_label)
CLUSTER_AXES = {
    name: Axis(name, title, partial(setting_value, name), derived_fields=("speeds",))
    for name, (title, _) in CLUSTER_SETTINGS.items()
}
RANKS = Axis("ranks", "ranks", _ranks_label)
ARRIVAL = Axis("arrival", "arrival pattern", _arrival_label, numeric=False)


@dataclass(frozen=True)
class Sweep:
    axis: Axis
    cells: list[Cell]

    def positions(self) -> list[float]:
        """Numbers on a logarithmic scale, with 0 a step to the left; names evenly spaced."""
        if not self.axis.numeric:
            return [float(index) for index in range(len(self.cells))]
        values = [getattr(cell.case, self.axis.field) for cell in self.cells]
        minimum = min((value for value in values if value > 0), default=1)
        return [math.log2(value if value > 0 else minimum / 4) for value in values]


def sweeps_along(axis: Axis, cells: Sequence[Cell]) -> list[Sweep]:
    placement = placement_key(cell.case for cell in cells) if axis is RANKS else None

    def others(cell: Cell) -> Hashable:
        if placement:
            return placement(cell.case, ())
        return cell.case.without((axis.field, *(axis.derived_fields if cell.case.cluster else ())))

    on_axis = [cell for cell in cells if getattr(cell.case, axis.field) is not None]
    if axis.numeric:
        on_axis.sort(key=lambda cell: getattr(cell.case, axis.field))
    groups = grouped(on_axis, others)
    return [Sweep(axis, g) for g in groups if len({getattr(c.case, axis.field) for c in g}) > 1]


def size_series(cells: Sequence[Cell]) -> list[list[Cell]]:
    """Cells that differ only in size, smallest first; a lone size is a series too."""
    groups = grouped(cells, lambda cell: cell.case.without(("bytes",)))
    return [sorted(group, key=lambda cell: cell.case.bytes) for group in groups]


def ranked_variants(cells: Sequence[Cell]) -> list[str]:
    """Variants by cells won, then by cells run, then by mean slowdown against the winners."""
    wins = Counter(cell.winner.variant for cell in cells)
    slowdowns: dict[str, list[float]] = defaultdict(list)
    for cell in cells:
        for timing in cell.timings:
            gain = cell.gain(cell.winner, over=timing)
            slowdowns[timing.variant].append(math.log(gain.value) if gain and gain.value > 0 else 0)
    return sorted(slowdowns, key=lambda v: (-wins[v], -len(slowdowns[v]), fmean(slowdowns[v]), v))


def kinds_of(cells: Sequence[Cell]) -> dict[str, Kind]:
    return {timing.variant: timing.kind for cell in cells for timing in cell.timings}


def highlighted_variants(cells: Sequence[Cell]) -> list[str]:
    """The best few, every library, and each kind's best overall and in the last cell."""
    ranked, kinds = ranked_variants(cells), kinds_of(cells)
    chosen = {next((v for v in ranked if kinds[v] is kind), None) for kind in Kind}
    chosen |= {best.variant for kind in Kind if (best := cells[-1].best_of(kind))}
    chosen |= {variant for variant in ranked if kinds[variant] is Kind.LIBRARY}
    return [v for place, v in enumerate(ranked) if place < _TOP_VARIANTS or v in chosen]
