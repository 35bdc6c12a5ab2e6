"""Who wins at each size and set of node speeds."""

from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from collbench_report.analysis.cells import Cell
from collbench_report.analysis.grouping import grouped
from collbench_report.case import CLUSTER_SETTINGS, describe, varying_fields
from collbench_report.figures import canvas
from collbench_report.figures.canvas import Heading
from collbench_report.figures.palette import Palette
from collbench_report.text import format_bytes, format_ratio, shorten

MAX_COLUMNS = 6
SPEED_FIELDS = ("cluster", *CLUSTER_SETTINGS, "speeds", "source")
_CHARACTERS_ACROSS = 140
_MAX_TIE_STRIPES = 6
_ONE_LINE_WIDTH = 100


def map_columns(cells: Sequence[Cell]) -> list[list[Cell]]:
    return grouped(cells, lambda cell: cell.case.without(("bytes",)))


def draw_winner_map(heading: Heading, cells: Sequence[Cell], palette: Palette) -> Figure:
    sizes = sorted({cell.case.bytes for cell in cells})
    columns = map_columns(cells)
    width = _CHARACTERS_ACROSS // len(columns)
    figure = canvas.new_figure(
        heading, 0.9 + (0.26 if width >= _ONE_LINE_WIDTH else 0.52) * len(sizes)
    )
    axes = figure.add_subplot()
    for column, column_cells in enumerate(columns):
        for cell in column_cells:
            _tile(axes, column, sizes.index(cell.case.bytes), cell, palette, width)

    varying = varying_fields([cell.case for cell in cells])
    labels = []
    for first, *_ in columns:
        phrases = describe(first.case, (varying & set(SPEED_FIELDS)) | {"speeds"}).split(" · ")
        phrases += [first.case.source] if "source" in varying else []
        labels.append("\n".join(shorten(phrase, width - 2) for phrase in phrases))
    axes.set_xticks(range(len(columns)), labels)
    axes.set_yticks(range(len(sizes)), [format_bytes(size) for size in sizes])
    axes.set(xlim=(-0.5, len(columns) - 0.5), ylim=(len(sizes) - 0.5, -0.5))
    axes.xaxis.tick_top()
    axes.tick_params(length=0, labelcolor=canvas.INK)
    axes.spines[:].set_visible(False)
    axes.set_xlabel("= marks variants tied with the winner; each adds a stripe of its colour")
    return figure


def _tile(axes: Axes, column: int, row: int, cell: Cell, palette: Palette, width: int) -> None:
    left, top = column - 0.49, row - 0.47
    fill = to_rgba(palette[cell.winner.variant], 0.25)
    axes.add_patch(Rectangle((left, top), 0.98, 0.94, facecolor=fill))
    best = [cell.winner, *cell.ties[:_MAX_TIE_STRIPES]]
    height = 0.94 / len(best)
    for place, timing in enumerate(best):
        corner = (left, top + place * height)
        axes.add_patch(Rectangle(corner, 5 / 3 / width, height, facecolor=palette[timing.variant]))

    notes = []
    gain = cell.gain(cell.winner, over=cell.baseline)
    if gain and cell.baseline and cell.baseline is not cell.winner:
        notes.append(f"{format_ratio(gain.value)} {cell.baseline.variant}")
    if cell.ties:
        more = f" +{len(cell.ties) - 1}" if len(cell.ties) > 1 else ""
        notes.append(f"= {cell.ties[0].variant}{more}")
    middle = column + 0.8 / width
    name = shorten(cell.winner.label, width - 4)
    if width >= _ONE_LINE_WIDTH:
        axes.text(left + 0.03, row, name, va="center", size=8, weight="bold")
        axes.text(left + 0.35, row, shorten("    ".join(notes), 90), va="center", size=8)
        return
    axes.text(middle, row - 0.24, name, ha="center", va="center", size=8, weight="bold")
    lines = "\n".join(shorten(note, width) for note in notes)
    axes.text(middle, row - 0.07, lines, ha="center", va="top", size=7.5)
