"""For each traffic pattern, the variants that plan or delay their sends beside the usual ones."""

from collections.abc import Sequence

from matplotlib.artist import Artist
from matplotlib.figure import Figure

from collbench_report.analysis.cells import Cell
from collbench_report.case import file_or_name
from collbench_report.figures import canvas
from collbench_report.figures.canvas import Heading
from collbench_report.figures.palette import KIND_COLOURS, kind_legend
from collbench_report.files.results import Timing
from collbench_report.kind import Kind
from collbench_report.text import format_bytes, format_ratio, format_time, shorten

MAX_CELLS = 6


def compares_delays(cell: Cell) -> bool:
    planned = cell.of_kind(Kind.SPEED_AWARE)
    return bool(cell.case.pattern) and len(planned) > 1 and planned[0].time_us.value > 0


def draw_delays(heading: Heading, cells: Sequence[Cell]) -> Figure:
    groups = [_compared(cell) for cell in cells]
    row_count = sum(len(timings) + 1 for timings in groups)
    figure, axes = canvas.row_axes(heading, row_count)
    bounds: list[Artist] = []
    rows: list[tuple[str, str, str]] = []
    for cell, timings in zip(cells, groups, strict=True):
        pattern = shorten(file_or_name(cell.case.pattern), 30)
        rows.append((f"{pattern}, {format_bytes(cell.case.bytes)}", "", ""))
        unit_us = timings[0].time_us.value
        if cell.bound_us:
            span = (len(rows) - 0.6, len(rows) + len(timings) - 0.4)
            bounds.append(axes.vlines(cell.bound_us / unit_us, *span, color=canvas.BOUND))
        for timing in timings:
            ratio, low, high = (time_us / unit_us for time_us in timing.time_us)
            axes.barh(len(rows), ratio, height=0.85, color=KIND_COLOURS[timing.kind])
            axes.hlines(len(rows), low, high, color=canvas.MUTED, linewidth=1.1)
            rows.append((timing.variant, format_ratio(ratio), format_time(timing.time_us.value)))

    names, ratios, times = zip(*rows, strict=True)
    axes.set_xlim(left=0)
    canvas.label_rows(axes, names, -5, [not ratio for ratio in ratios])
    canvas.label_rows(axes, ratios, 38)
    canvas.label_rows(axes, times, 88)
    axes.set_xlabel("median time over the fastest speed-aware variant's, with 95% interval")
    legend = kind_legend(timing for timings in groups for timing in timings)
    canvas.legend_below(figure, legend + [(line, "lower bound") for line in bounds[:1]])
    return figure


def _compared(cell: Cell) -> list[Timing]:
    usual = (cell.best_of(Kind.TEXTBOOK), cell.native)
    return [*cell.of_kind(Kind.SPEED_AWARE), *filter(None, usual)]
