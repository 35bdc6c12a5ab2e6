"""A collective that is only a row of each table works in every command."""

import csv
import json

import pytest
from collbench_report.cli import main


@pytest.mark.parametrize("ranks", [2, 3])
@pytest.mark.parametrize("op", ["sum", "noncommutative"])
def test_scan_is_run_and_tuned(collbench, measure, ranks, op):
    case = ("scan", "-m", "1K", "--op", op)
    tuned = collbench("tune", *case, "-o", "t.json", ranks=ranks)
    assert tuned.returncode == 0, tuned.stderr
    listed = csv.DictReader(collbench("list", "scan", "--csv").stdout.splitlines())
    rows = {
        row["variant"]: row for row in measure(*case, "--tuning", "t.json", "-i", 1, ranks=ranks)
    }
    assert {name: row["status"] for name, row in rows.items()} == {
        row["variant"]: "ok" for row in listed
    }
    assert rows["auto"]["detail"].endswith(" by tuning")


def test_scan_is_predicted_explained_and_plotted(collbench, rows, tmp_path):
    case = ("scan", "-m", "1K", "--cluster", "uniform8")
    assert collbench("predict", *case, "-o", "p.csv").returncode == 0
    ours = [row for row in rows("p.csv") if row["kind"] == "textbook"]
    assert ours
    for row in ours:
        explained = json.loads(collbench("explain", *case, "-a", row["variant"], "--json").stdout)
        assert explained["checked"]
        assert explained["predicted_us"] == float(row["predicted_us"])
        assert explained["bound_us"] == float(row["bound_us"]) > 0
    assert main(["plot", str(tmp_path / "p.csv"), "-o", str(tmp_path), "--max-figures", "1"]) == 0
    assert len(list(tmp_path.glob("scan-ranking-*.png"))) == 1
