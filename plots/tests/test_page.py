import json
from dataclasses import replace

import pytest
from builders import saved, timing

from collbench_report.analysis.cells import cells_of
from collbench_report.files.results import Row, read_results
from collbench_report.kind import Kind
from collbench_report.report.tables import Entry, problems, winner_tables


def test_the_table_names_winner_ties_gains_and_payback(results):
    (row,) = winner_tables(cells_of(read_results(results)), 10)[0].rows
    assert row["Winner"].value == "pipeline"
    assert row["Tied with it"].note == "native-pipeline:segment=16K"
    assert row["Gain over native"] == Entry("2.93×", "2.85× to 3.01×", "gain")
    assert row["Gain over best native-*"] == Entry("1.03×", "native-pipeline:segment=16K, a tie")
    assert row["Planning paid back"] == Entry("after 3 calls", "set-up 250 ms")


def test_a_throttled_cell_says_that_it_has_no_native_row():
    rows = [timing("tuned", 10, source="throttled"), timing("chain", 25, source="throttled")]
    throttled, lab = winner_tables(cells_of([*rows, timing("native", 1)]), 10)
    assert (throttled.source, lab.source) == ("throttled", "lab")
    gain = throttled.rows[0]["Gain over native"]
    assert gain == Entry("no native row", "2.50× over textbook chain")
    assert "Throttling cannot slow" in throttled.notes[0]


def test_problems_are_grouped_by_reason_with_the_gravest_first():
    case = timing("a", 1).case
    rows = [
        Row(replace(case, bytes=size), "native", Kind.LIBRARY, "a", "skipped", "why")
        for size in range(5)
    ]
    found = problems([*rows, Row(case, "chain", Kind.TEXTBOOK, "a", "wrong", "rank 1")])
    assert [(p.status, p.count, p.variants) for p in found] == [
        ("wrong", 1, "chain"),
        ("skipped", 5, "native"),
    ]


def test_the_page_has_problems_provenance_and_warnings_after_the_winners(results, page):
    html = page(results)
    parts = ["2.93×", "rank 3, offset 262143", "more ranks than cores", "Open MPI v4.1.4"]
    assert sorted(parts, key=html.index) == parts
    assert "Only 0 of 9 figures" in html


def test_earlier_launches_and_unfinished_runs_are_reported(results, data, page):
    path = data / "results_v1.meta.json"
    meta = json.loads(path.read_text())
    earlier = meta | {"launch_id": "first", "completed": False}
    path.write_text(json.dumps(meta | {"earlier_launches": [earlier]}))
    html = page(results)
    assert "launch first" in html
    assert "did not complete" in html
    path.write_text(json.dumps(meta | {"earlier_launches": [earlier], "sweep_completed": True}))
    assert "did not complete" not in page(results)


def test_the_page_opens_with_advice_then_findings(results, page):
    html = page(results)
    parts = ["What to use where", "beaten by 2.93×", 'id="findings"', 'id="provenance"']
    assert sorted(parts, key=html.index) == parts


def test_rows_past_the_limit_are_counted(tmp_path, page):
    path = saved(
        tmp_path / "many.csv", [timing("native", size, bytes=size) for size in range(1, 8)]
    )
    assert "4 more rows are left out" in page(path, "--max-rows", 3)


def test_a_file_given_twice_counts_once(results, page):
    assert page(results, results) == page(results)


def test_a_file_without_valid_rows_still_gets_its_page(results, page):
    results.write_text(results.read_text().replace(",ok,,", ",failed,no route,"))
    html = page(results)
    assert "nothing to compare" in html
    assert "no route" in html


def test_text_from_files_is_escaped(results, data, page):
    for path in (results, data / "results_v1.meta.json"):
        text = path.read_text()
        for word in ("pipeline", "mixed4", "offset", "Example"):
            text = text.replace(word, "<i>{{1+1}}")
        path.write_text(text)
    html = page(results)
    assert "<i>" not in html
    assert "&lt;i&gt;{{1+1}}" in html


@pytest.mark.parametrize(
    ("source", "launch", "warns"),
    [("measured", "b", True), ("measured", "a", False), ("lab", "b", False)],
)
def test_a_curve_that_joins_launches_is_pointed_out(page, tmp_path, source, launch, warns):
    rows = [
        timing("native", 1, source=source),
        timing("native", 9, source=source, bytes=2048, launch_id=launch),
    ]
    assert ("bcast join several launches" in page(saved(tmp_path / "r.csv", rows))) is warns
