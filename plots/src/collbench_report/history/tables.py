"""What a history has to say, for the terminal and the page alike."""

from collections.abc import Sequence

from collbench_report.comparison.output import Table, format_change, tally
from collbench_report.comparison.verdicts import Verdict
from collbench_report.history.nights import Night
from collbench_report.history.trends import Trend
from collbench_report.text import counted, format_time


def has_drifted(trend: Trend) -> bool:
    return trend.verdict in (Verdict.SLOWER, Verdict.FASTER)


def headline(nights: Sequence[Night], baseline: Night, trends: Sequence[Trend]) -> str:
    verdicts = (trend.verdict for trend in trends if trend.is_current)
    return (
        f"{counted(len(nights), 'night')}. Against the baseline, {baseline.commit} of "
        f"{baseline.started:%Y-%m-%d}: {tally(verdicts)}."
    )


def drift_table(trends: Sequence[Trend]) -> Table:
    drifted = sorted(filter(has_drifted, trends), key=lambda t: -t.drift.value if t.drift else 0)
    rows = [
        (
            trend.verdict.value,
            _name(trend),
            format_time(trend.baseline_us or 0),
            format_time(trend.points[-1].time_us),
            format_change(trend.drift),
            f"{trend.ratio_by_code - 1:+.1%}",
        )
        for trend in drifted
    ]
    return [("verdict", "case", "baseline", "latest", "drift", "by the code"), *rows]


def step_table(trends: Sequence[Trend]) -> Table:
    """Newest first."""
    steps = [(point, trend) for trend in trends for point in trend.points if point.is_step]
    rows = [
        (
            point.finding.verdict.value,
            _name(trend),
            f"{point.night.started:%Y-%m-%d}",
            f"{point.night.base_commit}..{point.night.commit}",
            format_change(point.finding.ratio),
        )
        for point, trend in sorted(steps, key=lambda step: step[0].night.started, reverse=True)
    ]
    return [("verdict", "case", "night", "commits", "step"), *rows]


def _name(trend: Trend) -> str:
    return f"{trend.benchmark.case.source}: {trend.benchmark.full_name}"
