"""One cell's variants side by side: their times, samples and switch drops."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from collbench_report.analysis.cells import Cell
from collbench_report.collectives import bandwidth_name
from collbench_report.figures import canvas
from collbench_report.figures.canvas import Heading
from collbench_report.figures.palette import KIND_COLOURS, kind_legend
from collbench_report.files.results import Timing
from collbench_report.text import (
    format_bandwidth,
    format_number,
    format_ratio,
    format_time,
    shorten,
)

# One hopeless variant must not squeeze the contenders into a sliver.
_LONGEST_BAR_OVER_WINNER = 10
_MAX_DOTS_PER_VARIANT = 300
_TCP_RESEND_US = 200_000


def draw_ranking(heading: Heading, cell: Cell) -> Figure:
    timings = cell.timings
    figure, axes = _variant_axes(heading, cell, timings)
    rows = range(len(timings))
    medians, lows, highs = zip(*(timing.time_us for timing in timings), strict=True)
    baseline_us = cell.baseline.time_us.value if cell.baseline else 0
    longest_us = min(max(medians), max(_LONGEST_BAR_OVER_WINNER * medians[0], baseline_us))
    # Nor must one stalled sample, which is the end of an interval when there are six.
    longest_us = min(max(*medians, *highs), 1.2 * longest_us)
    limit_us = 1.03 * max(longest_us, cell.bound_us or 0) or 1

    axes.barh(rows, medians, height=0.72, color=[KIND_COLOURS[t.kind] for t in timings])
    axes.hlines(rows, lows, highs, color="white", linewidth=2.6)
    interval = axes.hlines(rows, lows, highs, color=canvas.INK, linewidth=1.1)
    cut = [row for row in rows if medians[row] > limit_us]
    axes.plot([0.985 * limit_us] * len(cut), cut, ">", color="white", markersize=5)
    axes.set_xlim(0, limit_us)
    canvas.linear_time_ticks(axes.xaxis)
    note = " (arrow: bar is cut)" if cut else ""
    axes.set_xlabel(f"{canvas.time_name(heading.source)}, shorter is better{note}")

    _column(axes, "time", [format_time(median) for median in medians], 48)
    if cell.baseline:
        gains = [cell.gain(timing, over=cell.baseline) for timing in timings]
        title = f"speed-up over\n{shorten(cell.baseline.variant, 14)}"
        _column(axes, title, [format_ratio(gain.value) if gain else "" for gain in gains], 118)
    if any(timing.busbw_mb_s for timing in timings):
        rates = [format_bandwidth(t.busbw_mb_s) if t.busbw_mb_s else "" for t in timings]
        title = bandwidth_name(cell.case.collective).replace(" ", "\n")
        _column(axes, title, rates, 180 if cell.baseline else 110)
    legend = kind_legend(timings)
    legend += [(interval, "95% interval")] if lows != highs else []
    canvas.legend_below(figure, legend + _bound_line(axes, cell))
    return figure


def draw_distribution(
    heading: Heading, cell: Cell, samples_us: Mapping[str, Sequence[float]]
) -> Figure:
    timings = [timing for timing in cell.timings if timing.variant in samples_us]
    figure, axes = _variant_axes(heading, cell, timings)
    jitter = np.random.default_rng(0)
    for row, timing in enumerate(timings):
        dots = _thinned(samples_us[timing.variant])
        heights = row + jitter.uniform(-0.27, 0.27, len(dots))
        colour = KIND_COLOURS[timing.kind]
        axes.plot(dots, heights, "o", color=colour, markersize=3.5, alpha=0.65, markeredgewidth=0)
    medians = [timing.time_us.value for timing in timings]
    (marks,) = axes.plot(medians, range(len(timings)), "|", color=canvas.INK, markersize=11)
    legend = [*kind_legend(timings), (marks, "median")]

    fastest_us = min(min(samples_us[timing.variant]) for timing in timings)
    slowest_us = [max(samples_us[timing.variant]) for timing in timings]
    stalled_us = fastest_us + _TCP_RESEND_US
    if any(timing.switch_drops for timing in timings) and max(slowest_us) > 0.9 * stalled_us:
        stall = axes.axvline(stalled_us, color=canvas.MUTED, linestyle=":")
        legend.append((stall, "fastest + 200 ms stall"))
    legend += _bound_line(axes, cell)
    if fastest_us > 0 and max(slowest_us) > 20 * fastest_us:
        axes.set_xscale("log")
        axes.set_xlim(fastest_us / 1.3, max(slowest_us) * 1.3)
        axes.set_xticks(canvas.logarithmic_ticks(*axes.get_xlim()))
        canvas.format_ticks(axes.xaxis, format_time)
    else:
        axes.set_xlim(0, 1.03 * max(*slowest_us, cell.bound_us or 0) or 1)
        canvas.linear_time_ticks(axes.xaxis)
    axes.set_xlabel("time of one call")
    _column(axes, "slowest", [format_time(time_us) for time_us in slowest_us], 48)
    _column(axes, "samples", [str(len(samples_us[t.variant])) for t in timings], 94)
    canvas.legend_below(figure, legend)
    return figure


def draw_switch_drops(heading: Heading, cell: Cell) -> Figure:
    timings = [timing for timing in cell.timings if timing.switch_drops is not None]
    figure, axes = _variant_axes(heading, cell, timings)
    drops = [timing.switch_drops or 0 for timing in timings]
    colours = [KIND_COLOURS[timing.kind] for timing in timings]
    axes.barh(range(len(timings)), drops, height=0.72, color=colours)
    axes.set_xlabel("packets that the switch dropped, per call")
    _column(axes, "drops", [format_number(count) for count in drops], 40)
    _column(axes, "median", [format_time(timing.time_us.value) for timing in timings], 94)
    canvas.legend_below(figure, kind_legend(timings))
    return figure


def _variant_axes(heading: Heading, cell: Cell, timings: Sequence[Timing]) -> tuple[Figure, Axes]:
    figure, axes = canvas.row_axes(heading, len(timings))
    # Stripes lead the eye from a name across to its figures.
    stripes = range(1, len(timings), 2)
    axes.hlines(
        stripes, 0, 1, color="#f3f5f7", lw=14, transform=axes.get_yaxis_transform(), zorder=0
    )
    marks = {timing.variant: "= " for timing in cell.ties} | {cell.winner.variant: "★ "}
    labels = [marks.get(timing.variant, "") + timing.label for timing in timings]
    bold = [timing is cell.winner or timing is cell.baseline for timing in timings]
    canvas.label_rows(axes, labels, -5, bold)
    _column_title(axes, "★ winner   = tied with it" if cell.ties else "★ winner", -5)
    return figure, axes


def _column(axes: Axes, title: str, labels: Sequence[str], offset_points: float) -> None:
    canvas.label_rows(axes, labels, offset_points)
    _column_title(axes, title, offset_points)


def _column_title(axes: Axes, title: str, offset_points: float) -> None:
    axes.annotate(
        title,
        (0 if offset_points < 0 else 1, 1),
        xycoords="axes fraction",
        xytext=(offset_points, 2),
        textcoords="offset points",
        ha="right",
        va="bottom",
        size=8,
        color=canvas.MUTED,
    )


def _bound_line(axes: Axes, cell: Cell) -> list[tuple[Artist, str]]:
    if not cell.bound_us:
        return []
    line: Line2D = axes.axvline(cell.bound_us, color=canvas.BOUND, linestyle="--", linewidth=1.2)
    return [(line, f"bound {format_time(cell.bound_us)}")]


def _thinned(samples_us: Sequence[float]) -> list[float]:
    """Evenly spaced order statistics, which keep the shape and both extremes."""
    ordered = sorted(samples_us)
    places = np.linspace(0, len(ordered) - 1, min(len(ordered), _MAX_DOTS_PER_VARIANT))
    return [ordered[round(place)] for place in places]
