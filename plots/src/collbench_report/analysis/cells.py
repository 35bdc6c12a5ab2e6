"""A cell is the variants of one case in one launch. Only they are compared with each other."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

from collbench_report.analysis.grouping import grouped
from collbench_report.case import Case
from collbench_report.files.results import Estimate, Row, Timing
from collbench_report.variants import Family, family_of, without_parameters


@dataclass(frozen=True)
class Cell:
    case: Case
    launch_id: str
    timings: list[Timing]  # fastest first

    @cached_property
    def judged_by_harness(self) -> bool:
        """The harness sees per-round ratios. Without its verdict we have only the intervals."""
        return any(timing.verdict == "winner" for timing in self.timings)

    @cached_property
    def winner(self) -> Timing:
        return next((t for t in self.timings if t.verdict == "winner"), self.timings[0])

    @cached_property
    def ties(self) -> list[Timing]:
        others = [timing for timing in self.timings if timing is not self.winner]
        if self.judged_by_harness:
            return [timing for timing in others if timing.verdict == "tie"]
        return [timing for timing in others if timing.time_us.low <= self.winner.time_us.high]

    @cached_property
    def native(self) -> Timing | None:
        return self.best_of(Family.NATIVE)

    @cached_property
    def baseline(self) -> Timing | None:
        """`native`, or the best textbook variant where it cannot run, as under throttling."""
        return self.native or self.best_of(Family.TEXTBOOK)

    @cached_property
    def bound_us(self) -> float | None:
        return min((t.bound_us for t in self.timings if t.bound_us), default=None)

    @cached_property
    def by_variant(self) -> dict[str, Timing]:
        return {timing.variant: timing for timing in self.timings}

    def best_of(self, family: Family) -> Timing | None:
        return next((t for t in self.timings if family_of(t.variant) is family), None)

    def best_named(self, name: str) -> Timing | None:
        """The fastest variant of this name, whatever its parameters."""
        return next((t for t in self.timings if without_parameters(t.variant) == name), None)

    def gain(self, timing: Timing, over: Timing | None) -> Estimate | None:
        """How many times faster `timing` is. Only the harness's ratio has an interval."""
        if over is None or timing.time_us.value == 0:
            return None
        if over is self.native and timing.speedup:
            return timing.speedup
        ratio = over.time_us.value / timing.time_us.value
        return Estimate(ratio, ratio, ratio)

    def payback_calls(self, timing: Timing) -> float | None:
        """Calls until planning is earned back against the baseline; infinite for never."""
        if self.baseline is None or timing is self.baseline:
            return None
        if self.native and timing.payback_calls is not None:
            return timing.payback_calls
        if timing.setup_us is None:
            return None
        saved_us = self.baseline.time_us.value - timing.time_us.value
        return timing.setup_us / saved_us if saved_us > 0 else math.inf


def cells_of(rows: Iterable[Row]) -> list[Cell]:
    """The cells that have a valid time. Copies of a row count once."""
    timings = [row for row in dict.fromkeys(rows) if isinstance(row, Timing)]
    return [
        Cell(
            replace(launch[0].case, repeat=repeat),
            launch[0].launch_id,
            sorted(launch, key=lambda timing: (timing.time_us.value, timing.variant)),
        )
        for of_case in grouped(timings, lambda timing: timing.case)
        for repeat, launch in enumerate(_launches(of_case), start=1)
    ]


def _launches(timings: list[Timing]) -> list[list[Timing]]:
    """A variant seen twice starts another launch: ids may be empty, or rounded by a spreadsheet."""
    launches: list[dict[str, Timing]] = []
    for of_id in grouped(timings, lambda timing: timing.launch_id):
        launches.append({})
        for timing in of_id:
            if timing.variant in launches[-1]:
                launches.append({})
            launches[-1][timing.variant] = timing
    return [list(launch.values()) for launch in launches]
