"""The network and its links' loads, from the commands to the report."""

import json

import pytest
from collbench_report.cli import main

# Ranks dealt round two racks, whose uplinks move one byte a microsecond.
RACKED = {
    "format": "collbench-platform",
    "format_version": 1,
    "burst_bytes": 0,
    "within_node": {"latency_us": 0.3, "rate_mbit_s": 64000},
    "node_kind": "",
    "racks": [{"rack": rack, "uplink_mbit_s": 8} for rack in (0, 1)],
    "ranks": [
        {
            "rank": rank,
            "node": rank,
            "rack": rank % 2,
            "link_mbit_s": 80,
            "latency_us": 1,
            "send_overhead_us": 1,
            "receive_overhead_us": 1,
            "combine_mbit_s": 32000,
        }
        for rank in range(4)
    ],
}
LINKS = {
    "origin": "file",
    "fits_a_tree": True,
    "ranks": 4,
    "racks": [0, 1],
    "parents": [4, 5, 4, 5, None, None],
    "rates_mbit_s": [80, 80, 80, 80, 8, 8],
}
CALL = ("bcast", "-a", "linear", "-m", 1000, "--platform", "p.json")
LOADS = {"up_bytes": [3000, 0, 0, 0, 2000, 0], "down_bytes": [0, 1000, 1000, 1000, 0, 2000]}
NO_TREE = "the calibration fits no tree of links, so there is no lower bound"


@pytest.fixture
def platform(tmp_path):
    return lambda **fields: (tmp_path / "p.json").write_text(json.dumps(RACKED | fields))


@pytest.fixture
def document(tmp_path):
    return lambda name: json.loads((tmp_path / name).read_text())


def test_explain_gives_the_racks_and_the_busiest_links(platform, collbench):
    platform()
    assert json.loads(collbench("explain", *CALL, "--json").stdout)["network"] == LINKS | LOADS
    text = collbench("explain", *CALL).stdout
    assert "  rack 1, uplink of 8 Mbit/s: nodes 1 3\n" in text
    assert "Busiest links:\n  out of rack 0: 2000 bytes at 8 Mbit/s take 2 ms, " in text
    assert "8 nodes on one switch" in collbench("explain", "bcast", "-a", "linear").stdout


def test_a_run_records_the_network_and_the_loads(platform, measure, document):
    platform()
    (row,) = measure(*CALL, "-i", 1, "--timeline", "t.json", ranks=4)
    assert float(row["bound_us"]) == 1000
    assert document("out.meta.json")["networks"] == [LINKS]
    assert document("t.json")["timelines"][0]["network"] == LINKS | LOADS


def test_no_bound_is_given_where_no_tree_fits(platform, collbench, rows, tmp_path):
    platform(fits_a_tree=False)
    for command, words, ranks in (("run", ("-i", 1), 4), ("predict", (), None)):
        done = collbench(command, *CALL, *words, "-o", f"{command}.csv", ranks=ranks)
        assert (done.returncode, done.stderr.count(NO_TREE)) == (0, 1)
        assert [row["bound_us"] for row in rows(f"{command}.csv")] == [""]
    assert NO_TREE in collbench("explain", *CALL).stdout
    assert json.loads(collbench("explain", *CALL, "--json").stdout)["bound_us"] is None
    assert main(["plot", str(tmp_path / "run.csv"), "-o", str(tmp_path), "--max-figures", "0"]) == 0
    assert f"In run.csv, {NO_TREE}" in (tmp_path / "index.html").read_text()


def test_a_call_that_queues_at_an_uplink_lasts_until_its_last_message(collbench):
    call = ("bcast", "-a", "binomial", "-m", "512K", "--cluster", "racks16", "--json")
    explained = json.loads(collbench("explain", *call).stdout)
    ends_us = [message["end_us"] for message in explained["messages"]]
    assert ends_us == sorted(ends_us)
    assert explained["predicted_us"] == ends_us[-1]
