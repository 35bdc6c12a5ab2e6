import random
from dataclasses import replace

import pytest
from builders import timing

from collbench_report.analysis.advice import advise
from collbench_report.analysis.cells import cells_of
from collbench_report.analysis.expectations import find_all
from collbench_report.files.results import Row
from collbench_report.report.finding_tables import finding_rows
from collbench_report.report.summary import summaries


def sweep(variant, times_us, **changes):
    return [timing(variant, t, bytes=1024 << i, **changes) for i, t in enumerate(times_us)]


def found(rows):
    return [(f.what, f.cell.case.bytes, f.expected_us) for f in find_all(cells_of(rows))]


def test_advice_keeps_the_default_and_switches_seldom():
    rows = sweep("native", [10.1, 40, 80, 160]) + sweep("tree", [10, 20, 40.5, 80])
    rows += sweep("chain", [50, 50, 40, 100])
    advice = [(a.variant, len(a.cells)) for a in advise(cells_of(rows))]
    assert advice == [("native", 1), ("tree", 3)]
    (summary,) = summaries(cells_of(rows), rows)
    assert "beaten in 3 of 4 cases" in summary.headline
    assert summary.table.rows[1]["Sizes"].value == "2 KiB to 8 KiB"
    assert summary.table.rows[1]["Gain over native"].value == "1.98× to 2.00×"


def test_an_erratic_default_that_ties_is_not_kept():
    rows = [timing("delay", 80, verdict="winner"), timing("native", 250, verdict="tie")]
    assert [advice.variant for advice in advise(cells_of(rows))] == ["delay"]


def test_a_variant_that_was_wrong_anywhere_is_not_advised():
    rows = sweep("native", [40]) + sweep("tree", [20]) + sweep("buggy", [1])
    rows.append(Row(replace(rows[0].case, bytes=8), "buggy", rows[-1].kind, "a", "wrong", "rank 1"))
    assert summaries(cells_of(rows), rows)[0].table.rows[0]["Use"].value == "tree"


def test_a_cliff_grows_faster_than_the_size_or_the_ranks():
    assert found(sweep("native", [10, 20, 100, 200])) == [("cliff", 4096, 40)]
    by_ranks = [timing("native", t, ranks=p) for p, t in ((2, 10), (8, 70), (15, 700))]
    assert found(by_ranks) == [("cliff", 1024, 140)]


def test_a_larger_message_should_not_be_faster():
    assert found(sweep("native", [30, 33, 20, 40])) == [("a larger message is faster", 2048, 20)]


def composed(allreduce_us, **changes):
    return [
        timing("native", allreduce_us, collective="allreduce", type="float", op="sum", **changes),
        timing(
            "native", 10, collective="reduce", type="float", op="sum", root="0", source="measured"
        ),
        timing("native", 20, collective="bcast", root="0", source="measured"),
    ]


def test_allreduce_should_not_be_slower_than_reduce_and_bcast():
    kind = "allreduce is slower than reduce + bcast"
    assert found(composed(45, source="measured")) == [(kind, 1024, 30)]
    assert found(composed(32, source="measured")) == []
    assert found(composed(45, source="measured", spread=0.3)) == []
    assert found(composed(45, source="measured", launch_id="another")) == []
    assert found(composed(45, source="lab")) == []


@pytest.mark.parametrize(("noise", "spread"), [(0.15, 0.3), (0.07, 0)])
def test_noise_raises_no_flag(noise, spread):
    draw = random.Random(1).gauss
    laws = ([(5 + 2**i / 8) * draw(1, noise) for i in range(14)] for _ in range(20))
    rows = [row for v, times in enumerate(laws) for row in sweep(f"v{v}", times, spread=spread)]
    assert found(rows) == []


def test_variants_that_trip_together_share_a_row_led_by_native():
    rows = sweep("chain", [10, 900]) + sweep("native", [10, 100])
    (row,) = finding_rows(find_all(cells_of(rows)))
    assert (row["Variant"].value, row["Variant"].note) == ("native", "also chain")
