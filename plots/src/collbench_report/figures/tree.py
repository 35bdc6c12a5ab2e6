"""Who sends to whom: a tree where the messages form one, else ranks on a circle."""

import math
from collections.abc import Mapping, Sequence

from matplotlib import colormaps
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import FancyArrowPatch

from collbench_report.analysis.topology import Edge, Tree
from collbench_report.figures import canvas
from collbench_report.figures.canvas import Heading
from collbench_report.text import format_bytes

Places = dict[int, tuple[float, float]]

_MAX_ARROWS = 300
_MAX_SPEED_CLASSES = 5
_FULL_SPEED_FROM = 0.9  # calibrated speeds of equal nodes differ a little
_NODE_POINTS = 21.0
_MIN_LABELLED_POINTS = 9.0
_USABLE_POINTS = 640


def draw_topology(
    heading: Heading, tree: Tree | None, edges: Mapping[Edge, int], speeds: Sequence[float]
) -> Figure:
    if tree:
        places = _tree_places(tree)
        across, down = (1 + max(place[axis] for place in places.values()) for axis in (0, 1))
        inches = min(0.9 + 0.75 * down, 8)
        spacing_points = min(_USABLE_POINTS / across, 72 * (inches - 0.9) / down)
    else:
        places = _circle_places(len(speeds))
        inches = 6.5
        spacing_points = 1200 / len(speeds)
    node_points = max(min(_NODE_POINTS, 0.85 * spacing_points), 2)

    figure = canvas.new_figure(heading, inches)
    axes = figure.add_subplot()
    axes.set_axis_off()
    legend = _draw_ranks(axes, places, speeds, node_points)
    legend += _draw_edges(axes, places, edges, node_points)
    if tree:
        axes.set(xlim=(-0.7, across - 0.3), ylim=(down - 0.6, -0.4))
    else:
        axes.set(xlim=(-1.1, 1.1), ylim=(-1.1, 1.1), aspect="equal")
    canvas.legend_below(figure, legend)
    return figure


def _tree_places(tree: Tree) -> Places:
    """Leaves side by side and parents above their middle; a deep, narrow tree lies on its side."""
    leaves = [rank for rank, children in tree.children.items() if not children]
    across = {leaf: float(place) for place, leaf in enumerate(leaves)}
    for rank, children in reversed(tree.children.items()):
        if children:
            across[rank] = (across[children[0]] + across[children[-1]]) / 2
    if max(tree.depth.values()) > max(len(leaves), 6):
        return {rank: (depth, across[rank]) for rank, depth in tree.depth.items()}
    return {rank: (across[rank], depth) for rank, depth in tree.depth.items()}


def _circle_places(ranks: int) -> Places:
    step = math.tau / ranks
    return {rank: (math.sin(rank * step), math.cos(rank * step)) for rank in range(ranks)}


def _speed_classes(speeds: Sequence[float]) -> list[float]:
    """Each rank's speed, or the nearest power of two if a legend could not list them all."""
    speeds = [1 if speed >= _FULL_SPEED_FROM else speed for speed in speeds]
    classes = [float(f"{speed:.3g}") for speed in speeds]
    if len(set(classes)) > _MAX_SPEED_CLASSES:
        return [2.0 ** min(round(math.log2(speed)), -1) if speed < 1 else 1 for speed in speeds]
    return classes


def _draw_ranks(
    axes: Axes, places: Places, speeds: Sequence[float], node_points: float
) -> list[tuple[Artist, str]]:
    classes = _speed_classes(speeds)
    legend: list[tuple[Artist, str]] = []
    speeds_down = sorted(set(classes), reverse=True)
    for place, speed in enumerate(speeds_down, start=1):
        slow = speed < 1
        shade = colormaps["Oranges"](0.55 * (place / len(speeds_down)) ** 2.5)
        look = {
            "marker": "s" if slow else "o",
            "markerfacecolor": shade if slow else "#cfe3f7",
            "markeredgecolor": "#94501c" if slow else "#0b66c3",
            "markeredgewidth": min(1, node_points / 10),
            "linestyle": "none",
        }
        xs, ys = zip(*(places[rank] for rank, of in enumerate(classes) if of == speed), strict=True)
        marks = Line2D(xs, ys, markersize=node_points * (0.9 if slow else 1), zorder=3)
        key = Line2D([], [], markersize=9)
        for line in (marks, key):
            line.update(look)
        axes.add_line(marks)
        legend.append((key, f"slow: speed {speed:g}" if slow else "full speed"))
    if node_points >= _MIN_LABELLED_POINTS:
        for rank, (x, y) in places.items():
            axes.text(x, y, str(rank), ha="center", va="center_baseline", size=0.45 * node_points)
    return legend


def _draw_edges(
    axes: Axes, places: Places, edges: Mapping[Edge, int], node_points: float
) -> list[tuple[Artist, str]]:
    if not edges:
        return []
    heaviest = max(edges.values())
    widths = [0.4 + 1.4 * size / (heaviest or 1) for size in edges.values()]
    ends = [(places[sender], places[receiver]) for sender, receiver in edges]
    if len(edges) > _MAX_ARROWS:
        thin = [width / 3 for width in widths]
        axes.add_collection(LineCollection(ends, color=canvas.MUTED, lw=thin, rasterized=True))
    else:
        for (start, end), width in zip(ends, widths, strict=True):
            gap = 0.58 * node_points
            arrow = FancyArrowPatch(start, end, arrowstyle="-|>", shrinkA=gap, shrinkB=gap)
            arrow.set(color=canvas.MUTED, linewidth=width, mutation_scale=0.45 * node_points)
            axes.add_artist(arrow)
    key = Line2D([], [], color=canvas.MUTED, linewidth=max(widths))
    return [(key, f"{format_bytes(heaviest)} from one rank to another")]
