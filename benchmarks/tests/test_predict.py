import json
import os
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
SAMPLE_TRACE = ROOT / "collectives/trace/tests/sample_v1"
THREE_RANKS = ROOT / "collectives/model/tests/platform_v1_protocols.json"


@pytest.fixture
def cluster(tmp_path):
    """Two nodes unless told otherwise: L = 20 us, o = 3 and 5 us, and 12.5 bytes a microsecond."""

    def write(**fields):
        usual = {
            "link_mbit": 100,
            "latency_us": 20,
            "send_overhead_us": 3,
            "receive_overhead_us": 5,
        }
        head = {"format": "collbench-cluster", "format_version": 1, "nodes": 2}
        (tmp_path / "c.json").write_text(json.dumps(head | usual | fields))
        return "c.json"

    return write


@pytest.fixture
def predict(collbench, rows):
    def run(*words):
        done = collbench("predict", *words, "-o", "p.csv", "--force")
        assert done.returncode == 0, done.stdout + done.stderr
        return rows("p.csv"), done.stdout + done.stderr

    return run


@pytest.fixture
def trace(tmp_path):
    """Writes a trace from each rank's calls."""

    def write(*ranks, version=1):
        (tmp_path / "t").mkdir(exist_ok=True)
        for rank, calls in enumerate(ranks):
            head = [f"collbench-trace {version}", f"run 7 {rank} {len(ranks)}", "host h"]
            lines = [*head, "program p", "start 0", *calls, "finish 0 0 0 0 0", ""]
            (tmp_path / "t" / f"rank-{rank}.trace").write_text("\n".join(lines))
        return "t"

    return write


def times(rows, column="predicted_us"):
    return [float(row[column]) for row in rows]


def test_predict_writes_what_run_writes(predict, measure, tmp_path):
    case = ["bcast", "allreduce", "-a", "native,pipeline", "-m", "8,256K", "--root", 1]
    case += ["--platform", THREE_RANKS, "--model", "loggps"]
    measured = measure(*case, "-i", 1, "-x", 0, ranks=3)
    predicted, _ = predict(*case)
    assert list(predicted[0]) == list(measured[0])
    same = ["collective", "variant", "bytes", "root", "predicted_us", "bound_us", "model"]
    assert [[r[c] for c in same] for r in predicted] == [[r[c] for c in same] for r in measured]
    assert {(r["variant"], r["status"], r["model"], r["source"]) for r in predicted} == {
        ("native", "skipped", "", "predicted"),
        ("pipeline", "ok", "loggps", "predicted"),
    }
    assert "predict bcast" in (tmp_path / "p.meta.json").read_text()


def test_scaling_changes_the_time_and_is_flagged(predict, cluster):
    case = ["bcast", "-a", "binomial", "-m", 1250, "--cluster", cluster(), "--model", "hockney"]
    found, said = predict(*case, "--ranks", "2,1024")
    assert times(found) == [128, 1280]
    assert [row["reason"][:12] for row in found] == ["", "extrapolated"]
    assert "1024 nodes from 2" in said
    found, _ = predict(*case, "--latency-factor", 0.5, "--rate-factor", 10)
    assert times(found) == [3 + 10 + 10 + 5]
    assert found[0]["reason"].startswith("extrapolated")


def test_a_broadcast_needs_no_traffic_matrix(predict, cluster):
    found, _ = predict("bcast", "-a", "binomial", "-m", 8, "--cluster", cluster(), "--ranks", 8192)
    assert times(found) == pytest.approx([13 * (3 + 20 + 0.64 + 5)], rel=0.01)


def test_packet_loss_is_flagged(predict):
    found, said = predict("gather", "-a", "linear", "-m", "1K,128K", "--cluster", "incast16")
    assert ["lost packets" in row["reason"] for row in found] == [False, True]
    assert "lost packets" in said


def test_every_collective_and_case_flag_needs_no_mpirun(predict):
    flags = [
        "--op",
        "noncommutative",
        "--root",
        "rotate",
        "--arrival",
        "random",
        "--speeds",
        "1,.5",
    ]
    found, _ = predict("-m", "4K", "--cluster", "uniform8", *flags)
    predicted = {row["collective"] for row in found if row["predicted_us"]}
    assert predicted == {row["collective"] for row in found}


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ([], "needs --platform"),
        (["--cluster", "uniform8", "--model", "logq"], "loggpo"),
        (["--cluster", "uniform8", "--ranks", "8,2", "--root", 5], "root"),
        (["--cluster", "uniform8", "--rate-factor", "nan"], "--rate-factor"),
        (["--cluster", "uniform8", "--trace", SAMPLE_TRACE, "--ranks", 8], "has 4 ranks"),
        (["--cluster", "uniform8", "--tuning", "t.json"], "--trace"),
        (["--trace", SAMPLE_TRACE, "--tuning", "absent.json"], "absent.json"),
    ],
)
def test_bad_input_leaves_no_file(collbench, tmp_path, words, cause):
    done = collbench("predict", *words, "-o", "p.csv")
    assert (done.returncode, list(tmp_path.iterdir())) == (2, [])
    assert cause in done.stderr


def test_force_spares_the_trace_and_the_cluster_file(collbench, trace, cluster):
    replay = ["--trace", trace([], [])]
    for words, output in [(replay, "t/rank-1.trace"), (replay, "c.json"), (["bcast"], "c.json")]:
        done = collbench("predict", *words, "--cluster", cluster(), "-o", output, "--force")
        assert done.returncode == 2
        assert "is an input too" in done.stderr


def test_what_was_asked_for_and_is_missing_is_named(predict, trace, cluster):
    _, said = predict("bcast", "gather", "-a", "pipeline", "-m", 8, "--cluster", cluster())
    assert "gather is left out" in said
    _, said = predict("--trace", trace([], []), "--cluster", cluster(), "--export-patterns", "out")
    assert "nothing to export" in said


def test_a_replay_splits_each_ranks_time(predict, trace, cluster):
    folder = trace(
        ["send 0 1 9 1250 0 0 1000000 0"],
        ["receive 0 0 9 1 0 0", "received 1 0 9 200000 0", "unmodelled MPI_Put 0 7000"],
    )
    found, said = predict("--trace", folder, "--cluster", cluster())
    assert times(found, "compute_us") == [1000, 200]
    assert times(found, "overhead_us") == [3, 5]
    assert times(found, "waiting_us") == [0, 800 + 3 + 20 + 100]
    assert times(found, "unmodelled_us") == [0, 7]
    assert "1 x MPI_Put" in said
    found, _ = predict("--trace", folder, "--cluster", cluster(), "--compute-factor", 0.5)
    assert times(found, "total_us") == [503, 635]


def test_a_replay_gives_the_time_by_collective(predict, trace, cluster):
    bcast, gather = "bcast 0 0 1250 1 1 {} 0", "gather 0 0 2500 1 1 0 0"
    folder = trace(
        [bcast.format(1_000_000), gather, "send 0 1 9 125 0 0 0 0"],
        [bcast.format(0), gather, "receive 0 0 9 0 0 0"],
    )
    found, said = predict("--trace", folder, "--cluster", cluster(), "-a", "linear")
    assert times(found, "bcast_us") == [3, 1000 + 3 + 20 + 100 + 5]
    assert times(found, "gather_us") == [125 + 3 + 20 + 200 + 5, 3]
    assert times(found, "point_to_point_us") == [3, 225 + 3 + 20 + 10 + 5]
    table = said.split("time in")[1].splitlines()[1:6]
    order = ["bcast", "compute", "gather", "point_to_point", "total"]
    assert [line.split()[0] for line in table] == order


def test_a_tuning_is_replayed_beside_the_plain_run(predict, trace, tmp_path):
    tuning = json.loads((ROOT / "collectives/selection/tests/tuning_v1.json").read_text())
    tuning["rules"] = [
        {"collective": "bcast", "variant": "chain:segment=8K"},
        {"collective": "gather", "variant": "native"},
    ]
    (tmp_path / "t.json").write_text(json.dumps(tuning))
    calls = ["bcast 0 0 1000000 1 1 0 0", "gather 0 0 8 1 1 0 0"]
    replay = ["--trace", trace(*[calls] * len(tuning["platform"]["ranks"]))]
    found, said = predict(*replay, "--tuning", "t.json", "-a", "linear")
    assert "1 x bcast as chain:segment=8K, chosen by the tuning" in said
    assert said.count("1 x gather as linear\n") == 2
    (tmp_path / "platform.json").write_text(json.dumps(tuning["platform"]))
    replay += ["--platform", "platform.json", "-a"]
    plain, _ = predict(*replay, "linear")
    forced, _ = predict(*replay, "chain:segment=8K,linear")
    assert times(found, "total_us") == times(plain, "total_us")
    assert times(found, "tuned_bcast_us") == times(forced, "bcast_us") != times(plain, "bcast_us")


def test_collectives_of_version_2_are_replayed_as_themselves(predict, trace, cluster):
    kinds = ["allgather", "allgatherv", "alltoall", "alltoallv", "alltoallw"]
    names = ["alltoallw"] + [f"neighbor_{kind}" for kind in kinds]
    block = "reduce_scatter_block 0 0 1248 4 1 0 0"
    calls = [[f"{name} 0 0 0 1 1 {peer} 1250 0 0" for name in names] + [block] for peer in (1, 0)]
    found, _ = predict("--trace", trace(*calls, version=2), "--cluster", cluster())
    for name in names:
        assert times(found, f"{name}_us") == [3 + 20 + 100 + 5] * 2
    assert times(found, "reduce_scatter_block_us") == pytest.approx([128] * 2, abs=1)


def test_ranks_wait_for_the_cores_that_the_platform_shares(predict, trace, tmp_path):
    platform = json.loads((ROOT / "collectives/model/tests/platform_v1.json").read_text())
    ranks = len(platform["ranks"])
    replay = ["--trace", trace(*[["barrier 0 0 0 1 1 300000000 0"]] * ranks), "--platform", "p"]
    (tmp_path / "p").write_text(json.dumps(platform))
    apart, said = predict(*replay)
    assert "wait_for_core_us" not in apart[0] and "shared_cores" not in said
    (tmp_path / "p").write_text(json.dumps(platform | {"shared_cores": 1}))
    shared, said = predict(*replay)
    assert "take turns on 1 core" in said
    assert times(shared, "compute_us") == times(apart, "compute_us")
    assert times(shared, "total_us") == pytest.approx([ranks * 300_000] * ranks, rel=0.03)
    assert min(times(shared, "wait_for_core_us")) > (ranks - 1) * 290_000


@pytest.mark.usefixtures("needs_open_mpi")
@pytest.mark.parametrize(("size", "algorithm"), [(2**18, "Open MPI's linear"), (2**19, "pairwise")])
def test_an_alltoall_is_replayed_as_open_mpi_runs_it(predict, trace, cluster, size, algorithm):
    folder = trace(*[[f"alltoall 0 0 {size} 1 1 0 0"]] * 4)
    found, said = predict("--trace", folder, "--cluster", cluster(nodes=4))
    assert f"1 x alltoall as {algorithm}\n" in said
    assert max(times(found, "total_us")) == pytest.approx(3 * size / 12.5, rel=0.05)


def test_only_loggpo_sees_that_a_long_send_does_not_overlap(predict, trace, cluster):
    folder = trace(
        ["send 0 1 9 1250000 0 1 0 0", "sent 1 100000000 0"],
        ["receive 0 0 9 1 0 0", "received 1 0 9 0 0"],
    )
    for model, expected_us in [("loggp", 100_000), ("loggps", 100_000), ("loggpo", 195_000)]:
        found, _ = predict("--trace", folder, "--cluster", cluster(), "--model", model)
        assert max(times(found, "total_us")) == pytest.approx(expected_us, rel=0.005)


def test_unmatched_messages_and_deadlocks_have_a_rank_and_a_line(collbench, trace, cluster):
    def refusal(*ranks):
        done = collbench("predict", "--trace", trace(*ranks), "--cluster", cluster())
        assert done.returncode == 2
        return done.stderr

    assert "rank 1, line 6" in refusal([], ["send 0 0 9 8 0 0 0 0"])
    swap = [
        [
            f"send 0 {peer} 9 1000000 0 0 0 0",
            f"receive 0 {peer} 9 1 0 0",
            f"received 1 {peer} 9 0 0",
        ]
        for peer in (1, 0)
    ]
    said = refusal(*swap)
    assert "rank 0, line 6" in said
    assert "deadlocks" in said


def test_collectives_of_changing_sizes_are_refused_before_memory_runs_out(collbench, trace):
    calls = [f"allgatherv 0 0 {size} 1 1 0 0" for size in range(100, 150)]
    folder = trace(*[calls] * 256)
    # Each call has a message for every pair of ranks.
    done = collbench("predict", "--trace", folder, "--cluster", "uniform8", "-a", "ring")
    assert done.returncode == 2
    assert "the collectives alone have over" in done.stderr


@pytest.mark.parametrize("model", ["hockney", "loggp", "loggps", "loggpo"])
def test_every_kind_of_call_is_replayed(predict, model):
    flags = ["--cluster", "uniform8", "--model", model, "-a", "delay,pipeline"]
    found, said = predict("--trace", SAMPLE_TRACE, *flags, "--export-patterns", "patterns")
    for row in found:
        parts = [float(row[f"{p}_us"]) for p in ("compute", "overhead", "waiting", "unmodelled")]
        assert min(parts) >= 0
        assert sum(parts) == pytest.approx(float(row["total_us"]))
    for phrase in ["alltoallv as delay", "scan as chain", "MPI_Ibarrier", "wrote patterns/"]:
        assert phrase in said
    for name in ["scan", "exscan", "scatterv", "allgatherv", "reduce_scatter", "point_to_point"]:
        assert min(times(found, f"{name}_us")) > 0


def test_calibrate_finds_the_librarys_eager_limit_and_progress(collbench, launch, tmp_path):
    if "Open MPI" not in launch("mpirun", "--version").stdout.replace("OpenRTE", "Open MPI"):
        pytest.skip("sets Open MPI's parameters")
    settings = {"pml": "ob1", "btl": "self,tcp", "btl_tcp_if_include": "lo"}
    settings |= {"btl_tcp_eager_limit": 20_000, "btl_tcp_rndv_eager_limit": 20_000}
    env = {f"OMPI_MCA_{name}": value for name, value in settings.items()}
    assert collbench("calibrate", "-o", "p.json", ranks=2, env=env).returncode == 0
    protocol = json.loads((tmp_path / "p.json").read_text())["node_protocol"]
    assert 19_800 < protocol["eager_limit_bytes"] < 20_000
    assert protocol["progress_needs_sender"]
    assert protocol["progress_needs_receiver"]


def test_simgrid_agrees_where_the_models_coincide(collbench, build, predict, cluster, rows):
    if not (build / "lib" / "collbench_sim.so").exists():
        pytest.skip("built without SimGrid")
    path = cluster(nodes=8, link_mbit=[1000, 250], send_overhead_us=[3, 3, 9])
    case = ["bcast", "reduce", "gather", "allreduce", "-m", "8,1M"]
    case += ["-a", "linear,binomial,recursive-doubling,ring"]
    done = collbench("sim", "--cluster", path, "--", "run", *case, "-o", "s.csv")
    assert done.returncode == 0, done.stderr
    simulated = rows("s.csv")
    predicted, _ = predict(*case, "--cluster", path)
    assert len(predicted) == 16
    assert times(predicted) == pytest.approx(times(simulated, "median_us"), rel=0.05)


def test_overlapping_threads_are_not_called_a_deadlock(collbench, trace, tmp_path):
    made = [f"communicator {number} 0 -1 {{0}} 0 1 2 0 0" for number in (2, 3)]
    calls = [f"allreduce {number} 0 4 4 1 0 100" for number in (2, 3)]
    folder = trace(*[[line.format(r) for line in made] + calls[:: 1 - 2 * r] for r in (0, 1)])
    replay = ("predict", "--trace", folder, "--cluster", "uniform8")
    assert "deadlocks" in collbench(*replay).stderr
    file = tmp_path / folder / "rank-1.trace"
    file.write_text(file.read_text().replace("finish 0 0 0", "finish 0 0 1"))
    done = collbench(*replay)
    assert done.returncode == 2
    assert "overlapping threads" in done.stderr
    assert "deadlock" not in done.stderr


@pytest.fixture
def replay_with_peak(build, launch):
    """What a replay said, and the most memory that it held, in bytes."""
    script = (
        "import resource as r, subprocess, sys; subprocess.run(sys.argv[1:], stdout=sys.stderr);"
        "print(1024 * r.getrusage(r.RUSAGE_CHILDREN).ru_maxrss)"
    )

    def run(folder):
        words = (build / "bin/collbench", "predict", "--trace", folder, "--cluster", "uniform8")
        done = launch(sys.executable, "-c", script, *words)
        return done.stderr, int(done.stdout)

    return run


def test_a_replay_takes_the_memory_that_the_manual_states(replay_with_peak, trace):
    calls = 100_000
    _, idle = replay_with_peak(trace([], []))
    said, peak = replay_with_peak(trace(*[["allreduce 0 0 8 8 1 500 900"] * calls] * 2))
    assert f"{calls} x allreduce" in said
    # Each rank computes, copies, sends, receives and combines.
    assert peak - idle < 150 * (2 * calls * 5)


def test_a_trace_that_is_too_long_is_refused_before_it_is_loaded(replay_with_peak, trace, tmp_path):
    _, idle = replay_with_peak(trace([], []))
    os.truncate(tmp_path / "t/rank-1.trace", 365_000_000)
    said, peak = replay_with_peak("t")
    assert "over the size limit of 256M" in said
    assert peak < idle + 20e6
    said, peak = replay_with_peak(trace(["poll 1 0 9 9"] * 2_500_001, []))
    assert "over 5000000 steps" in said
    assert peak < idle + 20e6
