"""A line per variant along a sweep. The prominent ones have colour, the rest are context."""

import math
from collections.abc import Callable, Sequence

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from collbench_report.analysis.cells import Cell
from collbench_report.analysis.sweeps import (
    SIZE,
    Sweep,
    highlighted_variants,
    kinds_of,
    ranked_variants,
)
from collbench_report.figures import canvas
from collbench_report.figures.canvas import Heading
from collbench_report.figures.palette import Palette
from collbench_report.files.results import Estimate, Timing
from collbench_report.kind import Kind
from collbench_report.text import format_number, format_percent, format_time, shorten, some_of

Measure = Callable[[Cell, Timing], Estimate | None]
Legend = list[tuple[Artist, str]]

_GAP = Estimate(math.nan, math.nan, math.nan)
_MAX_TICKS = 12
_MARKERS = {Kind.TEXTBOOK: "^", Kind.LIBRARY_FORCED: "s", Kind.LIBRARY: "D"}


def draw_times(heading: Heading, sweep: Sweep, palette: Palette) -> Figure:
    figure = canvas.new_figure(heading, 4.6)
    axes = figure.add_subplot()
    legend = draw_curves(axes, sweep, palette, lambda _, timing: timing.time_us, format_time)
    has_intervals = any(c.winner.time_us.low < c.winner.time_us.high for c in sweep.cells)
    axes.set_ylabel(canvas.time_name(heading.source) + " and 95% interval" * has_intervals)
    bounds_us = [cell.bound_us or math.nan for cell in sweep.cells]
    if known_us := [cell.bound_us for cell in sweep.cells if cell.bound_us]:
        # Make room for the bound, but not for the decades it falls at the smallest sizes.
        low, high = axes.get_ylim()
        floor = low / 2 if sweep.axis is SIZE else 0
        low = min(low, max(min(known_us), floor) / 1.1, max(known_us) / 1.3)
        logarithmic_y(axes, low, high, format_time)
        (line,) = axes.plot(sweep.positions(), bounds_us, ":", color=canvas.BOUND, lw=2, zorder=5)
        legend.append((line, "lower bound"))
    legend_beside(axes, legend)
    return figure


def draw_speedups(heading: Heading, sweep: Sweep, palette: Palette) -> Figure:
    against_native = any(cell.native for cell in sweep.cells)

    def speedup(cell: Cell, timing: Timing) -> Estimate | None:
        return cell.gain(timing, over=cell.native if against_native else cell.baseline)

    figure = canvas.new_figure(heading, 4.6)
    axes = figure.add_subplot()
    legend = draw_curves(axes, sweep, palette, speedup, lambda ratio: f"{format_number(ratio)}×")
    axes.axhline(1, color=canvas.MUTED, linewidth=0.8)
    axes.set_ylabel("speed-up, higher is better")
    legend_beside(axes, legend)
    return figure


def draw_arrivals(heading: Heading, sweep: Sweep, palette: Palette) -> Figure:
    def from_last(_: Cell, timing: Timing) -> Estimate | None:
        time_us = timing.from_last_us
        return None if time_us is None else Estimate(time_us, time_us, time_us)

    figure = canvas.new_figure(heading, 4.6)
    first, last = figure.add_subplot(1, 2, 1), figure.add_subplot(1, 2, 2)
    legend = draw_curves(first, sweep, palette, lambda _, timing: timing.time_us, format_time)
    draw_curves(last, sweep, palette, from_last, format_time)
    low, high = min(first.get_ylim() + last.get_ylim()), max(first.get_ylim() + last.get_ylim())
    for axes, which in ((first, "first"), (last, "last")):
        axes.set_title(f"from the {which} arrival")
        logarithmic_y(axes, low, high, format_time)
    first.set_ylabel(canvas.time_name(heading.source))
    legend_beside(last, legend)
    return figure


def draw_curves(
    axes: Axes,
    sweep: Sweep,
    palette: Palette,
    measure: Measure,
    formatter: Callable[[float], str] | None,
) -> Legend:
    """On a logarithmic axis with these labels, or without any on one of percentages."""
    positions = sweep.positions()
    curves = {variant: [_GAP] * len(positions) for variant in ranked_variants(sweep.cells)}
    for index, cell in enumerate(sweep.cells):
        for timing in cell.timings:
            point = measure(cell, timing)
            if point and (point.value > 0 or formatter is None):
                curves[timing.variant][index] = point

    shown = [point.value for curve in curves.values() for point in curve if point is not _GAP]
    if formatter:
        logarithmic_y(axes, min(shown, default=1) / 1.3, max(shown, default=1) * 1.3, formatter)
    else:
        axes.set_ylim(-3, max([100, *shown]) + 5)
        canvas.format_ticks(axes.yaxis, format_percent)
    sweep_ticks(axes, sweep)
    axes.grid()
    kinds = kinds_of(sweep.cells)
    legend: Legend = [
        (
            _highlighted_curve(axes, positions, curves.pop(v), kinds[v], palette[v]),
            shorten(_label_along(sweep, v), 34),
        )
        for v in highlighted_variants(sweep.cells)
    ]
    for forced, colour, label in ((False, "#b3c4d6", "collbench"), (True, "#e6cba8", "native-*")):
        rest = [c for name, c in curves.items() if (kinds[name] is Kind.LIBRARY_FORCED) == forced]
        if rest:
            paths = [[(x, p.value) for x, p in zip(positions, c, strict=True)] for c in rest]
            lines = LineCollection(paths, color=colour, lw=0.8, linestyle="--" if forced else "-")
            axes.add_collection(lines, autolim=False)
            xs, ys = zip(*(point for path in paths for point in path), strict=True)
            axes.plot(xs, ys, ".", color=colour, markersize=3)
            legend.append((lines, f"{len(rest)} more, {label}"))
    return legend


def _label_along(sweep: Sweep, variant: str) -> str:
    """For `auto`, with the variants that it ran."""
    timings = (cell.by_variant[variant] for cell in sweep.cells if variant in cell.by_variant)
    ran = list(dict.fromkeys(timing.variant_that_ran for timing in timings))
    return variant if ran == [variant] else f"{some_of(ran, 2)} ({variant})"


def _highlighted_curve(
    axes: Axes, positions: Sequence[float], curve: Sequence[Estimate], kind: Kind, colour: str
) -> Line2D:
    """`native` is wide and lies below, so it shows even where another takes the same time."""
    is_native = kind is Kind.LIBRARY
    values, lows, highs = zip(*curve, strict=True)
    axes.vlines(positions, lows, highs, color=colour, linewidth=1.2, zorder=3)
    axes.fill_between(positions, lows, highs, color=colour, alpha=0.13, linewidth=0)
    return axes.plot(
        positions,
        values,
        color=colour,
        linestyle="--" if kind is Kind.LIBRARY_FORCED else "-",
        linewidth=3.8 if is_native else 1.5,
        marker=_MARKERS.get(kind, "o"),
        markersize=8 if is_native else 6 if kind is Kind.TEXTBOOK else 4,
        markerfacecolor="white" if is_native else colour,
        zorder=3.5 if is_native else 4 if kind is Kind.TEXTBOOK else 4.5,
    )[0]


def logarithmic_y(axes: Axes, low: float, high: float, formatter: Callable[[float], str]) -> None:
    axes.set_yscale("log")
    axes.set_ylim(low, high)
    axes.set_yticks(canvas.logarithmic_ticks(low, high))
    canvas.format_ticks(axes.yaxis, formatter)


def sweep_ticks(axes: Axes, sweep: Sweep) -> None:
    positions = sweep.positions()
    span = positions[-1] - positions[0] or 1
    axes.set_xlim(positions[0] - 0.04 * span, positions[-1] + 0.04 * span)
    ticks: dict[float, str] = {}
    for position, cell in zip(positions, sweep.cells, strict=True):
        if not ticks or not sweep.axis.numeric or position - max(ticks) >= span / _MAX_TICKS:
            ticks[position] = sweep.axis.label(cell.case)
    slant = {} if sweep.axis.numeric else {"rotation": 25, "ha": "right", "rotation_mode": "anchor"}
    axes.set_xticks(list(ticks), list(ticks.values()), minor=False, **slant)
    axes.set_xlabel(sweep.axis.title)


def legend_beside(axes: Axes, legend: Legend) -> None:
    handles, labels = zip(*legend, strict=True)
    axes.legend(handles, labels, loc="upper left", bbox_to_anchor=(1.01, 1), handlelength=2.8)
