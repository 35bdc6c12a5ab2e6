"""Turns planned figures into PNG and SVG files, on all cores."""

import os
import re
import warnings
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

from matplotlib import style
from matplotlib.figure import Figure

from collbench_report.analysis.bounds import why_under_the_bound
from collbench_report.analysis.cells import Cell
from collbench_report.figures.canvas import STYLE, Heading

_DOTS_PER_INCH = 120
_MAX_WORKERS = 8
_LONGEST_NAME = 100


@dataclass(frozen=True)
class Drawing:
    """A figure that is yet to be drawn."""

    section: str
    heading: Heading
    draw: Callable[[Heading], Figure]
    # When there are too many figures, those of the highest level are left out first.
    detail_level: int = 0


def section_and_heading(subject: str, cells: Sequence[Cell]) -> tuple[str, Heading]:
    heading = Heading.of(subject, [cell.case for cell in cells])
    ids = frozenset(cell.launch_id for cell in cells)
    heading = replace(heading, note=why_under_the_bound(cells), launch_ids=ids)
    return cells[0].case.collective, heading


def file_stems(drawings: Sequence[Drawing]) -> list[str]:
    """Distinct names of letters, digits and dashes, whatever the labels hold."""
    stems: dict[str, None] = {}
    for drawing in drawings:
        heading = drawing.heading
        words = f"{heading.title} {heading.source} {heading.tag}"
        base = "-".join(re.findall("[a-z0-9]+", words.lower()))[:_LONGEST_NAME] or "figure"
        choices = (base, *(f"{base}-{number}" for number in range(2, len(stems) + 2)))
        stems[next(stem for stem in choices if stem not in stems)] = None
    return list(stems)


def render_all(drawings: Sequence[Drawing], folder: Path) -> list[Path]:
    """Writes each drawing as NAME.png and NAME.svg, and returns the SVG files."""
    folder.mkdir(parents=True, exist_ok=True)
    paths = [folder / f"{stem}.svg" for stem in file_stems(drawings)]
    workers = min(os.cpu_count() or 1, _MAX_WORKERS, len(drawings))
    if workers:
        with ProcessPoolExecutor(workers) as pool:
            list(pool.map(_render, drawings, paths))
    return paths


def _render(drawing: Drawing, svg_path: Path) -> None:
    with style.context(["default", STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        figure = drawing.draw(drawing.heading)
        figure.set_dpi(_DOTS_PER_INCH)
        # Lay out once: left to savefig, it is done again for each format.
        if layout := figure.get_layout_engine():
            layout.execute(figure)
        figure.set_layout_engine(None)
        figure.savefig(svg_path.with_suffix(".png"), dpi=_DOTS_PER_INCH)
        figure.savefig(svg_path, dpi=_DOTS_PER_INCH, metadata={"Date": None})
