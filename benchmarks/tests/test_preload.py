import json
import shutil
from pathlib import Path

import pytest
from programs import APPLICATIONS, FORTRAN_BINDINGS, compile_fortran, compile_with, report_in

SAMPLE_TUNING = Path(__file__).parents[2] / "collectives/selection/tests/tuning_v1.json"
FIRST_SERVED = {
    "bcast": "chain",
    "gather": "shared",
    "gatherv": "binomial",
    "reduce": "binomial",
    "allreduce": "ring",
    "alltoallv": "pairwise",
}
FORCED = FIRST_SERVED | {
    "scatter": "binomial",
    "scatterv": "linear",
    "allgather": "ring",
    "allgatherv": "bruck",
    "alltoall": "pairwise",
    "alltoallw": "rotated",
    "reduce_scatter": "ring",
    "reduce_scatter_block": "recursive-halving",
}
REPORT = {"COLLBENCH_REPORT": 1}
FORCE_ALL = REPORT | {"COLLBENCH_FORCE": ",".join(f"{c}={v}" for c, v in FORCED.items())}
REFUSAL = "collbench: all calls go to the MPI library: "


@pytest.fixture(scope="module")
def c_program(tmp_path_factory):
    return compile_with("mpicc", tmp_path_factory.mktemp("c") / "a", APPLICATIONS / "collectives.c")


def test_without_settings_nothing_is_said_or_handled(preloaded, c_program):
    assert "collbench" not in preloaded(c_program).stderr
    assert report_in(preloaded(c_program, **REPORT).stderr) == dict.fromkeys(FORCED, (0, 4, 0, ""))


def test_c_calls_run_the_forced_variants_on_any_communicator(preloaded, c_program):
    report = report_in(preloaded(c_program, ranks=3, **FORCE_ALL).stderr)
    assert report == {collective: (6, 0, 6, variant) for collective, variant in FORCED.items()}


@pytest.mark.usefixtures("needs_open_mpi")
def test_only_the_named_collectives_are_forced(preloaded, c_program):
    forced = " bcast = native-pipeline:segment=1K, reduce=binomial,"
    report = report_in(preloaded(c_program, COLLBENCH_FORCE=forced, **REPORT).stderr)
    assert report == dict.fromkeys(FORCED, (0, 4, 0, "")) | {
        "bcast": (4, 0, 4, "native-pipeline"),
        "reduce": (4, 0, 4, "binomial"),
    }


@pytest.mark.parametrize("binding", FORTRAN_BINDINGS)
def test_fortran_calls_are_handled(preloaded, tmp_path, binding):
    program = compile_fortran(tmp_path / "a", "collectives.F90", binding)
    report = report_in(preloaded(program, **FORCE_ALL).stderr)
    assert report.pop("ibarrier") == (0, 2, 0, "")
    assert report == {collective: (2, 0, 2, variant) for collective, variant in FORCED.items()}


def test_mpi4py_calls_are_handled(preloaded, mpi4py_program):
    done = preloaded(*mpi4py_program, **FORCE_ALL)
    report = report_in(done.stderr)
    assert report.pop("iallreduce") == (0, 2, 0, "")
    assert {collective: line[3] for collective, line in report.items()} == FORCED
    assert all(handled >= 2 and passed_on == 0 for handled, passed_on, *_ in report.values())


def test_non_blocking_calls_are_passed_on_and_counted(preloaded, c_program):
    report = report_in(preloaded(c_program, "started", **FORCE_ALL).stderr)
    counted = {"ibcast": (0, 4, 0, ""), "ibarrier": (0, 2, 0, "")}
    assert report == dict.fromkeys(FIRST_SERVED, (0, 0, 0, "")) | counted


def test_a_pattern_that_always_changes_costs_few_plans_of_all_counts(preloaded, c_program):
    forced = FORCE_ALL | {"COLLBENCH_FORCE": "alltoallv=delay"}
    report = report_in(preloaded(c_program, "changing", **forced).stderr)
    assert report["alltoallv"] == (2 * 8, 2 * 1992, 2 * 8, "delay")


def test_short_calls_that_always_change_keep_a_local_variant_until_they_are_many(
    preloaded, c_program
):
    report = report_in(preloaded(c_program, "changing", **FORCE_ALL).stderr)
    handled, passed_on, _, variants = report["alltoallv"]
    # The ranks then compare counts, and the first 8 patterns still get a plan.
    assert (handled, passed_on, variants) == (2 * (1024 + 8), 2 * (2000 - 1024 - 8), "pairwise")


def test_plans_beyond_the_cache_are_dropped_and_made_again(preloaded, c_program):
    handled, passed_on, plans, _ = report_in(preloaded(c_program, "sizes", **FORCE_ALL).stderr)[
        "bcast"
    ]
    assert plans == 2 * 2 * 1200
    assert handled > 50 * passed_on


def test_a_file_from_tune_steers_the_calls(preloaded, collbench, c_program, build, tmp_path):
    done = collbench("tune", "bcast", "-m", "8", "-a", "linear", "-o", "t.json", ranks=2)
    assert done.returncode == 0, done.stderr
    rules = [
        {"collective": "bcast", "from": "256", "below": "1K", "variant": "chain"},
        {"collective": "allreduce", "from": "1K", "variant": "shared"},
        *({"collective": c, "from": "0", "variant": "native"} for c in FORCED),
    ]
    tuning = json.loads((tmp_path / "t.json").read_text()) | {"rules": rules}
    (tmp_path / "my tuning.json").write_text(json.dumps(tuning))
    words = [build / "bin" / "collbench-application", "-m", "8,512,4K", "-i", 2]
    done = preloaded(*words, COLLBENCH_TUNING="my tuning.json", **REPORT)
    report = report_in(done.stderr)
    # A cell is a warm-up call and two timed ones, on two ranks.
    assert report["bcast"] == (6, 12, 2, "chain")
    assert report["reduce"] == (0, 18, 0, "")
    assert report["allreduce"] == (6, 12, 2, "shared")
    assert "geometric mean, all: " in done.stdout


@pytest.mark.parametrize(
    ("steers", "flags", "sets_up"),
    [([], [], False), (["bcast"], [], True), ([], ["--profile", "p.json"], True)],
)
def test_nothing_is_set_up_for_a_file_that_steers_nothing(
    collbench, c_program, tmp_path, steers, flags, sets_up
):
    source = Path(__file__).with_name("no_placement.c")
    guard = compile_with("mpicc", tmp_path / "guard.so", "-shared", "-fPIC", source)
    tuning = json.loads(SAMPLE_TUNING.read_text()) | {
        "format_version": 2,
        "steers": steers,
        "rules": [],
    }
    (tmp_path / "t.json").write_text(json.dumps(tuning))
    words = ["exec", "--tuning", "t.json", "--report", *flags, "--", c_program]
    done = collbench(*words, ranks=2, env={"LD_PRELOAD": guard})
    assert done.returncode == (7 if sets_up else 0), done.stderr
    if not sets_up:
        assert report_in(done.stderr) == dict.fromkeys(FORCED, (0, 4, 0, ""))


def test_only_a_new_tuning_file_steers_the_calls_that_came_later(
    preloaded, collbench, c_program, tmp_path
):
    words = ("allgatherv", "-m", "8", "-a", "ring", "--pattern", "hotspot")
    done = collbench("tune", *words, "-o", "t.json", ranks=2)
    assert done.returncode == 0, done.stderr
    new = json.loads((tmp_path / "t.json").read_text())
    assert (new["format_version"], sorted(new["steers"])) == (2, sorted(FORCED))
    rules = [{"collective": c, "variant": variant} for c, variant in FORCED.items()]
    new["rules"] = [*rules, *new["rules"]]
    old = {field: new[field] for field in ("format", "rules", "platform")} | {"format_version": 1}
    for tuning, steered in (new, FORCED), (old, FIRST_SERVED):
        (tmp_path / "t.json").write_text(json.dumps(tuning))
        report = report_in(preloaded(c_program, COLLBENCH_TUNING="t.json", **REPORT).stderr)
        handled = {collective: (4, 0, 4, variant) for collective, variant in steered.items()}
        assert report == dict.fromkeys(FORCED, (0, 4, 0, "")) | handled


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        ("head -c 300 sample >t$R; export COLLBENCH_TUNING=t$R", "t0"),
        ("cp sample t0; export COLLBENCH_TUNING=t$R", "on rank 1, "),
        ("export COLLBENCH_TUNING=sample", "made for another kind of node"),
        ("[ $R = 0 ] && export COLLBENCH_TUNING=sample", "differs between ranks 0 and 1"),
        ("export COLLBENCH_FORCE=bcast=chian", "'chian'"),
    ],
    ids=["broken", "unreadable on one rank", "other nodes", "set on one rank", "unknown variant"],
)
def test_bad_settings_send_all_ranks_to_the_library(preloaded, c_program, tmp_path, script, reason):
    shutil.copy(SAMPLE_TUNING, tmp_path / "sample")
    script = f'R=${{OMPI_COMM_WORLD_RANK:-$PMI_RANK}}; {script}; exec "$0"'
    errors = preloaded("sh", "-c", script, c_program, **FORCE_ALL).stderr
    (refusal,) = [line for line in errors.splitlines() if line.startswith(REFUSAL)]
    assert reason in refusal
    assert report_in(errors) == dict.fromkeys(FORCED, (0, 4, 0, ""))
