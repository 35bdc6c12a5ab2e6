"""The history's index.html and figures."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import jinja2

from collbench_report.analysis.grouping import grouped
from collbench_report.comparison.verdicts import Thresholds, Verdict
from collbench_report.figures.canvas import Heading
from collbench_report.history.figure import draw_trends
from collbench_report.history.tables import drift_table, has_drifted, step_table
from collbench_report.history.trends import Trend
from collbench_report.report.render import Drawing, render_all

_PANELS_A_FIGURE = 12


def write_page(
    folder: Path, headline: str, trends: Sequence[Trend], thresholds: Thresholds, max_cases: int
) -> Path:
    drawings = _drawings(sorted(trends, key=_display_order)[:max_cases], thresholds)
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("collbench_report", "history"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )
    page = environment.get_template("page.html").render(
        headline=headline,
        tables={"Drift from the baseline": drift_table(trends), "Steps": step_table(trends)},
        figures=zip(drawings, render_all(drawings, folder), strict=True),
        left_out=max(len(trends) - max_cases, 0),
    )
    path = folder / "index.html"
    path.write_text(page, encoding="utf-8")
    return path


def _display_order(trend: Trend) -> tuple[bool, ...]:
    """Changes first, then real times: a simulated case without a change is a flat line."""
    return (
        trend.verdict is not Verdict.SLOWER,
        not has_drifted(trend),
        not any(point.is_step for point in trend.points),
        not trend.is_current,
        trend.benchmark.case.source == "simulated",
    )


def _drawings(trends: Sequence[Trend], thresholds: Thresholds) -> list[Drawing]:
    drawings = []
    for group in grouped(
        trends, lambda t: (t.benchmark.case.source, t.benchmark.case.collective, t.conditions)
    ):
        for start in range(0, len(group), _PANELS_A_FIGURE):
            panels = group[start : start + _PANELS_A_FIGURE]
            heading = Heading.of("time by night", [trend.benchmark.case for trend in panels])
            conditions = " · ".join(filter(None, (heading.conditions, group[0].conditions.node)))
            draw = partial(draw_trends, panels, thresholds)
            drawings.append(Drawing("trends", replace(heading, conditions=conditions), draw))
    return drawings
