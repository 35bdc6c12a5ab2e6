"""How well a call uses the network and its own waiting: bandwidth, the bound and overlap."""

from collections.abc import Callable

from matplotlib.figure import Figure

from collbench_report.analysis.cells import Cell
from collbench_report.analysis.sweeps import Sweep
from collbench_report.collectives import bandwidth_name
from collbench_report.figures import canvas
from collbench_report.figures.bars import Bars, draw_grouped_bars
from collbench_report.figures.canvas import Heading
from collbench_report.figures.curves import Legend, Measure, draw_curves, legend_beside
from collbench_report.figures.palette import Palette
from collbench_report.files.results import Estimate, Timing
from collbench_report.text import format_bandwidth, format_percent

_OVERLAPS: dict[str, Callable[[Timing], float | None]] = {
    "without test calls": lambda timing: timing.overlap_pct,
    "with test calls": lambda timing: timing.overlap_tested_pct,
}
_OVERLAP_LABEL = "time hidden behind computation, higher is better"


def draw_bandwidths(heading: Heading, sweep: Sweep, palette: Palette) -> Figure:
    figure = canvas.new_figure(heading, 4.6)
    axes = figure.add_subplot()
    measure = _inverse_of_time(lambda timing: timing.busbw_mb_s)
    legend = draw_curves(axes, sweep, palette, measure, format_bandwidth)
    axes.set_ylabel(f"{bandwidth_name(sweep.cells[0].case.collective)}, higher is better")
    legend_beside(axes, legend)
    return figure


def draw_bound_shares(heading: Heading, sweep: Sweep, palette: Palette) -> Figure:
    figure = canvas.new_figure(heading, 4.6)
    axes = figure.add_subplot()
    measure = _inverse_of_time(lambda timing: timing.bound_share_pct)
    legend = draw_curves(axes, sweep, palette, measure, None)
    bound = axes.axhline(100, linestyle=":", color=canvas.BOUND, linewidth=2)
    axes.set_ylabel("the lower bound over the time, higher is better")
    legend_beside(axes, [*legend, (bound, "lower bound")])
    return figure


def draw_overlap_curves(heading: Heading, sweep: Sweep, palette: Palette) -> Figure:
    figure = canvas.new_figure(heading, 4.6)
    overlaps = _stated_overlaps([timing for cell in sweep.cells for timing in cell.timings])
    legend: Legend = []
    for place, (title, overlap) in enumerate(overlaps.items(), start=1):
        axes = figure.add_subplot(1, len(overlaps), place)
        legend = draw_curves(axes, sweep, palette, _without_interval(overlap), None)
        axes.set_title(title)
        axes.tick_params(axis="x", labelrotation=45 if len(overlaps) > 1 else 0)
    figure.axes[0].set_ylabel(_OVERLAP_LABEL)
    legend_beside(figure.axes[-1], legend)
    return figure


def draw_overlap_bars(heading: Heading, cell: Cell) -> Figure:
    timings = [timing for timing in cell.timings if timing.has_overlap]
    bars: Bars = {
        title: {t.variant: point for t in timings if (point := _without_interval(overlap)(cell, t))}
        for title, overlap in _stated_overlaps(timings).items()
    }
    figure, axes = draw_grouped_bars(heading, [t.variant for t in timings], bars, format_percent)
    axes.set_xlim(0, 108)
    axes.set_xticks(range(0, 101, 20))
    axes.set_xlabel(_OVERLAP_LABEL)
    return figure


def _stated_overlaps(timings: list[Timing]) -> dict[str, Callable[[Timing], float | None]]:
    return {
        title: overlap
        for title, overlap in _OVERLAPS.items()
        if any(overlap(timing) is not None for timing in timings)
    }


def _without_interval(figure_of: Callable[[Timing], float | None]) -> Measure:
    def measure(_: Cell, timing: Timing) -> Estimate | None:
        value = figure_of(timing)
        return None if value is None else Estimate(value, value, value)

    return measure


def _inverse_of_time(figure_of: Callable[[Timing], float | None]) -> Measure:
    """Such a figure takes its interval from the time's, with the ends exchanged."""

    def measure(_: Cell, timing: Timing) -> Estimate | None:
        value, (time_us, low_us, high_us) = figure_of(timing), timing.time_us
        if not value or min(low_us, high_us) <= 0:
            return None
        return Estimate(value, value * time_us / high_us, value * time_us / low_us)

    return measure
