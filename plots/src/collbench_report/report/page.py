"""`collbench-report plot`: the figures and index.html."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import jinja2

from collbench_report.analysis.cells import cells_of
from collbench_report.analysis.expectations import collectives_across_launches, find_all
from collbench_report.analysis.predictions import join_predictions
from collbench_report.figures.canvas import Heading
from collbench_report.files.inputs import Inputs
from collbench_report.report.checks import CHECK_SECTION, verdicts
from collbench_report.report.contents import plan_figures, prediction_figures, within_limit
from collbench_report.report.finding_tables import finding_rows, model_tables
from collbench_report.report.libraries import library_tables
from collbench_report.report.mode_tables import mode_tables
from collbench_report.report.networks import missing_bounds
from collbench_report.report.render import Drawing, render_all
from collbench_report.report.summary import summaries
from collbench_report.report.tables import problems, winner_tables
from collbench_report.text import some_of


@dataclass(frozen=True)
class Picture:
    heading: Heading
    file_stem: str
    svg_base64: str
    is_overview: bool


def write_report(inputs: Inputs, folder: Path, max_figures: int, max_rows: int) -> Path:
    joined = join_predictions(inputs.rows)
    cells = cells_of(joined.other_rows)
    planned = [*plan_figures(cells, inputs), *prediction_figures(joined.pairs)]
    drawings = [_with_hosts(drawing, inputs) for drawing in within_limit(planned, max_figures)]
    warnings = inputs.warnings + joined.warnings
    warnings += [text for launch in inputs.launches for text in launch.warnings]
    if len(drawings) < len(planned):
        warnings.append(
            f"Only {len(drawings)} of {len(planned)} figures were drawn; "
            f"--max-figures {len(planned)} draws them all."
        )
    sections = _sections(drawings, render_all(drawings, folder))
    page = _template().render(
        verdicts=verdicts(inputs.checks),
        pair_matrices=sections.pop(CHECK_SECTION, []),
        has_results=bool(inputs.rows),
        library_tables=library_tables(cells),
        sections=sections,
        summaries=summaries(cells, inputs.rows),
        missing_bounds=missing_bounds(inputs.launches, cells),
        findings=finding_rows(find_all(cells)),
        across_launches=collectives_across_launches(cells),
        problems=problems(joined.other_rows),
        model_tables=model_tables(joined.pairs),
        mode_tables=mode_tables(cells, max_rows),
        winner_tables=winner_tables(cells, max_rows),
        max_rows=max_rows,
        warnings=list(dict.fromkeys(warnings)),
        launches=inputs.launches,
    )
    path = folder / "index.html"
    path.write_text(page, encoding="utf-8", errors="replace")
    return path


def _with_hosts(drawing: Drawing, inputs: Inputs) -> Drawing:
    """A real cluster has no name but those of its hosts."""
    heading = drawing.heading
    if drawing.section == CHECK_SECTION or not {"measured", "throttled"} & {
        *heading.source.split()
    }:
        return drawing
    real = heading.launch_ids or {row.launch_id for row in inputs.rows if not row.case.cluster}
    hosts = [
        host for launch in inputs.launches if launch.launch_id in real for host in launch.hosts
    ]
    where = f" · on {some_of(list(dict.fromkeys(hosts)), 2)}" if hosts else ""
    return replace(drawing, heading=replace(heading, conditions=heading.conditions + where))


def _sections(drawings: Sequence[Drawing], svg_files: Sequence[Path]) -> dict[str, list[Picture]]:
    sections: dict[str, list[Picture]] = {}
    for drawing, path in zip(drawings, svg_files, strict=True):
        content = base64.b64encode(path.read_bytes()).decode()
        picture = Picture(drawing.heading, path.stem, content, drawing.detail_level <= 2)
        sections.setdefault(drawing.section, []).append(picture)
    return sections


def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("collbench_report", "report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template("page.html")
