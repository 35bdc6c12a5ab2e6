"""What to use where: the fewest switches of variant along a size sweep that lose nothing clear."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile
from statistics import fmean

from collbench_report.analysis.cells import Cell
from collbench_report.files.results import Timing

# A smaller gain is not worth a change, however certain it is.
_MIN_GAIN = 1.05
# Without intervals there are no ties, and noise alone gives this much.
_MIN_GAIN_WITHOUT_INTERVAL = 1.1
# A variant that stalls in most calls but not all ties too, at three times the median.
_MAX_TIE_RATIO = 1.15


@dataclass(frozen=True)
class Advice:
    variant: str
    cells: list[Cell]  # consecutive sizes
    alternatives: list[str]  # as good at every one of them

    @property
    def timings(self) -> list[Timing]:
        return [cell.by_variant[self.variant] for cell in self.cells]

    def gains(self) -> list[float]:
        """Over each cell's baseline, where it has one."""
        gains = (cell.gain(cell.by_variant[self.variant], cell.baseline) for cell in self.cells)
        return [gain.value for gain in gains if gain and gain.value > 0]


def advise(series: Sequence[Cell], excluded: Collection[str] = ()) -> Iterator[Advice]:
    """The default stays wherever nothing clearly beats it. Distrusted variants are never named."""
    good = [_as_good_as_the_best(cell, excluded) for cell in series]
    first = 0
    while first < len(series):
        reach = {
            variant: len(list(takewhile(lambda names: variant in names, good[first:])))  # noqa: B023
            for variant in good[first]
        }
        if not reach:
            first += 1
            continue
        cells = list(series[first : first + max(reach.values())])
        lasting = [variant for variant in reach if reach[variant] == len(cells)]
        lasting.sort(key=lambda variant: (_only_chooses(variant, cells), _slowdown(variant, cells)))
        yield Advice(lasting[0], cells, lasting[1:])
        first += len(cells)


def _as_good_as_the_best(cell: Cell, excluded: Collection[str]) -> list[str]:
    eligible = [timing for timing in cell.timings if timing.variant not in excluded]
    if not eligible:
        return []
    best = eligible[0].time_us
    margin = _MIN_GAIN if best.low < best.high else _MIN_GAIN_WITHOUT_INTERVAL
    tied = {timing.variant for timing in cell.ties}
    good = [
        timing.variant
        for timing in eligible
        if timing.time_us.value
        <= best.value * (_MAX_TIE_RATIO if timing.variant in tied else margin)
    ]
    return [cell.native.variant] if cell.native and cell.native.variant in good else good


def _only_chooses(variant: str, cells: Sequence[Cell]) -> bool:
    return cells[0].by_variant[variant].variant_that_ran != variant


def _slowdown(variant: str, cells: Sequence[Cell]) -> float:
    return fmean(
        cell.by_variant[variant].time_us.value / (cell.timings[0].time_us.value or 1)
        for cell in cells
    )
