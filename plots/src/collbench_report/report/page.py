"""`collbench-report plot`: the figures and index.html."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import resources
from pathlib import Path

import jinja2

from collbench_report.analysis.cells import cells_of
from collbench_report.figures.canvas import Heading
from collbench_report.files.inputs import Inputs
from collbench_report.report.contents import plan_figures, within_limit
from collbench_report.report.render import Drawing, render_all
from collbench_report.report.tables import problems, winner_tables


@dataclass(frozen=True)
class Picture:
    heading: Heading
    file_stem: str
    svg_base64: str


def write_report(inputs: Inputs, folder: Path, max_figures: int) -> Path:
    cells = cells_of(inputs.rows)
    planned = plan_figures(cells, inputs)
    drawings = within_limit(planned, max_figures)
    warnings = inputs.warnings + [text for launch in inputs.launches for text in launch.warnings]
    if len(drawings) < len(planned):
        warnings.append(
            f"Only {len(drawings)} of {len(planned)} figures were drawn; "
            f"--max-figures {len(planned)} draws them all."
        )
    page = _template().render(
        tables=winner_tables(cells),
        problems=problems(inputs.rows),
        sections=_sections(drawings, render_all(drawings, folder)),
        warnings=list(dict.fromkeys(warnings)),
        launches=inputs.launches,
    )
    path = folder / "index.html"
    path.write_text(page, encoding="utf-8", errors="replace")
    return path


def _sections(drawings: Sequence[Drawing], svg_files: Sequence[Path]) -> dict[str, list[Picture]]:
    sections: dict[str, list[Picture]] = {}
    for drawing, path in zip(drawings, svg_files, strict=True):
        picture = Picture(drawing.heading, path.stem, base64.b64encode(path.read_bytes()).decode())
        sections.setdefault(drawing.section, []).append(picture)
    return sections


def _template() -> jinja2.Template:
    source = (resources.files("collbench_report.report") / "page.html").read_text(encoding="utf-8")
    environment = jinja2.Environment(
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.from_string(source)
