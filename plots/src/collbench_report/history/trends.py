"""Each case's times over the nights: its steps, and its drift from the baseline."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, takewhile
from statistics import fmean

from collbench_report.comparison.conditions import Conditions, is_deterministic
from collbench_report.comparison.evidence import Subject
from collbench_report.comparison.statistics import (
    exact_ratio,
    log_time,
    ratio_with_error,
    typical_time,
)
from collbench_report.comparison.verdicts import Finding, Standard, Verdict
from collbench_report.files.results import Estimate
from collbench_report.history.nights import Night

# Nights that are averaged at each end. More would blur a drift.
_WINDOW = 3
_FEWEST_DIFFERENCES = 4


@dataclass(frozen=True)
class Point:
    night: Night
    finding: Finding
    time_us: float

    @property
    def is_step(self) -> bool:
        """Old and new build differed on the same night, so the code changed and not the machine."""
        return self.finding.verdict in (Verdict.SLOWER, Verdict.FASTER)


@dataclass(frozen=True)
class Trend:
    subject: Subject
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
        ratios = (point.finding.ratio for point in self.since_baseline[1:])
        return math.prod(ratio.value for ratio in ratios if ratio)


def trends_of(nights: Sequence[Night], baseline: Night, standard: Standard) -> list[Trend]:
    """A case has one trend for each kind of node, MPI and placement that it has run on."""
    series: dict[tuple[Subject, Conditions], list[Point]] = {}
    for night in nights:
        for finding, conditions in night.findings:
            if finding.new_us:
                point = Point(night, finding, typical_time(finding.new_us))
                series.setdefault((finding.subject, conditions), []).append(point)
    trends = [
        Trend(
            *key,
            points,
            since_baseline=[point for point in points if point.night.started >= baseline.started],
            is_current=points[-1].night is nights[-1],
        )
        for key, points in series.items()
    ]
    tests = sum(t.is_current and not is_deterministic(t.subject.case.source) for t in trends)
    return [_with_drift(trend, standard, standard.alpha / max(tests, 1)) for trend in trends]


def _with_drift(trend: Trend, standard: Standard, risk: float) -> Trend:
    points = trend.since_baseline
    if not points or not trend.is_current:
        return trend
    drift: Estimate | None
    if is_deterministic(trend.subject.case.source):
        first = points[:1]
        drift = exact_ratio([points[0].time_us], [points[-1].time_us])
    else:
        first, last = _ends(points)
        drift = _noisy_drift(trend.points, first, last, risk)
    return replace(
        trend,
        baseline_us=typical_time([point.time_us for point in first]),
        drift=drift,
        verdict=standard.drift_verdict(trend.subject, drift) if drift else Verdict.INCONCLUSIVE,
    )


def _ends(points: list[Point]) -> tuple[list[Point], list[Point]]:
    """The first and the last few nights, which neither overlap nor reach across a step."""
    first = [points[0], *takewhile(lambda point: not point.is_step, points[1:_WINDOW])]
    last = points[len(first) :][-_WINDOW:]
    newest_step = max((i for i, point in enumerate(last) if point.is_step), default=0)
    return first, last[newest_step:]


def _noisy_drift(
    points: list[Point], first: list[Point], last: list[Point], risk: float
) -> Estimate | None:
    """The night is the unit here, since a machine differs more between nights than within one.

    Its noise comes from the differences of successive nights, which a slow drift hardly inflates.
    """
    differences = [
        log_time(after.time_us) - log_time(before.time_us)
        for before, after in pairwise(points)
        if not after.is_step
    ]
    if not last or len(differences) < _FEWEST_DIFFERENCES:
        return None
    variance = fmean(difference**2 for difference in differences) / 2
    error = math.sqrt(variance * (1 / len(first) + 1 / len(last)))
    then, now = (fmean(log_time(point.time_us) for point in end) for end in (first, last))
    # Neighbouring differences share a night, which leaves two thirds of their freedom.
    return ratio_with_error(now - then, error, 2 * len(differences) / 3, risk)
