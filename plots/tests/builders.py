"""Result rows for tests, which name only what matters to them."""

import csv
from dataclasses import replace

from collbench_report.analysis.cells import cells_of
from collbench_report.case import FIELDS, Case
from collbench_report.files.inputs import Inputs
from collbench_report.files.released_kinds import released_kind
from collbench_report.files.results import KEY_COLUMNS, RESULT_COLUMNS, Estimate, Timing
from collbench_report.report.contents import plan_figures


def timing(variant, median_us, spread=0.01, **changes):
    case_changes = {name: changes.pop(name) for name in FIELDS if name in changes}
    row = Timing(
        case=replace(Case("bcast", ranks=4, bytes=1024, source="lab"), **case_changes),
        variant=variant,
        kind=released_kind(variant),
        launch_id="a",
        status="ok",
        reason="",
        time_us=Estimate(median_us, median_us * (1 - spread), median_us * (1 + spread)),
        verdict="",
        speedup=None,
        from_last_us=None,
        setup_us=None,
        bound_us=None,
        payback_calls=None,
        switch_drops=None,
        detail="",
    )
    return replace(row, **changes)


def cell(*rows):
    (only,) = cells_of(rows)
    return only


def drawings(rows):
    return plan_figures(cells_of(rows), Inputs(rows=list(rows)))


def saved(path, rows):
    columns = (*KEY_COLUMNS, *RESULT_COLUMNS, "switch_drops", "model", "mode", "split")
    columns += ("busbw_mb_s", "overlap_pct", "overlap_tested_pct")
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, columns, extrasaction="ignore")
        writer.writeheader()
        for row in rows:
            times = dict(zip(("median_us", "ci_low_us", "ci_high_us"), row.time_us, strict=True))
            writer.writerow(vars(row.case) | vars(row) | times)
    return path
