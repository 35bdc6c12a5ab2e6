import csv
import json
import re

import pytest

QUICK = ("-i", 1, "-x", 0)
FOR_SOME_RANK_COUNTS = {
    ("allgather", "native-recursive_doubling"),
    ("allgather", "native-neighbor"),
    ("bcast", "native-scatter_recursive_doubling_allgather"),
    ("reduce_scatter", "native-noncommutative"),
    ("reduce_scatter_block", "native-noncommutative"),
}
# Of MPICH and Open MPI 5: they need several nodes, or a flag at launch.
FOR_OTHER_LAUNCHES = {"native-smp", "native-han", "native-ucc"}
PAIRS = {"pingpong", "overlap", "bandwidth", "bibandwidth"}
PROMISED_HEADER = (
    "collective,variant,ranks,nodes,bytes,type,op,root,pattern,speeds,arrival,cluster,slow_factor,"
    "start,buffers,source,launch_id,status,reason,samples,median_us,ci_low_us,ci_high_us,min_us,"
    "p95_us,rank_mean_us,setup_us,predicted_us,bound_us,"
)


def least_bytes(row, ranks):
    """Below which the library runs another algorithm: at most a listed segment for each rank."""
    found = re.fullmatch(
        r"needs at least (\d+) bytes(, or Open MPI runs another .*)?", row["reason"]
    )
    return min(int(found[1]), max(2, ranks) * 16384) if found else 0


@pytest.mark.parametrize("ranks", [1, 2, 3, 5, 8])
def test_every_listed_variant_delivers(collbench, measure, ranks):
    listed = csv.DictReader(collbench("list", "--csv").stdout.splitlines())
    cases = ("all", "-m", "0,4,100004", "--root", ranks // 2, "--pattern", "lognormal")
    rows = measure(*cases, *QUICK, ranks=ranks)
    assert {(row["collective"], row["variant"]) for row in rows} == {
        (row["collective"], row["variant"]) for row in listed
    }
    for row in rows:
        has_limits = (
            row["variant"] in ("native-two_proc", "two-level-shared", *FOR_OTHER_LAUNCHES)
            or (ranks, row["kind"], row["reason"])
            == (1, "library-forced", "needs at least 2 ranks")
            or (row["collective"], row["variant"]) in FOR_SOME_RANK_COUNTS
            or row["variant"] == "native-segmented_ring"
            or (row["collective"], row["kind"]) == ("allgatherv", "library-forced")
            or int(row["bytes"]) < least_bytes(row, ranks)
            or (row["collective"] in PAIRS and ranks == 1)
        )
        assert row["status"] == "ok" or (row["status"] == "skipped" and has_limits), row


@pytest.mark.parametrize(
    ("op", "kind"),
    [
        ("sum", "char"),
        ("prod", "double"),
        ("min", "mpi_short"),
        ("bxor", "long"),
        ("noncommutative", "int"),
    ],
)
def test_reductions_are_right_or_refused_by_name(measure, op, kind):
    words = ("reduce", "allreduce", "-m", "40000", "--op", op, "-T", kind, "--root", 3)
    rows = measure(*words, *QUICK, ranks=5)
    assert sum(row["status"] == "ok" for row in rows) > 10
    for row in (row for row in rows if row["variant"] not in FOR_OTHER_LAUNCHES):
        # Open MPI would run the plain ring, without a segment size or with so few segments.
        if row["variant"].startswith("native-segmented_ring"):
            assert row["status"] == "skipped"
            assert "Open MPI runs" in row["reason"] or "commutative" in row["reason"]
            continue
        assert row["status"] == "ok" or "commutative" in row["reason"] or "level" in row["variant"]


def test_files_and_tables(collbench, rows, tmp_path):
    words = ("run", "bcast", "-a", "native,knomial:segment=1K:radix=3", "-m", "4K:8K", "-i", 30)
    files = ("-o", "r.csv", "--samples", "s.csv", "--timeline", "t.json")
    done = collbench(*words, *files, ranks=2)
    assert done.returncode == 0
    results = rows("r.csv")
    assert (tmp_path / "r.csv").read_text().startswith(PROMISED_HEADER)
    assert [(row["variant"], row["bytes"]) for row in results] == [
        (variant, size)
        for size in ("4096", "8192")
        for variant in ("native", "knomial:radix=3:segment=1K")
    ]
    for row in results:
        order = [float(row[f"{name}_us"]) for name in ("min", "ci_low", "median", "ci_high")]
        assert order == sorted(order)
        assert (row["samples"], row["source"], row["buffers"]) == ("30", "measured", "fresh")
    assert len(rows("s.csv")) == 120
    assert sum(row["verdict"] == "winner" for row in results) == 2
    assert "Winners" in done.stdout

    meta = json.loads((tmp_path / "r.meta.json").read_text())
    assert meta["completed"]
    assert meta["launch_id"] == results[0]["launch_id"]
    assert len(meta["hosts"]) == len(meta["binding"]) == 2
    assert meta["clock_error_us"] > 0
    timelines = json.loads((tmp_path / "t.json").read_text())["timelines"]
    assert [len(timeline["measured"]) for timeline in timelines] == [4, 8]


def test_more_ranks_than_cores_is_marked(collbench, tmp_path, build, launch):
    program = build / "bin" / "collbench"
    words = ("run", "bcast", "-a", "linear", "-m", 8, "-o", "r.csv")
    done = launch("taskset", "-c", 0, program, *words, ranks=3)
    assert done.returncode == 0
    assert done.stderr.count("more ranks than cores") == 1
    assert json.loads((tmp_path / "r.meta.json").read_text())["oversubscribed"]


def test_throttled_cells_skip_what_cannot_be_slowed(measure):
    words = ("bcast", "-a", "native,linear,pipeline", "-m", "64K")
    rows = measure(*words, "--speeds", "1,1", "--speeds", "1,0.01")
    assert [(row["speeds"], row["source"], row["status"]) for row in rows] == [
        *[("1", "measured", "ok")] * 3,
        ("1,0.01", "throttled", "skipped"),
        *[("1,0.01", "throttled", "ok")] * 2,
    ]
    assert "cannot slow" in rows[3]["reason"]
    assert rows[4]["speedup"] == ""
    # A throttle can only be late, so its own bound holds on any machine.
    assert float(rows[4]["min_us"]) >= 0.9 * float(rows[4]["bound_us"])


def test_axes_are_swept(measure, tmp_path):
    (tmp_path / "=mine.csv").write_text("0,300,0\n0,0,10\n5,0,0\n")
    patterns = ("--pattern", "hotspot", "--pattern", "=mine.csv")
    arrivals = ("--arrival", "together", "--arrival", "late:delay=2ms")
    words = ("gatherv", "-a", "binomial", "-m", "1K", "--root", "rotate", "--start", "barrier")
    rows = measure(*words, *patterns, *arrivals, ranks=3)
    assert [row["pattern"] for row in rows] == ["hotspot", "'=mine.csv"] * 2
    assert [float(row["arrival_asked_us"]) for row in rows] == [0, 0, 2000, 2000]
    assert float(rows[2]["min_us"]) >= 2000
    assert all(int(row["rounds"]) % 3 == 0 and row["root"] == "rotate" for row in rows)


def test_google_benchmark_filters_lists_and_reports(collbench, measure, tmp_path):
    words = ("bcast", "gather", "-m", "8,1K", "--benchmark_filter=^gather/(linear|native)/1K")
    listed = collbench("run", *words, "--benchmark_list_tests", ranks=2).stdout.split()
    assert [name.split("/")[1] for name in listed] == ["native", "linear"]
    hostile = {"BENCHMARK_REPETITIONS": 3, "BENCHMARK_ENABLE_RANDOM_INTERLEAVING": 1}
    rows = measure(*words, env={"BENCHMARK_OUT": "gb.json", **hostile})
    cases = json.loads((tmp_path / "gb.json").read_text())["benchmarks"]
    assert [case["name"] for case in cases] == listed
    for case, row in zip(cases, rows, strict=True):
        assert case["real_time"] == pytest.approx(float(row["median_us"]), abs=1e-3)


def test_a_calibrated_platform_is_read_back(collbench, measure, tmp_path):
    done = collbench("calibrate", "--all-pairs", "-o", "p.json", ranks=2)
    assert done.returncode == 0
    assert "Speed classes" in done.stdout
    (row,) = measure("bcast", "-a", "linear", "-m", "1K", "--platform", "p.json", *QUICK)
    assert float(row["predicted_us"]) > 0
    assert row["bound_us"] == "", "one node has no link to set a bound"
    refused = collbench("run", "--platform", "p.json", ranks=3)
    assert (refused.returncode, refused.stderr.count("p.json")) == (2, 1)


def test_a_quick_calibration_is_enough_to_plan(collbench, measure):
    (row,) = measure("bcast", "-a", "greedy", "-m", "1K", "--quick-calibration", *QUICK)
    assert (row["status"], float(row["predicted_us"]) > 0) == ("ok", True)
    refused = collbench("run", "--quick-calibration", "--platform", "p.json", ranks=2)
    assert (refused.returncode, refused.stderr.count("--quick-calibration")) == (2, 1)


def test_explain_shows_the_schedule(collbench):
    words = ("explain", "bcast", "-a", "binomial", "--ranks", 4, "-m", 100)
    assert "send output[0, 100) to rank 2" in collbench(*words).stdout
    explained = json.loads(collbench(*words, "--json").stdout)
    edges = {(message["from"], message["to"]) for message in explained["messages"]}
    assert edges == {(0, 1), (0, 2), (2, 3)}
    assert [len(steps) for steps in explained["steps"]] == [2, 1, 2, 1]


def test_pattern_prints_the_matrix(collbench):
    lines = collbench("pattern", "hotspot", "--ranks", 4, "-m", "8K").stdout.split()
    assert lines[3].split(",")[:3] == ["8192", "8192", "1024"]


def test_rows_and_the_list_give_each_variants_kind(collbench, measure, rows):
    kinds = {"native": "library", "auto": "automatic", "linear": "textbook"}
    kinds["pipeline"] = "speed-aware"
    words = ("bcast", "-a", ",".join(kinds), "-m", 64)
    measured = measure(*words, "-i", 1, "-x", 0)
    assert collbench("predict", *words, "--cluster", "mixed16", "-o", "p.csv").returncode == 0
    for found in (measured, rows("p.csv")):
        assert {row["variant"]: row["kind"] for row in found} == kinds
        assert {row["memory"] for row in found} == {"host"}
    header, *lines = collbench("list", "bcast", "--csv").stdout.splitlines()
    assert header == "collective,variant,description,kind"
    assert kinds.items() <= {(line.split(",")[1], line.split(",")[-1]) for line in lines}
