"""The collectives that run only when they are named work in every command."""

import csv
import json

import pytest
from collbench_report.cli import main

ONE_OF_EACH_SHAPE = ("exscan", "scatterv", "allgatherv", "reduce_scatter", "neighbor_allgatherv")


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
        # That one of MPICH's needs several nodes.
        row["variant"]: "skipped" if row["variant"] == "native-smp" else "ok"
        for row in listed
    }
    assert " by tuning" in rows["auto"]["detail"]


@pytest.mark.parametrize("collective", ["scan", *ONE_OF_EACH_SHAPE])
def test_it_is_predicted_explained_and_plotted(collbench, rows, tmp_path, collective):
    case = (collective, "-m", "1K", "--cluster", "uniform8")
    assert collbench("predict", *case, "-o", "p.csv").returncode == 0
    ours = [row for row in rows("p.csv") if row["kind"] == "textbook"]
    assert ours
    for row in ours:
        explained = json.loads(collbench("explain", *case, "-a", row["variant"], "--json").stdout)
        assert explained["checked"]
        assert explained["predicted_us"] == float(row["predicted_us"])
        assert explained["bound_us"] == float(row["bound_us"]) > 0
    assert main(["plot", str(tmp_path / "p.csv"), "-o", str(tmp_path), "--max-figures", "1"]) == 0
    assert len(list(tmp_path.glob(f"{collective.replace('_', '-')}-ranking-*.png"))) == 1


def test_irregular_ones_are_tuned_with_their_default_patterns(collbench, measure):
    case = (*ONE_OF_EACH_SHAPE[1:], "-m", "1K")
    tuned = collbench("tune", *case, "-o", "t.json", ranks=2)
    assert tuned.returncode == 0, tuned.stderr
    found = measure(*case, "-a", "auto", "--tuning", "t.json", "-i", 1)
    assert [row["pattern"] for row in found] == ["uniform", "uniform", "uniform", "grid"]
    assert all(" by tuning" in row["detail"] for row in found)


def test_a_grid_that_does_not_fit_is_refused(collbench):
    done = collbench("run", "neighbor_alltoall", "--pattern", "grid:shape=2x2", ranks=2)
    assert done.returncode == 2
    assert done.stderr.count("has 4 places for 2 ranks") == 1


def test_a_window_is_reported_by_the_message(collbench, rows, build):
    if not (build / "lib" / "collbench_sim.so").exists():
        pytest.skip("built without SimGrid")
    words = ("run", "bandwidth", "bibandwidth", "-a", "*:window=8,native", "-m", "64K")
    done = collbench("sim", "--cluster", "uniform8", "--ranks", 2, "--", *words, "-o", "sim.csv")
    assert done.returncode == 0, done.stdout + done.stderr
    found = rows("sim.csv")
    assert len(found) == 6
    for row in found:
        assert float(row["median_us"]) == pytest.approx(float(row["bound_us"]), rel=0.05), row


def test_a_window_counts_against_the_memory_limit(measure):
    found = measure("bandwidth", "-m", "4M", "--memory-limit", "50M", "-i", 1)
    assert [row["status"] for row in found] == ["skipped", "skipped"]
