"""When each rank's send port and receive port are busy."""

from collections.abc import Mapping, Sequence

from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import PolyCollection
from matplotlib.colors import Normalize
from matplotlib.figure import Figure

from collbench_report.analysis.grouping import grouped
from collbench_report.analysis.topology import lanes, payload
from collbench_report.figures import canvas
from collbench_report.figures.canvas import Heading
from collbench_report.files.schedules import Message
from collbench_report.text import format_time

_MAX_VECTOR_BARS = 600
_MAX_SEPARATED_PORTS = 64


def draw_timeline(
    heading: Heading, ranks: int, versions: Mapping[str, Sequence[Message]], bound_us: float | None
) -> Figure:
    """A row of panels for each version of a schedule, such as planned and measured."""
    shown = {name: payload(messages) for name, messages in versions.items()}
    panel_inches = min(0.9 + 0.13 * ranks, 4.5)
    figure = canvas.new_figure(heading, 0.6 + panel_inches * len(shown))
    panels = figure.subplots(len(shown), 2, sharex=True, sharey=True, squeeze=False)
    peers = ScalarMappable(Normalize(-0.5, ranks - 0.5), colormaps["turbo"].resampled(ranks + 1))
    ends_us = {name: max((m.end_us for m in sent), default=0) for name, sent in shown.items()}
    for (send_axes, receive_axes), (name, messages) in zip(panels, shown.items(), strict=True):
        _ports(send_axes, [(m.sender, m.receiver, m) for m in messages], peers)
        _ports(receive_axes, [(m.receiver, m.sender, m) for m in messages], peers)
        send_axes.set_title(f"{name}: send ports", loc="left")
        send_axes.set_ylabel("rank")
        done = f"done at {format_time(ends_us[name])}" if messages else "no messages"
        receive_axes.set_title(f"{name}: receive ports, {done}", loc="left")
    for axes in panels.flat:
        axes.grid(axis="x")
        if ranks <= _MAX_SEPARATED_PORTS:
            between = [rank + 0.5 for rank in range(ranks - 1)]
            across = axes.get_yaxis_transform()
            axes.hlines(between, 0, 1, transform=across, color=canvas.FAINT, linewidth=0.4)
        if bound_us:
            axes.axvline(bound_us, color=canvas.BOUND, linestyle="--", linewidth=1)
    first = panels[0, 0]
    first.set_xlim(0, 1.02 * max(*ends_us.values(), bound_us or 0, 0) or 1)
    first.set_ylim(ranks - 0.5, -0.5)
    canvas.linear_time_ticks(first.xaxis)
    canvas.rank_ticks(first.yaxis)
    bar = figure.colorbar(peers, ax=panels, label="rank at the other end", aspect=40, pad=0.015)
    canvas.rank_ticks(bar.ax.yaxis)
    bar.ax.invert_yaxis()
    note = "a bar is a message; those under way together share the height of their port"
    bound = f"; dashed: bound {format_time(bound_us)}" if bound_us else ""
    figure.supxlabel(note + bound, size=9, color=canvas.MUTED)
    return figure


def _ports(axes: Axes, uses: Sequence[tuple[int, int, Message]], peers: ScalarMappable) -> None:
    """Draws each (port, peer, message), given in order of start."""
    boxes, box_peers = [], []
    for of_port in grouped(uses, lambda use: use[0]):
        port_lanes = lanes([(message.start_us, message.end_us) for _, _, message in of_port])
        height = 0.84 / (max(port_lanes) + 1)
        for (port, peer, message), lane in zip(of_port, port_lanes, strict=True):
            top = port - 0.42 + lane * height
            start, end = message.start_us, message.end_us
            boxes.append([(start, top), (end, top), (end, top + height), (start, top + height)])
            box_peers.append(peer)
    if boxes:
        bars = PolyCollection(boxes, cmap=peers.cmap, norm=peers.norm, edgecolors="face", lw=0.5)
        bars.set_array(box_peers)
        bars.set_rasterized(len(boxes) > _MAX_VECTOR_BARS)
        axes.add_collection(bars, autolim=False)
