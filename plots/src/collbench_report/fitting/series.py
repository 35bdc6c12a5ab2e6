"""The rows that one formula describes: a variant under equal conditions, over sizes and ranks."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from statistics import median

from collbench_report.analysis.grouping import grouped
from collbench_report.analysis.placement import placement_key
from collbench_report.analysis.predictions import has_packet_loss
from collbench_report.case import MODE_FIELDS, describe_shared, sources_of, with_mode
from collbench_report.files.results import Timing
from collbench_report.fitting.formula import Point

_MIN_NOISE = 0.01
_MAX_NOISE = 0.05


@dataclass(frozen=True)
class Series:
    timings: list[Timing]

    @property
    def title(self) -> str:
        first = self.timings[0]
        return f"{with_mode(first.case.collective, [first.case])} {first.variant}"

    @property
    def source(self) -> str:
        return sources_of([self.timings[0].case])

    @property
    def conditions(self) -> str:
        return describe_shared([timing.case for timing in self.timings], MODE_FIELDS)

    def points(self) -> list[Point]:
        """A case that several launches measured counts once, at their median."""
        cases = grouped(self.timings, lambda timing: (timing.case.bytes, timing.case.ranks))
        return [
            Point(same[0].case.bytes, same[0].case.ranks, median(t.time_us.value for t in same))
            for same in cases
        ]

    def noise(self) -> float:
        """The usual relative error of a median: a 95% interval is about four of them wide."""
        widths = (
            (high - low) / time_us for time_us, low, high in (t.time_us for t in self.timings)
        )
        return min(max(median(widths) / 4, _MIN_NOISE), _MAX_NOISE)

    def lossy_points(self) -> int:
        return len({(t.case.bytes, t.case.ranks) for t in self.timings if has_packet_loss(t)})

    def extrapolated_points(self) -> int:
        """Those that `predict` priced beyond its platform."""
        flagged = (t for t in self.timings if "extrapolated:" in t.reason)
        return len({(t.case.bytes, t.case.ranks) for t in flagged})


def series_of(timings: Sequence[Timing]) -> list[Series]:
    placement = placement_key([timing.case for timing in timings])

    def key(timing: Timing) -> Hashable:
        return timing.variant, placement(timing.case, ("bytes",))

    return [Series(group) for group in grouped(timings, key)]
