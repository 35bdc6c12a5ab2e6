"""What all figures share: the heading, the axes' look and the legend."""

import math
import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullLocator

from collbench_report.case import (
    CLUSTER_SETTINGS,
    MODE_FIELDS,
    Case,
    describe,
    describe_shared,
    sources_of,
    varying_fields,
    with_mode,
)
from collbench_report.text import format_time, shorten

WIDTH_INCHES = 10.0
INK = "#1c2128"
MUTED = "#59636e"
FAINT = "#c5cbd3"
BOUND = "#c1121f"
_FIELDS_IN_FILE_NAMES = {
    "bytes",
    "pattern",
    "cluster",
    "ranks",
    *CLUSTER_SETTINGS,
    "arrival",
    "memory",
    "model",
    "repeat",
}

STYLE = {
    "axes.axisbelow": True,
    "axes.edgecolor": FAINT,
    "axes.labelcolor": MUTED,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 10,
    "font.size": 9,
    "grid.color": "#e8ebef",
    "legend.frameon": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "collbench",
    "text.color": INK,
    "text.parse_math": False,  # labels come from files, and a $ in them is a $
    "xtick.color": MUTED,
    "ytick.color": MUTED,
}


@dataclass(frozen=True)
class Heading:
    title: str
    source: str
    conditions: str
    tag: str = ""  # the few conditions that go into the file name
    note: str = ""
    launch_ids: frozenset[str] = frozenset()  # of the results, where they are known

    @staticmethod
    def of(subject: str, cases: Sequence[Case], topic: str = "") -> "Heading":
        title = f"{with_mode(topic or cases[0].collective, cases)}: {subject}"
        tag = describe(cases[0], _FIELDS_IN_FILE_NAMES - varying_fields(cases))
        return Heading(title, sources_of(cases), describe_shared(cases, MODE_FIELDS), tag)

    @property
    def subtitle(self) -> str:
        return " · ".join(filter(None, (f"source: {self.source}", self.conditions)))


def time_name(source: str) -> str:
    """What the times of a source are."""
    return {"imported": "mean time over ranks", "predicted": "predicted time"}.get(
        source, "median time"
    )


def new_figure(heading: Heading, body_inches: float) -> Figure:
    lines = textwrap.wrap(heading.subtitle, 135, max_lines=3) + textwrap.wrap(heading.note, 135)
    heading_inches = 0.45 + 0.17 * len(lines)
    height = body_inches + heading_inches
    layout = ConstrainedLayoutEngine(rect=(0.005, 0, 0.99, body_inches / height))
    figure = Figure(figsize=(WIDTH_INCHES, height), layout=layout)
    title = shorten(heading.title, 85)
    figure.text(0.012, 1 - 0.12 / height, title, size=12, weight="bold", va="top")
    figure.text(0.012, 1 - 0.38 / height, "\n".join(lines), color=MUTED, va="top")
    return figure


def legend_below(figure: Figure, entries: Sequence[tuple[Artist, str]]) -> None:
    handles, labels = zip(*entries, strict=True)
    columns = len(entries) if sum(len(label) + 8 for label in labels) < 160 else 4
    figure.legend(handles, labels, loc="outside lower center", ncols=columns, fontsize=8)


def format_ticks(axis: Axis, formatter: Callable[[float], str]) -> None:
    axis.set_major_formatter(FuncFormatter(lambda value, _: formatter(value)))
    axis.set_minor_locator(NullLocator())


def linear_time_ticks(axis: Axis) -> None:
    axis.set_major_locator(MaxNLocator(7, steps=[1, 2, 5, 10]))
    format_ticks(axis, format_time)


def rank_ticks(axis: Axis) -> None:
    axis.set_major_locator(MaxNLocator(17, integer=True, min_n_ticks=1, steps=[1, 2, 4, 8, 10]))


def logarithmic_ticks(low: float, high: float) -> list[float]:
    """Round values between two positive limits, about five to ten of them."""
    decades = math.log10(high / low)
    steps = (1, 1.5, 2, 3, 4, 5, 7) if decades < 1.2 else (1, 2, 5) if decades < 3.5 else (1,)
    powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    ticks = [step * 10.0**power for power in powers[:: 1 + int(decades / 12)] for step in steps]
    return [tick for tick in ticks if low <= tick <= high]


def label_rows(
    axes: Axes, labels: Sequence[str], offset_points: float, bold: Sequence[bool] = ()
) -> None:
    """A column of text beside rows 0, 1, ...: left of the axes if the offset is negative."""
    for row, label in enumerate(labels):
        axes.annotate(
            shorten(label),
            (0 if offset_points < 0 else 1, row),
            xycoords=("axes fraction", "data"),
            xytext=(offset_points, 0),
            textcoords="offset points",
            ha="right",
            va="center",
            weight="bold" if bold and bold[row] else "normal",
        )


def row_axes(heading: Heading, rows: int) -> tuple[Figure, Axes]:
    """A figure with a horizontal line of marks for each row, row 0 on top."""
    figure = new_figure(heading, 1.15 + 0.2 * max(rows, 2))
    axes = figure.add_subplot()
    axes.set_ylim(rows - 0.4, -0.6)
    axes.set_yticks([])
    axes.grid(axis="x")
    return figure, axes
