import math
from dataclasses import replace

import pytest
from builders import cell, timing

from collbench_report.analysis import sweeps
from collbench_report.analysis.cells import cells_of
from collbench_report.analysis.topology import derive_tree, edge_bytes, lanes
from collbench_report.case import shortest_period
from collbench_report.files.schedules import Message
from collbench_report.text import format_bytes, format_time


def names(timings):
    return [row.variant for row in timings]


def test_the_harness_verdict_outranks_the_intervals():
    judged = cell(
        timing("a", 10, verdict="winner"), timing("b", 10.01), timing("c", 12, verdict="tie")
    )
    assert (judged.winner.variant, names(judged.ties)) == ("a", ["c"])


def test_without_a_verdict_overlapping_intervals_tie():
    unjudged = cell(timing("c", 12), timing("b", 10.1), timing("a", 10))
    assert (unjudged.winner.variant, names(unjudged.ties)) == ("a", ["b"])


def test_the_baseline_is_native_or_else_the_best_textbook_variant():
    ours = [timing("tuned", 10), timing("knomial:radix=4", 20), timing("linear", 30)]
    assert cell(*ours, timing("native", 40)).baseline.variant == "native"
    assert cell(*ours, timing("native-chain", 15)).baseline.variant == "knomial:radix=4"
    assert cell(ours[0]).baseline is None


def test_payback_is_set_up_time_over_time_saved():
    fast, slow = timing("a", 10, setup_us=120), timing("b", 50, setup_us=1)
    both = cell(fast, slow, timing("native", 40))
    assert (both.payback_calls(fast), both.payback_calls(slow)) == (4, math.inf)


@pytest.mark.parametrize("second_id", ["b", "a"])
def test_launches_are_never_compared_with_each_other(second_id):
    first = [timing("native", 100), timing("chain", 50)]
    second = [timing("native", 20, launch_id=second_id), timing("chain", 40, launch_id=second_id)]
    found = [(c.case.repeat, c.winner.variant) for c in cells_of(first + second + first)]
    assert found == [(1, "chain"), (2, "native")]


def test_a_slow_factor_sweep_spans_launches_and_their_speeds():
    rows = [
        timing("a", f, cluster="c", slow_factor=f, speeds=f"1,{1 / f}", launch_id=str(f))
        for f in (4, 1, 2)
    ]
    (sweep,) = sweeps.sweeps_along(sweeps.CLUSTER_AXES["slow_factor"], cells_of(rows))
    assert sweep.positions() == [0, 1, 2]


def test_a_rank_sweep_spans_node_counts_but_not_placements():
    spread = [timing("a", 1, ranks=p, nodes=p, source="measured") for p in (2, 4, 8)]
    packed = [timing("a", 1, ranks=p, nodes=1, source="measured") for p in (2, 4)]
    found = sweeps.sweeps_along(sweeps.RANKS, cells_of(spread + packed))
    assert [[c.case.nodes for c in sweep.cells] for sweep in found] == [[2, 4, 8], [1, 1]]


def test_a_sweep_never_crosses_sources():
    rows = [timing("a", 1, bytes=8), timing("a", 2, bytes=16, source="simulated")]
    assert sweeps.sweeps_along(sweeps.SIZE, cells_of(rows)) == []


def test_the_best_few_and_the_ones_to_beat_are_prominent():
    rows = [timing(f"v{place}", 10 + place) for place in range(30)]
    rows += [timing("native", 99), timing("native-a", 70), timing("native-b", 60)]
    assert sweeps.highlighted_variants([cell(*rows)]) == ["v0", "v1", "v2", "native-b", "native"]


def test_a_tree_is_found_whichever_way_its_data_flows():
    up = [(3, 1), (0, 2), (1, 2)]
    down = [(2, 0), (2, 1), (1, 3)]
    for edges, root in ((up, 2), (down, 2), (up + down, None)):
        tree = derive_tree(edges, 4, root)
        assert (tree.root, tree.children) == (2, {2: [0, 1], 0: [], 1: [3], 3: []})


def test_a_cycle_is_no_tree():
    ring = [(0, 1), (1, 2), (2, 0)]
    assert derive_tree(ring, 3, 0) is None
    assert derive_tree(ring, 4, 0) is None


def test_a_long_chain_is_a_tree():
    assert derive_tree([(rank, rank + 1) for rank in range(4095)], 4096, 0).depth[4095] == 4095


def test_pacing_tokens_are_no_edges():
    data = Message(1, 0, 8, 1, 2)
    assert edge_bytes([Message(2, 1, 0, 0, 1), data, data._replace(start_us=2)]) == {(1, 0): 16}


def test_overlapping_messages_get_lanes_of_their_own():
    assert lanes([(0, 4), (1, 2), (2, 5), (3, 6), (4, 5)]) == [0, 1, 1, 2, 0]


def test_a_time_of_zero_has_no_gain():
    instant = timing("a", 0)
    both = cell(instant, replace(instant, variant="native"))
    assert both.gain(both.winner, both.native) is None


def test_quantities_read_as_people_write_them():
    times = [format_time(time_us) for time_us in (0, 0.25, 999.9, 45000.75, 2e6)]
    assert times == ["0", "250 ns", "1 ms", "45 ms", "2 s"]
    assert [format_bytes(size) for size in (0, 1000, 262144)] == ["0 B", "1000 B", "256 KiB"]
    assert shortest_period("1,1,0.5,1,1,0.5,1") == "1,1,0.5"
