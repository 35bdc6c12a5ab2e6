"""MPI libraries side by side: each one's default, its best algorithm, and ours on it."""

from collections.abc import Sequence
from itertools import cycle

from matplotlib.figure import Figure

from collbench_report.analysis.cells import Cell
from collbench_report.analysis.grouping import grouped
from collbench_report.analysis.libraries import CONTENDERS
from collbench_report.analysis.sweeps import SIZE, Sweep
from collbench_report.figures import canvas
from collbench_report.figures.bars import Bars, draw_grouped_bars
from collbench_report.figures.canvas import Heading
from collbench_report.figures.curves import Legend, legend_beside, logarithmic_y, sweep_ticks
from collbench_report.figures.palette import CATEGORY_COLOURS
from collbench_report.text import format_time, shorten

_STYLES = dict(zip(CONTENDERS, ("D-", "s--", "o:"), strict=True))


def draw_library_bars(heading: Heading, cells: Sequence[Cell]) -> Figure:
    bars: Bars = {
        name: {cell.case.library: timing.time_us for cell in cells if (timing := pick(cell))}
        for name, pick in CONTENDERS.items()
    }
    libraries = [cell.case.library for cell in cells]
    measured = {name: times for name, times in bars.items() if times}
    figure, axes = draw_grouped_bars(heading, libraries, measured or bars, format_time)
    if bound_us := cells[0].bound_us:
        axes.axvline(bound_us, color=canvas.BOUND, linestyle="--", linewidth=1.2)
    axes.set_xlabel("median time, shorter is better" + " (dashed: the bound)" * bool(bound_us))
    return figure


def draw_library_curves(heading: Heading, cases: Sequence[Sequence[Cell]]) -> Figure:
    """`cases` has the cells of each size, smallest first."""
    figure = canvas.new_figure(heading, 4.6)
    axes = figure.add_subplot()
    sweep = Sweep(SIZE, [cells[0] for cells in cases])
    position = dict(zip((c.case.bytes for c in sweep.cells), sweep.positions(), strict=True))
    libraries = grouped((cell for cells in cases for cell in cells), lambda c: c.case.library)
    legend: Legend = []
    shown_us: list[float] = []
    for cells, colour in zip(libraries, cycle(CATEGORY_COLOURS), strict=False):
        for name, pick in CONTENDERS.items():
            points = {position[c.case.bytes]: t.time_us.value for c in cells if (t := pick(c))}
            if points:
                xs, times_us = list(points), list(points.values())
                (line,) = axes.plot(xs, times_us, _STYLES[name], color=colour, markersize=4)
                legend.append((line, f"{shorten(cells[0].case.library, 24)}, {name}"))
                shown_us += filter(None, times_us)
    logarithmic_y(axes, min(shown_us, default=1) / 1.3, max(shown_us, default=1) * 1.3, format_time)
    sweep_ticks(axes, sweep)
    axes.grid()
    axes.set_ylabel("median time")
    if legend:
        legend_beside(axes, legend)
    return figure
