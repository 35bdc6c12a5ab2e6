"""How long each link is busy during a call."""

from collections.abc import Sequence
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from collbench_report.figures import canvas
from collbench_report.figures.canvas import Heading
from collbench_report.files.networks import Link, Network
from collbench_report.text import format_bytes, format_number, format_time, shorten

_OUT, _IN, _BUSIEST = "#0b66c3", "#8fb8d9", "#e8820c"
_BUSIEST_IN = "#f6c48a"
# Rates are measured, so links this close to the busiest cannot be told from it.
_AS_BUSY = 0.95
_MAX_VECTOR_BARS = 1200


class LoadedCall(NamedTuple):
    variant: str
    network: Network
    time_us: float


def draw_link_loads(
    heading: Heading, calls: Sequence[LoadedCall], bound_us: float | None
) -> Figure:
    """A row of panels for each call, all on one scale."""
    has_uplinks = any(call.network.uplinks for call in calls)
    figure = canvas.new_figure(heading, 0.9 + 1.9 * len(calls))
    widths = [3, 7] if has_uplinks else [1]
    rows = figure.subplots(len(calls), len(widths), sharey=True, squeeze=False, width_ratios=widths)
    top_us = bound_us or 0
    for panels, call in zip(rows, calls, strict=True):
        busiest = max(call.network.links, key=_busy_us)
        top_us = max(top_us, call.time_us, _busy_us(busiest))
        _bars(panels[-1], call.network.node_links, _busy_us(busiest), "node")
        if has_uplinks:
            _bars(panels[0], call.network.uplinks, _busy_us(busiest), "rack's uplink")
        for axes in panels:
            axes.axhline(call.time_us, color=canvas.INK, linewidth=1.2)
            if bound_us:
                axes.axhline(bound_us, color=canvas.BOUND, linestyle="--", linewidth=1)
        name = shorten(call.variant, 28 if has_uplinks else 20)
        panels[0].set_title(f"{name}: {format_time(call.time_us)}", loc="left", weight="bold")
        panels[-1].set_title(_busiest_text(busiest, call.time_us), loc="right", size=9)
        panels[0].set_ylabel("bytes over rate")
    rows[0, 0].set_ylim(0, 1.06 * top_us or 1)
    canvas.linear_time_ticks(rows[0, 0].yaxis)
    legend = [
        (Patch(color=_OUT), "out of the node or rack"),
        (Patch(color=_IN), "into it"),
        (Patch(color=_BUSIEST), "within 5% of the busiest"),
        (Line2D([], [], color=canvas.INK), "the call's time"),
    ]
    if bound_us:
        line = Line2D([], [], color=canvas.BOUND, linestyle="--", linewidth=1)
        legend.append((line, f"bound {format_time(bound_us)}"))
    canvas.legend_below(figure, legend)
    return figure


def _busy_us(link: Link) -> float:
    return link.time_us(max(link.up_bytes, link.down_bytes))


def _busiest_text(link: Link, call_us: float) -> str:
    size = max(link.up_bytes, link.down_bytes)
    if size == 0:
        return "no link carries data"
    direction = "out of" if link.up_bytes == size else "into"
    share = f", {_busy_us(link) / call_us:.0%} of the call" if call_us > 0 else ""
    return (
        f"busiest: {direction} {link.name}, {format_bytes(size)} "
        f"at {format_number(link.mbit_s)} Mbit/s{share}"
    )


def _bars(axes: Axes, links: Sequence[Link], busiest_us: float, label: str) -> None:
    boxes, colours = [], []
    for link in links:
        for edge, size, usual, marked in (
            (link.number - 0.4, link.up_bytes, _OUT, _BUSIEST),
            (link.number + 0.4, link.down_bytes, _IN, _BUSIEST_IN),
        ):
            time_us = link.time_us(size)
            boxes.append([(edge, 0), (edge, time_us), (link.number, time_us), (link.number, 0)])
            colours.append(marked if time_us >= _AS_BUSY * busiest_us else usual)
    # An outline keeps a bar visible among thousands.
    bars = PolyCollection(boxes, facecolors=colours, edgecolors="face", linewidth=0.3)
    bars.set_rasterized(len(boxes) > _MAX_VECTOR_BARS)
    axes.add_collection(bars, autolim=False)
    axes.set_xlim(-0.6, max((link.number for link in links), default=0) + 0.6)
    ticks = 17 if label == "node" else 8
    axes.xaxis.set_major_locator(MaxNLocator(ticks, integer=True, steps=[1, 2, 4, 8, 10]))
    axes.set_xlabel(label)
    axes.grid(axis="y")
