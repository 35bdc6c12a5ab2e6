"""Trends as small panels, one a case."""

import math
from collections.abc import Sequence

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from collbench_report.case import describe, varying_fields
from collbench_report.comparison.statistics import typical_time
from collbench_report.comparison.verdicts import Thresholds, Verdict
from collbench_report.figures.canvas import (
    BOUND,
    INK,
    MUTED,
    Heading,
    format_ticks,
    legend_below,
    new_figure,
)
from collbench_report.history.trends import Trend
from collbench_report.text import format_time, shorten

_COLUMNS = 3
_LINE = "#0b66c3"
_BAND = "#e8ebef"
_COLOURS = {Verdict.SLOWER: BOUND, Verdict.FASTER: "#12965a"}
_MAX_LABELS = 4


def draw_trends(trends: Sequence[Trend], thresholds: Thresholds, heading: Heading) -> Figure:
    rows = math.ceil(len(trends) / _COLUMNS)
    figure = new_figure(heading, 0.4 + 2.1 * rows)
    varying = varying_fields([trend.benchmark.case for trend in trends])
    for index, trend in enumerate(trends):
        axes = figure.add_subplot(rows, min(_COLUMNS, len(trends)), index + 1)
        _draw_trend(axes, trend, thresholds.limit(trend.benchmark))
        _mark_steps(axes, trend)
        name = " · ".join(
            filter(None, (trend.benchmark.variant, describe(trend.benchmark.case, varying)))
        )
        drift = f"  {trend.drift.value - 1:+.1%}" if trend.drift else ""
        colour = _COLOURS.get(trend.verdict, INK)
        axes.set_title(shorten(name, 32) + drift, loc="left", size=9, color=colour)
    legend_below(figure, _legend())
    return figure


def _draw_trend(axes: Axes, trend: Trend, limit: float) -> None:
    points = trend.points
    for night, point in enumerate(points):
        launches_us = point.finding.new_us
        axes.vlines(night, min(launches_us), max(launches_us), color=_LINE, alpha=0.3)
    bases = [(i, p.finding.base_us) for i, p in enumerate(points) if p.finding.base_us]
    axes.plot([i for i, _ in bases], [typical_time(us) for _, us in bases], "_", color=MUTED)
    axes.plot([point.time_us for point in points], ".-", color=_LINE, linewidth=1)
    if trend.baseline_us:
        span = (len(points) - len(trend.since_baseline) - 0.5, len(points) - 0.5)
        axes.fill_between(span, trend.baseline_us / limit, trend.baseline_us * limit, color=_BAND)
        axes.hlines(trend.baseline_us, *span, color=MUTED, linewidth=0.7, linestyles="dashed")

    # The nights set the scale, so that one wild launch cannot flatten them.
    times_us = [point.time_us for point in points] + [typical_time(us) for _, us in bases]
    low, high = min(times_us) / limit, max(times_us) * limit
    room = max(0.15 * (high - low), 0.02 * high)
    axes.set_ylim(max(low - room, 0), high + 2 * room)
    axes.set_xlim(-0.5, len(points) - 0.5)
    axes.yaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
    format_ticks(axes.yaxis, format_time)
    ticks = range(0, len(points), math.ceil(len(points) / 4))
    axes.set_xticks(ticks, [f"{points[tick].night.started:%d %b}" for tick in ticks])


def _mark_steps(axes: Axes, trend: Trend) -> None:
    steps = [(night, point) for night, point in enumerate(trend.points) if point.is_step]
    for order, (night, point) in enumerate(reversed(steps)):
        colour = _COLOURS[point.finding.verdict]
        axes.axvline(night - 0.5 if night else 0, color=colour, linewidth=0.8)
        if order < _MAX_LABELS:
            is_late = night > len(trend.points) / 2
            axes.annotate(
                shorten(point.night.commit, 20),
                (max(night - 0.5, 0), 1),
                xycoords=("data", "axes fraction"),
                xytext=(-3 if is_late else 3, -2 - 9 * order),
                textcoords="offset points",
                ha="right" if is_late else "left",
                va="top",
                size=7.5,
                color=colour,
            )


def _legend() -> list[tuple[Artist, str]]:
    return [
        (Line2D([], [], color=_LINE, marker="."), "new build, and its launches' range"),
        (Line2D([], [], color=MUTED, marker="_", linestyle=""), "base build, same night"),
        (Patch(color=_BAND), "baseline ± smallest effect"),
        *((Line2D([], [], color=c), f"step: {v.value}") for v, c in _COLOURS.items()),
    ]
