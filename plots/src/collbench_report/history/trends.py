"""Each case's times over the nights: its steps, and its drift from the baseline."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise, takewhile
from statistics import fmean

from collbench_report.comparison.conditions import Conditions, is_deterministic
from collbench_report.comparison.launches import Benchmark
from collbench_report.comparison.statistics import (
    exact_ratio,
    log_time,
    typical_time,
)
from collbench_report.comparison.verdicts import Finding, Thresholds, Verdict
from collbench_report.files.results import Estimate
from collbench_report.history.drift import MIN_DIFFERENCES, drift_of_ratios, drift_of_times
from collbench_report.history.nights import Night

# Nights that are averaged at each end. More would blur a drift.
_WINDOW = 3


@dataclass(frozen=True)
class Point:
    night: Night
    finding: Finding
    time_us: float

    @property
    def is_step(self) -> bool:
        """Old and new build differed on the same night, so the code changed and not the machine."""
        return self.finding.verdict in (Verdict.SLOWER, Verdict.FASTER)

    @property
    def log_ratio(self) -> float:
        return math.log(self.finding.ratio.value) if self.finding.ratio else 0.0


@dataclass(frozen=True)
class Trend:
    benchmark: Benchmark
    conditions: Conditions
    points: list[Point]
    since_baseline: list[Point]
    is_current: bool  # measured in the latest night
    baseline_us: float | None = None
    drift: Estimate | None = None
    verdict: Verdict = Verdict.INCONCLUSIVE

    @property
    def ratio_by_code(self) -> float:
        """What the nightly comparisons add up to. The rest of the drift is the machine's."""
        return math.exp(sum(point.log_ratio for point in _chained(self.since_baseline)))


def trends_of(nights: Sequence[Night], baseline: Night, thresholds: Thresholds) -> list[Trend]:
    """A case has one trend for each kind of node, MPI and placement that it has run on."""
    series: dict[tuple[Benchmark, Conditions], list[Point]] = {}
    for night in nights:
        for finding, conditions in night.findings:
            if finding.new_us:
                point = Point(night, finding, typical_time(finding.new_us))
                series.setdefault((finding.benchmark, conditions), []).append(point)
    trends = [
        Trend(
            *key,
            points,
            since_baseline=[point for point in points if point.night.started >= baseline.started],
            is_current=points[-1].night is nights[-1],
        )
        for key, points in series.items()
    ]
    tests = sum(t.is_current and not is_deterministic(t.benchmark.case.source) for t in trends)
    return [_with_drift(trend, thresholds, thresholds.alpha / max(tests, 1)) for trend in trends]


def _with_drift(trend: Trend, thresholds: Thresholds, risk: float) -> Trend:
    points = trend.since_baseline
    if not points or not trend.is_current:
        return trend
    drift: Estimate | None
    by_code = None
    if is_deterministic(trend.benchmark.case.source):
        first = points[:1]
        drift = exact_ratio([points[0].time_us], [points[-1].time_us])
    else:
        # Two tests share the risk. The ratios use under half of theirs, as the times must agree.
        first, last = _ends(points)
        drift = _noisy_drift(trend.points, first, last, risk / 2)
        by_code = drift_of_ratios([point.log_ratio for point in _chained(points)], risk)
    verdict = Verdict.INCONCLUSIVE
    if drift:
        verdict = thresholds.drift_verdict(trend.benchmark, drift, by_code)
    baseline_us = typical_time([point.time_us for point in first])
    return replace(trend, baseline_us=baseline_us, drift=drift, verdict=verdict)


def _chained(points: list[Point]) -> list[Point]:
    """The nights that set a new commit against the last night's. Only their ratios add up."""
    return [
        after
        for before, after in pairwise(points)
        if after.finding.ratio
        and before.night.commit == after.night.base_commit != after.night.commit
    ]


def _ends(points: list[Point]) -> tuple[list[Point], list[Point]]:
    """The first and the last few nights, which neither overlap nor reach across a step."""
    first = [points[0], *takewhile(lambda point: not point.is_step, points[1:_WINDOW])]
    last = points[len(first) :][-_WINDOW:]
    newest_step = max((i for i, point in enumerate(last) if point.is_step), default=0)
    return first, last[newest_step:]


def _noisy_drift(
    points: list[Point], first: list[Point], last: list[Point], risk: float
) -> Estimate | None:
    """The night is the unit here, since a machine differs more between nights than within one."""
    differences = [
        0.0 if after.is_step else log_time(after.time_us) - log_time(before.time_us)
        for before, after in pairwise(points)
    ]
    if not last or sum(not point.is_step for point in points[1:]) < MIN_DIFFERENCES:
        return None
    levels = list(accumulate(differences, initial=0.0))
    then, now = (fmean(log_time(point.time_us) for point in end) for end in (first, last))
    start = next(night for night, point in enumerate(points) if point is first[0])
    nights = range(len(points))
    return drift_of_times(
        now - then, levels, nights[start:][: len(first)], nights[-len(last) :], risk
    )
