"""A variant's modes, or its splits, side by side."""

import math
from collections.abc import Sequence
from itertools import cycle

from matplotlib.figure import Figure

from collbench_report.analysis import modes
from collbench_report.analysis.cells import Cell
from collbench_report.analysis.sweeps import SIZE, Sweep, highlighted_variants, ranked_variants
from collbench_report.figures import canvas
from collbench_report.figures.bars import Bars, draw_grouped_bars
from collbench_report.figures.canvas import Heading
from collbench_report.figures.curves import Legend, logarithmic_y, sweep_ticks
from collbench_report.figures.palette import CATEGORY_COLOURS
from collbench_report.text import format_time, shorten

_MAX_ROWS = 12
_MAX_PANELS = 6
_PANELS_ACROSS = 3


def draw_modes(heading: Heading, field: str, cells: Sequence[Cell]) -> Figure:
    """Of one size: the prominent variants, and as many of the next best as fit."""
    chosen = list(dict.fromkeys(_prominent(cells) + ranked_variants(cells)))[:_MAX_ROWS]
    times_us = {
        v: min(c.by_variant[v].time_us.value for c in cells if v in c.by_variant) for v in chosen
    }
    bars: Bars = {
        modes.label(field, cell.case): {t.variant: t.time_us for t in cell.timings}
        for cell in cells
    }
    figure, axes = draw_grouped_bars(
        heading, sorted(chosen, key=times_us.__getitem__), bars, format_time
    )
    axes.set_xlim(0, 1.06 * axes.get_xlim()[1])
    canvas.linear_time_ticks(axes.xaxis)
    axes.set_xlabel(f"{canvas.time_name(heading.source)}, shorter is better")
    return figure


def draw_modes_by_size(heading: Heading, field: str, groups: Sequence[Sequence[Cell]]) -> Figure:
    """A panel for each prominent variant. `groups` has the cells of each size, smallest first."""
    cells = [cell for group in groups for cell in group]
    variants = _prominent(cells)[:_MAX_PANELS]
    across = min(len(variants), _PANELS_ACROSS)
    down = math.ceil(len(variants) / across)
    figure = canvas.new_figure(heading, 1.2 + 2.6 * down)
    sweep = Sweep(SIZE, [group[0] for group in groups])
    shown_us = [t.time_us.value for c in cells for t in c.timings if t.variant in variants]
    shown_us = [time_us for time_us in shown_us if time_us > 0] or [1]
    styles = list(
        zip(modes.labels(field, cells), cycle(CATEGORY_COLOURS), cycle("osD^v"), strict=False)
    )
    legend: Legend = []
    for place, variant in enumerate(variants):
        axes = figure.add_subplot(down, across, place + 1)
        legend = []
        for order, (label, colour, marker) in enumerate(styles):
            times_us = [_time_us(group, field, label, variant) for group in groups]
            # Ever thinner, so that equal times hide none of them.
            width = 1.1 + 1.2 * (len(styles) - 1 - order) / (len(styles) - 1) * 2
            (line,) = axes.plot(
                sweep.positions(),
                times_us,
                color=colour,
                marker=marker,
                lw=width,
                ms=2 + 1.7 * width,
            )
            legend.append((line, label))
        logarithmic_y(axes, min(shown_us) / 1.3, max(shown_us) * 1.3, format_time)
        sweep_ticks(axes, sweep)
        axes.tick_params(axis="x", labelrotation=60 if across > 1 else 0)
        axes.set_title(shorten(variant, 34))
        axes.set_ylabel(canvas.time_name(heading.source) if place % across == 0 else "")
        axes.grid()
    canvas.legend_below(figure, legend)
    return figure


def _prominent(cells: Sequence[Cell]) -> list[str]:
    """Only those that ran in several ways have something to set side by side."""

    def ways(variant: str) -> int:
        return len({(c.case.mode, c.case.split) for c in cells if variant in c.by_variant})

    libraries = [cell.native.variant for cell in cells if cell.native]
    variants = dict.fromkeys([*libraries, *highlighted_variants(cells)])
    return [variant for variant in variants if ways(variant) > 1] or list(variants)


def _time_us(cells: Sequence[Cell], field: str, label: str, variant: str) -> float:
    timings = (c.by_variant.get(variant) for c in cells if modes.label(field, c.case) == label)
    return next((timing.time_us.value for timing in timings if timing), 0) or math.nan
