"""A cell is the variants of one case in one launch. Only they are compared with each other."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

from collbench_report.analysis.grouping import grouped
from collbench_report.case import Case
from collbench_report.files.results import Estimate, Row, Timing
from collbench_report.kind import Kind


@dataclass(frozen=True)
class Cell:
    case: Case
    launch_id: str
    timings: list[Timing]  # fastest first
    native: Timing | None  # the library's own choice; of several libraries, the first one read

    @cached_property
    def has_harness_verdict(self) -> bool:
        """The harness sees per-round ratios. Without its verdict we have only the intervals."""
        return any(timing.verdict == "winner" for timing in self.timings)

    @cached_property
    def winner(self) -> Timing:
        """If `auto` is first, the credit goes to the variant that it ran."""
        first = next((t for t in self.timings if t.verdict == "winner"), self.timings[0])
        return self.by_variant.get(first.variant_that_ran, first)

    @cached_property
    def ties(self) -> list[Timing]:
        others = [timing for timing in self.timings if timing is not self.winner]
        if self.has_harness_verdict:
            return [timing for timing in others if timing.verdict in ("winner", "tie")]
        return [timing for timing in others if timing.time_us.low <= self.winner.time_us.high]

    @cached_property
    def baseline(self) -> Timing | None:
        """`native`, or the best textbook variant where it cannot run, as under throttling."""
        return self.native or self.best_of(Kind.TEXTBOOK)

    @cached_property
    def bound_us(self) -> float | None:
        return min((t.bound_us for t in self.timings if t.bound_us), default=None)

    @cached_property
    def by_variant(self) -> dict[str, Timing]:
        return {timing.variant: timing for timing in self.timings}

    def of_kind(self, kind: Kind) -> list[Timing]:
        return [timing for timing in self.timings if timing.kind is kind]

    def best_of(self, kind: Kind) -> Timing | None:
        return next(iter(self.of_kind(kind)), None)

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
            next((timing for timing in launch if timing.kind is Kind.LIBRARY), None),
        )
        for of_case in grouped(timings, lambda timing: timing.case)
        for repeat, launch in enumerate(_launches(of_case), start=1)
    ]


def _launches(timings: list[Timing]) -> list[list[Timing]]:
    """A variant seen twice starts another launch: ids may be empty, or rounded by a spreadsheet."""
    if timings[0].case.source == "imported":
        return _imported_launches(timings)
    launches: list[dict[str, Timing]] = []
    for of_id in grouped(timings, lambda timing: timing.launch_id):
        launches.append({})
        for timing in of_id:
            if timing.variant in launches[-1]:
                launches.append({})
            launches[-1][timing.variant] = timing
    return [list(launch.values()) for launch in launches]


def _imported_launches(timings: list[Timing]) -> list[list[Timing]]:
    """Each library has a log of its own, so their first launches go together, and so on."""
    launches: dict[int, list[Timing]] = {}
    seen: Counter[str] = Counter()
    for timing in timings:
        launches.setdefault(seen[timing.variant], []).append(timing)
        seen[timing.variant] += 1
    return list(launches.values())
