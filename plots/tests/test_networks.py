import json
from dataclasses import replace
from pathlib import Path

import pytest
from builders import drawings, saved, timing
from test_figures import curves, draw, texts

from collbench_report.analysis.cells import cells_of
from collbench_report.errors import InputError
from collbench_report.files.document import JsonValue
from collbench_report.files.inputs import Inputs, read_inputs
from collbench_report.files.networks import read_network
from collbench_report.files.results import read_results
from collbench_report.files.schedules import Message, Timeline
from collbench_report.report.contents import plan_figures
from collbench_report.report.networks import network_drawing

TWO_RACKS = {
    "origin": "calibrated",
    "fits_a_tree": True,
    "ranks": 4,
    "racks": [0, 1],
    "parents": [4, 5, 4, 5, None, None],
    "rates_mbit_s": [80, 80, 80, 40, 8, 16],
}
ONE_SWITCH = TWO_RACKS | {"racks": [], "parents": [None] * 6, "ranks": 6, "origin": "file"}


def network(fields=TWO_RACKS, **changes):
    return read_network(JsonValue(fields | changes, Path("r.meta.json"), "networks[0]"))


def with_metadata(folder, fields, **row):
    meta = {"format": "collbench-results", "format_version": 1, "launch_id": "a"}
    (folder / "r.meta.json").write_text(json.dumps(meta | {"networks": [fields]}))
    return saved(folder / "r.csv", [timing("a", 10, **row)])


def places(figure):
    return {text.get_text(): text.get_position() for text in figure.axes[0].texts}


def test_nodes_stand_below_their_rack(tmp_path):
    inputs = read_inputs([with_metadata(tmp_path, TWO_RACKS)])
    figure = draw(plan_figures(cells_of(inputs.rows), inputs), "network: 4 nodes in 2 racks")
    assert "source: lab · 4 ranks · network calibrated" in texts(figure)
    x = {label: place[0] for label, place in places(figure).items()}
    in_order = ["0", "rack 0\n↕ 8", "2", "top switch", "1", "rack 1\n↕ 16", "3"]
    assert sorted(in_order, key=x.get) == in_order
    assert x["40"] == x["3"]


def test_a_rack_within_a_rack_is_drawn_a_level_lower():
    nested = network(parents=[4, 4, 5, None, 5, None])
    y = {
        label: at[1]
        for label, at in places(draw([network_drawing(nested, "lab")], "network")).items()
    }
    assert y["top switch"] < y["rack 1\n↕ 16"] < y["rack 0\n↕ 8"] < y["0"] == y["3"]


def test_one_switch_is_called_so():
    figure = draw([network_drawing(network(ONE_SWITCH), "lab")], "6 nodes on one switch")
    assert {"one switch", "source: lab · 6 ranks · network read from a file"} <= texts(figure)


def test_variants_loads_share_a_scale_and_name_the_busiest_link():
    rows = [timing("once", 1100), timing("twice", 4000)]
    timelines = [
        Timeline(
            row.case,
            row.variant,
            [],
            [Message(0, 1, 1024, 0, 1)],
            network(up_bytes=[size, 0, 0, 0, size, 0], down_bytes=[0, size, 0, 0, 0, size]),
        )
        for row, size in zip(rows, (1024, 2048), strict=True)
    ]
    figure = draw(plan_figures(cells_of(rows), Inputs(timelines=timelines)), "load of each link")
    assert {
        "once: 1.1 ms",
        "busiest: out of rack 0, 1 KiB at 8 Mbit/s, 93% of the call",
        "busiest: out of rack 0, 2 KiB at 8 Mbit/s, 51% of the call",
    } <= texts(figure)
    heights_us = [bar.vertices[1][1] for bar in figure.axes[2].collections[0].get_paths()]
    assert heights_us == [2048, 0, 0, 1024]
    assert len({axes.get_ylim() for axes in figure.axes}) == 1


@pytest.mark.parametrize(
    ("fits", "bound_us", "is_said"), [(False, None, True), (False, 5, False), (True, None, False)]
)
def test_the_page_says_why_there_is_no_bound(tmp_path, page, fits, bound_us, is_said):
    html = page(with_metadata(tmp_path, TWO_RACKS | {"fits_a_tree": fits}, bound_us=bound_us))
    assert ("In r.csv, the calibration fits no tree" in html) == is_said


@pytest.mark.parametrize(
    ("changes", "fault"),
    [
        ({"parents": [4, 5, 4, 5, 5, 4]}, r"parents\[5\] must be"),
        ({"parents": [1, 5, 4, 5, None, None]}, r"parents\[0\] must be"),
        ({"parents": [4, 4, 4, 4, None, None]}, "no rack is empty"),
        ({"rates_mbit_s": [80, 80, 80, 40, 8, 0]}, "rates_mbit_s must be one positive"),
        ({"rates_mbit_s": []}, "rates_mbit_s must be one positive"),
        ({"up_bytes": [1]}, "up_bytes must be a list with one entry per link"),
    ],
)
def test_a_damaged_network_is_refused_by_its_field(changes, fault):
    with pytest.raises(InputError, match=fault):
        network(**changes)


def test_time_is_plotted_against_the_uplinks_rate(tmp_path):
    rows = [timing("a", 1000 / rate, cluster="c", launch_id=str(rate)) for rate in (100, 25, 50)]
    header, *lines = saved(tmp_path / "r.csv", rows).read_text().splitlines()
    lines = [f"{line},{row.launch_id}" for line, row in zip(lines, rows, strict=True)]
    (tmp_path / "r.csv").write_text("\n".join([f"{header},uplink_mbit", *lines, ""]))
    read = read_results(tmp_path / "r.csv")
    assert read[0].case == replace(rows[0].case, uplink_mbit=100)
    figure = draw(drawings(read), "time against uplink rate")
    assert curves(figure.axes[0]) == [[40, 20, 10]]
    assert {"25 Mbit/s", "100 Mbit/s"} <= texts(figure)
