"""A row for each variant, with a few labelled bars in it."""

from collections.abc import Callable, Sequence
from itertools import cycle

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from collbench_report.figures import canvas
from collbench_report.figures.canvas import Heading
from collbench_report.figures.palette import CATEGORY_COLOURS
from collbench_report.files.results import Estimate

# By the bar's name in the legend, and then by variant.
Bars = dict[str, dict[str, Estimate]]


def draw_grouped_bars(
    heading: Heading, variants: Sequence[str], bars: Bars, formatter: Callable[[float], str]
) -> tuple[Figure, Axes]:
    figure = canvas.new_figure(heading, 1.15 + (0.08 + 0.14 * len(bars)) * max(len(variants), 2))
    axes = figure.add_subplot()
    axes.set_ylim(len(variants) - 0.5, -0.5)
    axes.set_yticks([])
    axes.grid(axis="x")
    canvas.label_rows(axes, variants, -5)
    canvas.format_ticks(axes.xaxis, formatter)
    height = 0.8 / len(bars)
    colours = dict(zip(bars, cycle(CATEGORY_COLOURS), strict=False))
    for place, (name, values) in enumerate(bars.items()):
        shown = [(row, values[v]) for row, v in enumerate(variants) if v in values]
        rows = [row - 0.4 + (place + 0.5) * height for row, _ in shown]
        ends = [end for _, end in shown]
        drawn = axes.barh(rows, [end.value for end in ends], 0.9 * height, color=colours[name])
        axes.bar_label(drawn, [formatter(end.value) for end in ends], padding=3, size=7.5)
    canvas.legend_below(figure, [(Patch(color=colour), name) for name, colour in colours.items()])
    return figure, axes
