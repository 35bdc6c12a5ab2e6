import json

import pytest

from collbench_report.cli import main


@pytest.fixture
def check(data):
    return data / "check_v1.json"


def changed(path, **fields):
    path.write_text(json.dumps(json.loads(path.read_text()) | fields))
    return path


def test_the_page_opens_with_the_findings(check, results, page):
    html = page(results, check)
    parts = ["1 finding on 4 nodes", "node2 (rank 2) receives at", "Not tested", "What to use"]
    assert sorted(parts, key=html.index) == parts


def test_a_check_alone_gets_its_pair_matrices(check, tmp_path):
    assert main(["plot", str(check), "-o", str(tmp_path / "r")]) == 0
    figures = sorted((tmp_path / "r").glob("*.svg"))
    assert [path.name.split("-")[0] for path in figures] == ["latency", "rate"]
    assert all("node2" in path.read_text() for path in figures)
    assert "What to use" not in (tmp_path / "r" / "index.html").read_text()


def test_a_check_that_was_cut_off_says_so_and_its_text_stays_text(check, page):
    finding = {"what": "latency", "ranks": [1], "text": "<i>x</i> hangs"}
    html = page(changed(check, completed=False, findings=[finding], pair_mbit_s=[]))
    assert "did not finish" in html
    assert "&lt;i&gt;x&lt;/i&gt; hangs" in html


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"pair_mbit_s": [[0, 1], [1, 0]]}, "pair_mbit_s must be a row and a column for each node"),
        ({"format": "collbench-platform"}, "not a collbench-check file"),
        ({"format_version": 2}, "is newer"),
    ],
)
def test_a_bad_check_is_refused_by_name(check, refusal, tmp_path, fields, cause):
    assert cause in refusal("plot", changed(check, **fields), "-o", tmp_path / "r")
