"""The byte matrix, with the load that it puts on each port."""

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import ListedColormap, LogNorm, Normalize
from matplotlib.figure import Figure

from collbench_report.figures import canvas
from collbench_report.figures.canvas import Heading
from collbench_report.files.metadata import Traffic
from collbench_report.text import format_bytes

_LOGARITHMIC_FROM_SPREAD = 32


def draw_traffic(heading: Heading, traffic: Traffic) -> Figure:
    matrix = np.array(traffic.matrix)
    senders, receivers = matrix.shape
    folded = max(matrix.shape) < traffic.ranks
    unit = f"group ({traffic.ranks} ranks folded)" if folded else "rank"
    figure = canvas.new_figure(heading, 5.6)
    grid = figure.add_gridspec(2, 3, width_ratios=(6, 1.5, 0.2), height_ratios=(1, 4.5))
    cells = figure.add_subplot(grid[1, 0])
    received = figure.add_subplot(grid[0, 0], sharex=cells)
    sent = figure.add_subplot(grid[1, 1], sharey=cells)

    largest = max(float(matrix.max()), 1.0)
    minimum = float(matrix[matrix > 0].min(initial=largest))
    logarithmic = largest > _LOGARITHMIC_FROM_SPREAD * minimum
    image = cells.pcolormesh(
        np.arange(receivers + 1) - 0.5,
        np.arange(senders + 1) - 0.5,
        np.ma.masked_equal(matrix, 0),
        cmap=ListedColormap(colormaps["YlGnBu"](np.linspace(0.12, 1, 256))),
        edgecolors="white",
        linewidth=min(0.5, 8 / receivers),
        norm=LogNorm(minimum, largest) if logarithmic else Normalize(0, largest),
        rasterized=matrix.size > 1024,
    )
    cells.set(xlabel=f"receiving {unit}", ylabel=f"sending {unit}")
    cells.set(xlim=(-0.5, receivers - 0.5), ylim=(senders - 0.5, -0.5))
    canvas.rank_ticks(cells.xaxis)
    canvas.rank_ticks(cells.yaxis)
    ticks = np.geomspace(minimum, largest, 5) if logarithmic else np.linspace(0, largest, 5)
    bar = figure.colorbar(image, cax=figure.add_subplot(grid[1, 2]), ticks=ticks.tolist())
    bar.set_label("bytes per pair (white: none)")
    canvas.format_ticks(bar.ax.yaxis, format_bytes)

    # A rank's message to itself crosses no port.
    remote = matrix * (1 - np.eye(senders)) if senders == receivers else matrix
    received.bar(range(receivers), remote.sum(axis=0), color=canvas.MUTED)
    received.set_title("received from others", size=9)
    received.tick_params(labelbottom=False)
    sent.barh(range(senders), remote.sum(axis=1), color=canvas.MUTED)
    sent.set_xlabel("sent to others")
    sent.tick_params(labelleft=False)
    busiest = max(remote.sum(axis=0).max(), remote.sum(axis=1).max(), 1)
    received.set(ylim=(0, busiest), yticks=[0, busiest])
    sent.set(xlim=(0, busiest), xticks=[0, busiest])
    canvas.format_ticks(received.yaxis, format_bytes)
    canvas.format_ticks(sent.xaxis, format_bytes)
    return figure
