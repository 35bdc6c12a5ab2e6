"""The switches, uplinks and nodes of a network, with their rates."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import ListedColormap, Normalize
from matplotlib.figure import Figure

from collbench_report.figures import canvas
from collbench_report.figures.canvas import Heading
from collbench_report.files.networks import Link, Network
from collbench_report.text import format_number

# Lengths are in widths of a node's box, and y grows downwards.
_GAP_BETWEEN_RACKS = 0.5
_MIN_WIDTH = 12
_MAX_NODES_IN_ONE_ROW = 20
_MAX_NUMBERED_NODES = 512
_MAX_NAMED_RACKS = 18
_LEVEL_INCHES = 0.85
_PALE_BLUES = ListedColormap([colormaps["Blues"](step / 400) for step in range(20, 220)])


@dataclass
class _Layout:
    """Each switch has its own nodes in a block, beside the blocks of the racks below it."""

    rows: int
    width: float = 0
    # By the place of the switch's uplink, or None for the top one: its x and its level.
    switches: dict[int | None, tuple[float, int]] = field(default_factory=dict)
    # By switch: the left edge, the number of columns and the nodes' links.
    blocks: dict[int | None, tuple[float, int, list[Link]]] = field(default_factory=dict)


def draw_network(heading: Heading, network: Network) -> Figure:
    layout = _lay_out(network)
    levels = 1 + max(level for _, level in layout.switches.values())
    width = max(layout.width, _MIN_WIDTH)
    row_inches = min(8.5 / width, 0.5)
    inches = levels * _LEVEL_INCHES + layout.rows * row_inches + 0.45
    figure = canvas.new_figure(heading, min(max(inches + 0.4, 2.2), 12))
    axes = figure.add_subplot()
    level_height = _LEVEL_INCHES / row_inches
    axes.set_xlim((layout.width - width) / 2, (layout.width + width) / 2)
    axes.set_ylim(layout.rows + 0.3 * level_height, -(levels + 0.25) * level_height)
    axes.set_axis_off()
    _switches(axes, network, layout, [(level - levels) * level_height for level in range(levels)])
    colours = ScalarMappable(
        Normalize(0, max(link.mbit_s for link in network.node_links)), _PALE_BLUES
    )
    _nodes(axes, layout, colours, len(network.node_links))
    figure.colorbar(colours, ax=axes, label="node's link, Mbit/s", aspect=25, pad=0.015)
    uplinks = ", and ↕ marks an uplink" if network.uplinks else ""
    note = f"a blue box is a node{uplinks}; rates are of payload, in Mbit/s each way"
    figure.supxlabel(note, size=9, color=canvas.MUTED)
    return figure


def _lay_out(network: Network) -> _Layout:
    nodes = len(network.node_links)
    layout = _Layout(1 if nodes <= _MAX_NODES_IN_ONE_ROW else math.ceil(math.sqrt(nodes / 4)))
    below: dict[int | None, list[int]] = defaultdict(list)
    for place, link in enumerate(network.links):
        below[link.parent].append(place)

    # A switch comes up twice: before the racks below it, and after them with its left edge.
    pending: list[tuple[int | None, int, float | None]] = [(None, 0, None)]
    while pending:
        switch, level, left = pending.pop()
        if left is not None:
            layout.switches[switch] = ((left + layout.width) / 2, level)
            continue
        pending.append((switch, level, layout.width))
        racks = [place for place in below[switch] if network.links[place].is_uplink]
        pending += [(rack, level + 1, None) for rack in reversed(racks)]
        if own := [network.links[p] for p in below[switch] if not network.links[p].is_uplink]:
            columns = math.ceil(len(own) / layout.rows)
            layout.blocks[switch] = (layout.width + _GAP_BETWEEN_RACKS / 2, columns, own)
            layout.width += columns + _GAP_BETWEEN_RACKS
    return layout


def _switches(axes: Axes, network: Network, layout: _Layout, heights: Sequence[float]) -> None:
    def wire(switch: int | None, to_x: float, to_y: float) -> list[tuple[float, float]]:
        x, level = layout.switches[switch]
        turn = heights[level] - 0.4 * heights[-1]
        return [(x, heights[level]), (x, turn), (to_x, turn), (to_x, to_y)]

    wires = []
    for switch, (left, columns, _) in layout.blocks.items():
        ends = [c + 0.5 for c in range(columns)] if layout.rows == 1 else [columns / 2]
        wires += [wire(switch, left + end, 0.06) for end in ends]
    axes.add_collection(LineCollection(wires, color=canvas.MUTED, linewidth=0.7))

    box = {"boxstyle": "round,pad=0.3", "facecolor": "white", "edgecolor": canvas.INK}
    size = 9 if len(network.uplinks) <= 8 else 6
    step = _label_step(len(network.uplinks))
    uplinks = []
    for switch, (x, level) in layout.switches.items():
        name = "top switch" if network.uplinks else "one switch"
        if switch is not None:
            link = network.links[switch]
            uplinks.append(wire(link.parent, x, heights[level]))
            if (switch - len(network.links)) % step:
                continue
            name = f"{link.name}\n↕ {format_number(link.mbit_s)}"
        axes.text(x, heights[level], name, ha="center", va="center", size=size, bbox=box)
    axes.add_collection(LineCollection(uplinks, color=canvas.INK, linewidth=1.8 / step))


def _label_step(racks: int) -> int:
    return math.ceil(max(racks, 1) / _MAX_NAMED_RACKS)


def _nodes(axes: Axes, layout: _Layout, colours: ScalarMappable, count: int) -> None:
    boxes, rates_mbit_s = [], []
    for block, (left, columns, links) in enumerate(layout.blocks.values()):
        for place, link in enumerate(links):
            x, y = left + place % columns + 0.5, place // columns + 0.5
            corners = ((-1, -1), (1, -1), (1, 1), (-1, 1))
            boxes.append([(x + 0.44 * dx, y + 0.44 * dy) for dx, dy in corners])
            rates_mbit_s.append(link.mbit_s)
            if layout.rows == 1:
                axes.text(x, y - 0.17, str(link.number), ha="center", va="center", weight="bold")
                axes.text(x, y + 0.22, format_number(link.mbit_s), ha="center", va="center", size=7)
            elif count <= _MAX_NUMBERED_NODES:
                axes.text(x, y, str(link.number), ha="center", va="center", size=5.5)
        if layout.rows > 1 and block % _label_step(len(layout.blocks) - 1) == 0:
            own = [link.mbit_s for link in links]
            rates = "\nto ".join(dict.fromkeys(map(format_number, (min(own), max(own)))))
            axes.text(left + columns / 2, layout.rows + 0.15, rates, ha="center", va="top", size=7)
    tiles = PolyCollection(boxes, cmap=colours.cmap, norm=colours.norm)
    tiles.set_array(rates_mbit_s)
    tiles.set_rasterized(count > _MAX_NUMBERED_NODES)
    axes.add_collection(tiles)
