"""How far the cost models are from the measurements."""

from collections.abc import Sequence

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from collbench_report.analysis.grouping import grouped
from collbench_report.analysis.predictions import Pair
from collbench_report.figures import canvas
from collbench_report.figures.canvas import Heading
from collbench_report.figures.palette import CATEGORY_COLOURS
from collbench_report.text import format_bytes, format_time, shorten

MAX_MODELS = 6
_BAND = 0.15
_BAND_COLOUR = "#e8ebef"
_MAX_VECTOR_DOTS = 400
_MAX_SIZE_LABELS = 12


def by_model(pairs: Sequence[Pair]) -> list[list[Pair]]:
    return sorted(grouped(pairs, lambda pair: pair.model), key=lambda group: group[0].model)


def error_quantiles(pairs: Sequence[Pair]) -> tuple[float, float] | None:
    """Median and 90th percentile of the absolute error, where no packet was lost."""
    errors = [abs(pair.error) for pair in pairs if not pair.lost_packets]
    if not errors:
        return None
    return float(np.median(errors)), float(np.quantile(errors, 0.9))


def draw_predicted_against_measured(heading: Heading, pairs: Sequence[Pair]) -> Figure:
    models = by_model(pairs)[:MAX_MODELS]
    columns = min(len(models), 2 if len(models) == 4 else 3)
    rows = -(-len(models) // columns)
    figure = canvas.new_figure(heading, 0.5 + (4.4 if rows == 1 else 3.4 * rows))
    panels = figure.subplots(rows, columns, sharex=True, sharey=True, squeeze=False)
    collectives = sorted({pair.measured.case.collective for pair in pairs})
    colours = {c: CATEGORY_COLOURS[i % len(CATEGORY_COLOURS)] for i, c in enumerate(collectives)}
    times_us = [t for pair in pairs for t in (pair.predicted_us, pair.measured.time_us.value)]
    limits = np.array([min(times_us) / 1.4, max(times_us) * 1.4])
    for axes, of_model in zip(panels.flat, models, strict=False):
        _diagonal(axes, limits.tolist())
        _scatter(axes, of_model, colours)
    for axes in panels.flat[len(models) :]:
        axes.set_axis_off()
    for axes in panels[:, 0]:
        axes.set_ylabel("predicted")
    for axes in panels[-1]:
        axes.set_xlabel("measured")

    legend: list[tuple[Artist, str]] = [
        (Line2D([], [], marker="o", ls="none", color=colours[name]), shorten(name, 20))
        for name in collectives
    ]
    legend.append((Patch(color=_BAND_COLOUR), f"within {_BAND:.0%}"))
    if any(pair.lost_packets for pair in pairs):
        cross = Line2D([], [], marker="x", ls="none", color=canvas.MUTED)
        legend.append((cross, "packet loss: no model covers it"))
    canvas.legend_below(figure, legend)
    return figure


def _diagonal(axes: Axes, limits: list[float]) -> None:
    axes.set(xscale="log", yscale="log", xlim=limits, ylim=limits)
    below, above = ([(1 + sign * _BAND) * limit for limit in limits] for sign in (-1, 1))
    axes.fill_between(limits, below, above, color=_BAND_COLOUR, linewidth=0)
    axes.plot(limits, limits, color=canvas.MUTED, linewidth=0.6)
    ticks = canvas.logarithmic_ticks(*limits)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_ticks(ticks[:: 1 + len(ticks) // 7])
        canvas.format_ticks(axis, format_time)


def _scatter(axes: Axes, pairs: Sequence[Pair], colours: dict[str, str]) -> None:
    for same in grouped(pairs, lambda pair: (pair.measured.case.collective, pair.lost_packets)):
        axes.plot(
            [pair.measured.time_us.value for pair in same],
            [pair.predicted_us for pair in same],
            "x" if same[0].lost_packets else "o",
            color=colours[same[0].measured.case.collective],
            markersize=3.5 if len(pairs) > 60 else 6,
            alpha=0.7,
            markeredgewidth=1 if same[0].lost_packets else 0,
            rasterized=len(pairs) > _MAX_VECTOR_DOTS,
        )
    title = shorten(pairs[0].model, 16)
    if quantiles := error_quantiles(pairs):
        title += "\nerror: median {:.1%}, 90th percentile {:.1%}".format(*quantiles)
    axes.set_title(title, loc="left", size=9)


def draw_errors_by_size(heading: Heading, pairs: Sequence[Pair]) -> Figure:
    figure = canvas.new_figure(heading, 4.4)
    axes = figure.add_subplot()
    sizes = sorted({pair.measured.case.bytes for pair in pairs})
    places = {size: place for place, size in enumerate(sizes)}
    models = by_model(pairs)[:MAX_MODELS]
    legend: list[tuple[Artist, str]] = []
    for index, (of_model, colour) in enumerate(zip(models, CATEGORY_COLOURS, strict=False)):
        groups = grouped(of_model, lambda pair: pair.measured.case.bytes)
        groups.sort(key=lambda group: group[0].measured.case.bytes)
        shift = 0.4 * (index - (len(models) - 1) / 2) / len(models)
        xs = [places[group[0].measured.case.bytes] + shift for group in groups]
        quantiles = [
            np.quantile([100 * p.error for p in group], (0.1, 0.5, 0.9)) for group in groups
        ]
        lows, medians, highs = np.transpose(quantiles)
        axes.vlines(xs, lows, highs, color=colour, linewidth=3, alpha=0.35)
        (line,) = axes.plot(xs, medians, "o-", color=colour, markersize=5, linewidth=1.2)
        legend.append((line, shorten(of_model[0].model, 16)))
    band = axes.axhspan(-100 * _BAND, 100 * _BAND, color=_BAND_COLOUR, zorder=0)
    axes.axhline(0, color=canvas.MUTED, linewidth=0.8)
    step = 1 + (len(sizes) - 1) // _MAX_SIZE_LABELS
    axes.set_xticks(range(0, len(sizes), step), map(format_bytes, sizes[::step]))
    axes.set_xlim(-0.5, len(sizes) - 0.5)
    canvas.format_ticks(axes.yaxis, lambda percent: f"{percent:+g}%" if percent else "0")
    axes.set_ylabel("error: under 0 the model is too hopeful")
    axes.set_xlabel("size; dot: median over variants, bar: 10th to 90th percentile")
    canvas.legend_below(figure, [*legend, (band, f"within {_BAND:.0%}")])
    return figure
