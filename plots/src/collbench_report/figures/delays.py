"""What the delays themselves earn: `delay` beside the same sends without them, and phases."""

from collections.abc import Sequence

from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from collbench_report.analysis.cells import Cell
from collbench_report.case import file_or_name
from collbench_report.figures import canvas
from collbench_report.figures.canvas import Heading
from collbench_report.text import format_bytes, format_ratio, format_time, shorten

MOST_CELLS = 8
_COLOURS = {"delay": "#0b66c3", "delay-off": "#9cc3e6", "phases": "#8445c9", "native": canvas.INK}


def compares_delays(cell: Cell) -> bool:
    delay = cell.best_named("delay")
    has_rival = cell.best_named("delay-off") or cell.best_named("phases")
    return bool(delay and delay.time_us.value > 0 and has_rival)


def draw_delays(heading: Heading, cells: Sequence[Cell]) -> Figure:
    names = [name for name in _COLOURS if any(cell.best_named(name) for cell in cells)]
    pitch = len(names) + 1
    figure, axes = canvas.row_axes(heading, pitch * len(cells) - 1)
    legend: list[tuple[Artist, str]] = [(Patch(color=_COLOURS[name]), name) for name in names]
    bounds: list[Artist] = []
    ratios, times = ([""] * (pitch * len(cells) - 1) for _ in range(2))
    for index, cell in enumerate(cells):
        delay = cell.best_named("delay")
        assert delay is not None
        unit_us = delay.time_us.value
        for row, name in enumerate(names, start=index * pitch):
            if timing := cell.best_named(name):
                ratio, low, high = (time_us / unit_us for time_us in timing.time_us)
                axes.barh(row, ratio, height=0.85, color=_COLOURS[name])
                axes.hlines(row, low, high, color=canvas.MUTED, linewidth=1.1)
                ratios[row], times[row] = format_ratio(ratio), format_time(timing.time_us.value)
        if cell.bound_us:
            span = (index * pitch - 0.6, index * pitch + len(names) - 0.4)
            bounds.append(axes.vlines(cell.bound_us / unit_us, *span, color=canvas.BOUND))

    middles = [index * pitch + (len(names) - 1) / 2 for index in range(len(cells))]
    patterns = [shorten(file_or_name(cell.case.pattern), 30) for cell in cells]
    sizes = [format_bytes(cell.case.bytes) for cell in cells]
    axes.set_yticks(middles, map("\n".join, zip(patterns, sizes, strict=True)), color=canvas.INK)
    axes.set_xlim(left=0)
    canvas.label_rows(axes, ratios, 38)
    canvas.label_rows(axes, times, 88)
    axes.set_xlabel("median time over delay's, with 95% interval: at 1 the delays earn nothing")
    canvas.legend_below(figure, legend + [(line, "lower bound") for line in bounds[:1]])
    return figure
