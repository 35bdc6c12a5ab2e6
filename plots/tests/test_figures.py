import re
from dataclasses import replace
from xml.etree import ElementTree

import pytest
from builders import drawings, timing
from matplotlib.text import Text

from collbench_report.cli import main
from collbench_report.figures.palette import assign_colours
from collbench_report.files.schedules import Message, read_explanation
from collbench_report.kind import Kind
from collbench_report.report.contents import within_limit
from collbench_report.report.explain import explain_figures
from collbench_report.report.render import file_stems, render_all


def sweep_rows():
    return [
        timing(variant, cost * factor + size, bytes=size, cluster="c", slow_factor=factor,
               bound_us=size / 2)
        for variant, cost in (("tuned", 10), ("chain", 10.01), ("native-a", 20), ("native", 40))
        for size in (0, 64, 128)
        for factor in (1, 2)
    ]  # fmt: skip


def draw(planned, title):
    drawing = next(drawing for drawing in planned if title in drawing.heading.title)
    return drawing.draw(drawing.heading)


def texts(figure):
    return {text.get_text() for text in figure.findobj(Text)}


def curves(axes):
    return [list(line.get_ydata()) for line in axes.lines]


def svg_text(path):
    return "\n".join(ElementTree.parse(path).getroot().itertext())


def test_one_size_gets_a_ranking_and_no_curve():
    rows = [timing("native", 40, bound_us=8), timing("tuned", 10, bound_us=8), timing("slow", 900)]
    planned = drawings(rows)
    assert [drawing.heading.title for drawing in planned] == ["bcast: ranking"]
    figure = draw(planned, "ranking")
    assert [bar.get_width() for bar in figure.axes[0].patches] == [10, 40, 900]
    assert figure.axes[0].get_xlim()[1] < 200
    assert {"★ tuned", "4.00×", "900 µs", "bound 8 µs"} <= texts(figure)


def test_curves_show_times_speed_ups_and_the_bound():
    planned = drawings(sweep_rows())
    assert [40, 104, 168] in curves(draw(planned, "time against size").axes[0])
    assert [4, 104 / 74, 168 / 138] in curves(draw(planned, "speed-up over native by size").axes[0])
    by_factor = [drawing for drawing in planned if "128 B" in drawing.heading.conditions]
    lines = curves(draw(by_factor, "time against slow factor").axes[0])
    assert [168, 208] in lines
    assert [64, 64] in lines


def test_the_winner_map_shows_ties():
    assert {"tuned", "4.00× native\n= chain"} <= texts(draw(drawings(sweep_rows()), "winner"))


def test_a_map_of_two_sources_labels_its_columns():
    rows = [timing("a", 1, source="measured"), timing("a", 2, source="throttled", speeds="1,0.5")]
    labels = texts(draw(drawings([*rows, timing("a", 3), timing("b", 4)]), "winner"))
    assert "speeds 1,0.5\nthrottled" in labels
    assert not any("lab" in label for label in labels)


def test_arrivals_are_timed_from_the_first_and_from_the_last():
    rows = [
        timing("a", 10, arrival="together", from_last_us=10),
        timing("a", 50, arrival="late", from_last_us=4),
    ]
    first, last = draw(drawings(rows), "arrival").axes
    assert (curves(first), curves(last)) == ([[10, 50]], [[10, 4]])


def test_a_limit_keeps_the_overviews():
    kept = {drawing.heading.title for drawing in within_limit(drawings(sweep_rows()), 4)}
    assert kept == {
        "bcast: winner by size and speeds",
        "bcast: time against size",
        "bcast: time against slow factor",
    }


def test_colours_follow_the_name_and_leaders_differ():
    chain = {"chain": Kind.TEXTBOOK}
    assert (
        assign_colours(chain | {"native": Kind.LIBRARY})["chain"] == assign_colours(chain)["chain"]
    )
    for kind in (Kind.SPEED_AWARE, Kind.LIBRARY):
        assert len(set(assign_colours({f"variant-{n}": kind for n in range(8)}).values())) == 8


def test_labels_stay_text_and_file_names_stay_in_the_folder(tmp_path):
    label = r"$\frac{$ <b>&網"
    planned = drawings([timing(label, 1, collective="../../up", cluster="/etc")])
    (path,) = render_all(planned, tmp_path)
    assert path == tmp_path / "up-ranking-lab-1-kib-etc-4-ranks.svg"
    assert label in svg_text(path)
    assert file_stems(planned * 2) == [path.stem, f"{path.stem}-2"]


def test_times_of_zero_can_be_drawn(tmp_path):
    rows = [timing(name, 0, ranks=1, bytes=size) for name in ("a", "native") for size in (0, 8)]
    assert ["native" in svg_text(path) for path in render_all(drawings(rows), tmp_path)] == [
        True
    ] * 4


def test_plot_writes_every_figure_twice_and_into_the_page(results, tmp_path):
    output = tmp_path / "new" / "report"
    assert main(["plot", str(results), "-o", str(output)]) == 0
    expected = {
        "bcast-ranking": "2.93×",
        "alltoallv-ranking": "★ delay",
        "alltoallv-what-the-delays-earn": "9.96×",
        "alltoallv-distribution-of-samples": "fastest + 200 ms stall",
        "alltoallv-switch-drops": "41.5",
        "alltoallv-timeline-of-delay": "measured: receive ports, done at 22.4 ms",
        "models-predicted-against-measured-lab-256": "median 1.1%",
        "models-predicted-against-measured-lab-128": "packet loss: no model covers it",
        "traffic-hotspot": "256 KiB",
    }
    for prefix, text in expected.items():
        (svg,) = output.glob(f"{prefix}-*.svg")
        assert text in svg_text(svg)
        assert "source: " in svg_text(svg)
        assert svg.with_suffix(".png").read_bytes().startswith(b"\x89PNG")
    html = (output / "index.html").read_text(encoding="utf-8")
    assert re.findall(r'src="([^:]*)', html) == ["data"] * len(expected)


def test_explain_draws_the_tree_with_slow_ranks_marked(data, capsys):
    assert main(["explain", str(data / "explain_v1.json"), "-o", str(data)]) == 0
    tree = data / "bcast-tree-of-binomial-predicted.svg"
    assert str(tree) in capsys.readouterr().out
    assert "slow: speed 0.25" in svg_text(tree)
    assert "done at 30 µs" in svg_text(data / "bcast-timeline-of-binomial-predicted.svg")


@pytest.mark.parametrize("ranks", [3, 20])
def test_explain_draws_an_exchange_as_a_graph(data, ranks):
    sample = read_explanation(data / "explain_v1.json")
    messages = [Message(a, b, 8, 0, 1) for a in range(ranks) for b in range(ranks)]
    case = replace(sample.case, ranks=ranks)
    exchange = replace(sample, case=case, speeds=[1] * ranks, messages=messages)
    assert set(map(str, range(ranks))) <= texts(draw(explain_figures(exchange), "message graph"))
