"""A figure for every two nodes, in which a slow node is a stripe."""

from collections.abc import Callable, Collection, Sequence

import numpy as np
from matplotlib import colormaps
from matplotlib.figure import Figure

from collbench_report.figures import canvas
from collbench_report.figures.canvas import Heading
from collbench_report.files.checks import Matrix
from collbench_report.text import shorten

_MAX_LABELS = 32


def draw_pair_matrix(
    heading: Heading,
    matrix: Matrix,
    hosts: Sequence[str],
    blamed: Collection[int],
    formatter: Callable[[float], str],
    higher_is_better: bool,
) -> Figure:
    figure = canvas.new_figure(heading, 7.2)
    axes = figure.add_subplot()
    values = np.ma.masked_array(matrix, mask=np.eye(len(matrix), dtype=bool))
    # From 0, so that noise between healthy nodes stays one colour.
    colours = colormaps["YlOrRd_r" if higher_is_better else "YlOrRd"]
    image = axes.imshow(values, cmap=colours, vmin=0, interpolation="nearest")
    bar = figure.colorbar(image, ax=axes, shrink=0.7, label="darker is slower")
    canvas.format_ticks(bar.ax.yaxis, formatter)
    step = -(-len(hosts) // _MAX_LABELS)
    named = sorted(blamed)[:_MAX_LABELS]
    others = (n for n in range(0, len(hosts), step) if all(abs(n - b) >= step for b in named))
    nodes = sorted((*named, *others))
    labels = [shorten(hosts[node], 24) for node in nodes]
    axes.set_xticks(nodes, labels, rotation=90)
    axes.set_yticks(nodes, labels)
    for ticks in (axes.get_xticklabels(), axes.get_yticklabels()):
        for node, tick in zip(nodes, ticks, strict=True):
            if node in blamed:
                tick.set(color=canvas.BOUND, weight="bold")
    axes.set(xlabel="to", ylabel="from")
    return figure
