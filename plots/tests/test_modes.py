"""Mode and split are part of the case, and bandwidth and overlap have figures and columns."""

import json
from dataclasses import replace

import pytest
from builders import drawings, saved, timing

from collbench_report.analysis.cells import cells_of
from collbench_report.analysis.expectations import find_all
from collbench_report.analysis.predictions import join_predictions
from collbench_report.cli import main
from collbench_report.files.results import read_results
from collbench_report.files.schedules import read_timelines
from collbench_report.history.nights import read_nights
from collbench_report.report.mode_tables import mode_tables
from collbench_report.report.render import file_stems
from collbench_report.report.tables import winner_tables

WAYS = [("blocking", "1"), ("persistent", "1"), ("blocking", "2"), ("blocking", "2:block")]


def in_three_modes(sizes=(1024, 2048)):
    overlaps = {"nonblocking": {"overlap_pct": 0.0, "overlap_tested_pct": 90.0}}
    return [
        timing(variant, cost * size / 1024 + extra, mode=mode, bytes=size, bound_us=size / 128,
               busbw_mb_s=1024 / cost, **overlaps.get(mode, {}))
        for variant, cost in (("native", 40), ("chain", 10))
        for mode, extra in (("persistent", 1), ("blocking", 0), ("nonblocking", 2))
        for size in sizes
    ]  # fmt: skip


def figure_of(rows, title):
    (drawing,) = (drawing for drawing in drawings(rows) if drawing.heading.title == title)
    return drawing.draw(drawing.heading)


def heights(axes):
    return [list(line.get_ydata()) for line in axes.lines]


def test_a_released_file_is_blocking_and_unsplit_beside_a_new_one(results, tmp_path, page):
    old = [row for row in read_results(results) if row.status == "ok"]
    assert {(row.case.mode, row.case.split) for row in old} == {("blocking", "1")}
    persistent = [replace(row, case=replace(row.case, mode="persistent")) for row in old]
    new = saved(tmp_path / "new.csv", old + persistent)
    assert [row.case for row in read_results(new)] == [row.case for row in old + persistent]
    assert "Modes side by side" in page(results, saved(tmp_path / "other.csv", persistent))


@pytest.mark.parametrize(
    ("column", "cell", "read"),
    [("split", "4.0", "4"), ("split", "1:block", "1"), ("split", "2:BLOCK", "2:block"),
     ("split", "", "1"), ("mode", "Non-blocking", "nonblocking"), ("mode", "NA", "blocking")],
)  # fmt: skip
def test_a_spreadsheets_spelling_is_the_same_case(tmp_path, column, cell, read):
    (row,) = read_results(saved(tmp_path / "r.csv", [timing("native", 1, **{column: cell})]))
    assert getattr(row.case, column) == read


@pytest.mark.parametrize(("column", "cell"), [("split", "0"), ("split", "4:x"), ("mode", "fast")])
def test_an_unknown_mode_or_split_is_refused(tmp_path, refusal, column, cell):
    path = saved(tmp_path / "r.csv", [timing("native", 1, **{column: cell})])
    assert f"line 2: {column} '{cell}' is not" in refusal("plot", path, "-o", tmp_path / "out")


def test_each_way_has_its_own_title_and_file():
    planned = drawings([timing("native", 10, mode=mode, split=split) for mode, split in WAYS])
    assert [stem.removesuffix("-lab-1-kib-4-ranks") for stem in file_stems(planned)] == [
        "bcast-modes-side-by-side",
        "bcast-splits-side-by-side",
        "bcast-ranking",
        "bcast-persistent-ranking",
        "bcast-split-2-ranking",
        "bcast-split-2-block-ranking",
    ]


def test_compare_and_history_keep_the_ways_apart(tmp_path, capsys):
    def launch(name, slowed):
        rows = [
            timing(
                "native", 20 if way == slowed else 10, source="simulated", mode=way[0], split=way[1]
            )
            for way in WAYS
        ]
        return str(saved(tmp_path / name, rows))

    sides = launch("base.csv", None), launch("new.csv", WAYS[3])
    assert main(["compare", *sides, "--history", str(tmp_path / "history")]) == 1
    assert "split 2:block" in capsys.readouterr().out
    (night,) = read_nights(tmp_path / "history")
    verdicts = {
        (f.benchmark.case.mode, f.benchmark.case.split): f.verdict.value for f, _ in night.findings
    }
    assert verdicts == dict.fromkeys(WAYS, "same") | {WAYS[3]: "slower"}


def test_fit_has_a_formula_for_each_way(tmp_path, capsys):
    rows = [
        timing("native", cost * (1 + 2**i), bytes=1024 << i, mode=mode, split=split)
        for cost, (mode, split) in enumerate(WAYS, start=1)
        for i in range(8)
    ]
    assert main(["fit", str(saved(tmp_path / "r.csv", rows)), "-o", str(tmp_path / "f.json")]) == 0
    assert "bcast (persistent) native" in capsys.readouterr().out
    fits = json.loads((tmp_path / "f.json").read_text())["fits"]
    assert [(fit["mode"], fit["split"]) for fit in fits] == WAYS


def test_a_prediction_joins_only_its_own_way():
    rows = [timing("chain", 10, mode=mode, split=split) for mode, split in WAYS]
    (pair,) = join_predictions([*rows, timing("chain", 11, source="predicted")]).pairs
    assert pair.measured is rows[0]


def test_a_timeline_names_its_way(data):
    path = data / "timeline_v1.json"
    document = json.loads(path.read_text())
    document["timelines"].append(document["timelines"][0] | {"mode": "persistent", "split": "2"})
    path.write_text(json.dumps(document))
    cases = [timeline.case for timeline in read_timelines(path)]
    assert [(c.mode, c.split) for c in (cases[0], cases[-1])] == [
        ("blocking", "1"),
        ("persistent", "2"),
    ]


def test_the_curves_show_bandwidth_the_bound_overlap_and_modes():
    rows = in_three_modes()
    assert heights(figure_of(rows, "bcast: bus bandwidth by size").axes[0]) == [
        [102.4] * 2,
        [25.6] * 2,
    ]
    assert heights(figure_of(rows, "bcast: share of the bound by size").axes[0])[:2] == [
        [80] * 2,
        [20] * 2,
    ]
    without, tested = figure_of(rows, "bcast (nonblocking): overlap by size").axes
    assert (heights(without), heights(tested)) == ([[0, 0]] * 2, [[90, 90]] * 2)
    native, _ = figure_of(rows, "bcast: modes by size").axes
    assert heights(native) == [[40, 80], [42, 82], [41, 81]]


def test_one_size_has_bars_of_its_modes_and_its_overlap():
    def widths(title):
        return [bar.get_width() for bar in figure_of(in_three_modes([1024]), title).axes[0].patches]

    assert widths("bcast: modes side by side") == [10, 40, 12, 42, 11, 41]
    assert widths("bcast (nonblocking): overlap") == [0, 0, 90, 90]


def test_a_windows_overview_is_its_bandwidth():
    rows = [
        timing("native", size, collective="bandwidth", bytes=size, busbw_mb_s=1) for size in (1, 2)
    ]
    overviews = [d.heading.title for d in drawings(rows) if d.detail_level == 0]
    assert overviews == ["bandwidth: bandwidth by size"]


def test_the_tables_have_the_columns_that_the_rows_fill():
    def words(row):
        return {title: f"{entry.value} {entry.note}".strip() for title, entry in row.items()}

    cells = cells_of(in_three_modes([1024]))
    blocking, nonblocking = map(words, winner_tables(cells, 9)[0].rows[1:])
    assert (blocking["Share of bound"], blocking["Bus bandwidth"]) == ("80%", "102 MB/s")
    assert (blocking["Overlap"], nonblocking["Overlap"]) == ("–", "0% 90% with test calls")
    assert "Overlap" not in winner_tables(cells[:2], 9)[0].rows[0]
    _, chain = map(words, mode_tables(cells, 9)[0].rows)
    assert (chain["Blocking"], chain["Nonblocking"]) == ("10 µs", "12 µs 1.20× blocking")


def flags(slow, fast):
    return [
        f.what
        for f in find_all(cells_of([timing("native", 30, **slow), timing("native", 10, **fast)]))
    ]


def call(collective, pattern="", **changes):
    return {"collective": collective, "pattern": pattern, **changes}


@pytest.mark.parametrize(
    ("slow", "fast"),
    [
        (call("scatter"), call("scatterv", "uniform")),
        (call("allgather"), call("allgatherv", "uniform")),
        (call("alltoallv", "skew"), call("alltoallw", "skew")),
        (call("reduce_scatter_block"), call("reduce_scatter", "uniform")),
        (call("reduce_scatter", "uniform"), call("allreduce", bytes=4096)),
        (call("reduce_scatter_block", split="2"), call("allreduce", bytes=2048, split="2")),
        (call("exscan"), call("scan")),
        (call("neighbor_alltoall", "grid"), call("neighbor_alltoallv", "grid")),
        (call("neighbor_allgather", "skew"), call("neighbor_alltoall", "skew")),
    ],
    ids=lambda case: case["collective"],
)
def test_a_call_should_be_no_slower_than_one_that_does_more(slow, fast):
    assert flags(slow, fast) == [f"{slow['collective']} is slower than {fast['collective']}"]
    assert flags(fast, slow) == []
    assert flags(slow, fast | {"mode": "persistent"}) == []


@pytest.mark.parametrize(
    ("slow", "fast"),
    [
        (call("scatter"), call("scatterv", "skew")),
        (call("alltoallv", "uniform"), call("alltoallw", "skew")),
        (call("allgatherv", "grid"), call("alltoallv", "grid")),
        (call("reduce_scatter", "uniform"), call("allreduce")),
        (call("reduce_scatter", "skew"), call("allreduce", bytes=4096)),
        (call("exscan", op="sum"), call("scan", op="max")),
        (call("neighbor_alltoall", "skew"), call("neighbor_alltoallv", "skew")),
        (call("scatter"), call("scatterv", "uniform", split="2")),
    ],
    ids=lambda case: case["collective"],
)
def test_calls_that_move_other_data_are_not_compared(slow, fast):
    assert flags(slow, fast) == []


@pytest.mark.parametrize("mode", ["blocking", "persistent"])
def test_no_mode_should_be_slower_than_the_nonblocking_call(mode):
    assert flags({"mode": mode}, {"mode": "nonblocking"}) == [f"{mode} is slower than nonblocking"]
    assert flags({"mode": "nonblocking"}, {"mode": mode}) == []
