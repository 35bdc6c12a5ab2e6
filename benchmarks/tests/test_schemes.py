import csv
import json

import pytest

QUICK = ("-i", 1, "-x", 0)


def test_list_has_the_textbook_variants_and_capitalises_all(collbench, is_open_mpi):
    listed = list(csv.DictReader(collbench("list", "--csv").stdout.splitlines()))
    wanted = {
        "barrier": "auto linear tree dissemination recursive-doubling native-double_ring",
        "scatter": "auto linear binomial native-binomial",
        "allgather": "auto ring recursive-doubling bruck gather-bcast native-ring",
        "alltoall": "auto linear pairwise bruck native-modified_bruck",
        "pingpong": "blocking",
        "overlap": "sender receiver both blocking",
    }
    for collective, names in wanted.items():
        found = {row["variant"] for row in listed if row["collective"] == collective}
        usable = [name for name in names.split() if is_open_mpi or not name.startswith("native-")]
        assert found >= {"native", *usable}
    assert [row for row in listed if not row["description"][0].isupper()] == []


def test_a_barrier_has_one_cell_and_overlap_computes_as_told(measure):
    variants = "dissemination,native:compute=3000,both:compute=3000"
    rows = measure("barrier", "overlap", "-a", variants, "-m", "8,1K", *QUICK, ranks=3)
    assert [row["bytes"] for row in rows] == ["0", "8", "8", "1024", "1024"]
    assert all(float(row["min_us"]) >= 3000 for row in rows[1:])


def test_pingpong_reports_half_of_the_round_trip(collbench, measure):
    assert collbench("calibrate", "-o", "p.json", ranks=2).returncode == 0
    words = ("pingpong", "-a", "blocking", "-m", "1K", "--platform", "p.json")
    whole = json.loads(collbench("explain", *words, "--json").stdout)
    assert [(message["from"], message["to"]) for message in whole["messages"]] == [(0, 1), (1, 0)]
    (row,) = measure(*words, *QUICK)
    assert float(row["predicted_us"]) == pytest.approx(whole["predicted_us"] / 2, abs=0.002)


def test_all_are_simulated_bounded_and_predicted(collbench, rows, build):
    if not (build / "lib" / "collbench_sim.so").exists():
        pytest.skip("built without SimGrid")
    schemes = ("barrier", "scatter", "allgather", "alltoall", "pingpong", "overlap")
    schemes += ("scatterv", "allgatherv", "alltoallw", "reduce_scatter_block", "exscan")
    words = ("run", *schemes, "-m", "2K", "--root", 2, "-o", "sim.csv")
    done = collbench("sim", "--cluster", "overhead64", "--ranks", 6, "--", *words)
    assert done.returncode == 0, done.stdout + done.stderr
    found = rows("sim.csv")
    assert {row["collective"] for row in found} == set(schemes)
    for row in found:
        # The simulator has no shared memory.
        if row["kind"] == "shared-memory":
            assert row["status"] == "skipped"
            continue
        assert row["status"] == "ok"
        assert 0 < float(row["bound_us"]) <= float(row["median_us"]) * 1.001, row
        assert row["predicted_us"] or row["variant"] in ("native", "auto")
