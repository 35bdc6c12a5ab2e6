"""Counting messages shows which of the MPI library's algorithms ran."""

import itertools
import json
import re
import shlex
from collections import Counter

import pytest
from programs import APPLICATIONS, compile_with

RANKS = 4
KIB = 1024
QUICK = ("-i", 1, "-x", 0)
COLLECTIVES = [
    *("bcast", "reduce", "gather", "scatter", "allreduce", "allgather", "alltoall", "alltoallv"),
    *("reduce_scatter", "reduce_scatter_block"),
]
COMPONENTS = {"adapt", "han", "sm", "ucc", "xhc"}
MONITORING = {
    "OMPI_MCA_pml": "ob1,monitoring",
    "OMPI_MCA_pml_monitoring_enable": 1,
    "OMPI_MCA_pml_monitoring_enable_output": 3,
    "OMPI_MCA_pml_monitoring_filename": "seen",
}
# MPICH would otherwise not use UCX within a node.
THROUGH_UCX = {"MPIR_CVAR_NOLOCAL": 1, "UCX_TLS": "self,sm"}


def seen_by_open_mpi(folder, rank):
    text = (folder / f"seen.{rank}.prof").read_text()
    for to, bins in re.findall(r"^E\t\d+\t(\d+)\t.*sent\t([\d,]+)", text, re.M):
        for power, count in list(enumerate(bins.rstrip(",").split(",")))[12:]:
            yield from [(rank, int(to), power)] * int(count)


def seen_by_ucx(folder, rank):
    lines = (folder / f"sizes.{rank}").read_text().splitlines()
    return [(rank, name, int(size)) for name, size in map(str.split, lines)]


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    path = tmp_path_factory.mktemp("counted") / "app"
    return compile_with("mpicc", path, APPLICATIONS / "counted_calls.c", "-rdynamic", "-ldl")


@pytest.fixture
def messages(launch, program, is_open_mpi, tmp_path):
    """How many long messages of each size each rank sends."""

    def count(collectives, env, ranks=RANKS, flags=()):
        env = (MONITORING if is_open_mpi else THROUGH_UCX) | env
        words = [*flags, "env", *(f"{name}={value}" for name, value in env.items())]
        done = launch("mpirun", "-np", ranks, *words, program, *collectives)
        assert done.returncode == 0, done.stdout + done.stderr
        seen = seen_by_open_mpi if is_open_mpi else seen_by_ucx
        return Counter(message for rank in range(ranks) for message in seen(tmp_path, rank))

    if not count(["bcast"], {}, ranks=2):
        pytest.skip("needs an MPICH that runs on UCX")
    return count


@pytest.fixture
def forced(build):
    def environment(choices):
        names = ",".join(f"{collective}=native-{name}" for collective, name in choices.items())
        return {"LD_PRELOAD": build / "lib" / "libcollbench_preload.so", "COLLBENCH_FORCE": names}

    return environment


def at_launch(choices, is_open_mpi):
    """The library's own way to force them, for the whole launch."""
    if is_open_mpi:
        named = {f"OMPI_MCA_coll_tuned_{call}_algorithm": name for call, name in choices.items()}
        return named | {"OMPI_MCA_coll_tuned_use_dynamic_rules": 1}
    env = {"MPIR_CVAR_DEVICE_COLLECTIVES": "none", "MPIR_CVAR_COLLECTIVE_FALLBACK": "error"}
    for call, name in choices.items():
        through_ireduce = name.startswith("tsp_")
        env[f"MPIR_CVAR_{call.upper()}_INTRA_ALGORITHM"] = "nb" if through_ireduce else name
        env |= {"MPIR_CVAR_IREDUCE_INTRA_ALGORITHM": name} if through_ireduce else {}
    return env


def test_each_forced_algorithm_sends_what_it_does_when_forced_at_launch(
    measure, messages, forced, is_open_mpi
):
    rows = measure(*COLLECTIVES, "-a", "native-*", "-m", "64K", *QUICK, ranks=RANKS)
    names = {collective: [] for collective in COLLECTIVES}
    for row in rows:
        name = row["variant"].removeprefix("native-")
        if row["status"] == "ok" and ":" not in name and name not in COMPONENTS:
            names[row["collective"]].append(name)
    patterns = []
    # Some algorithms of the others call these, and would see what a launch forces on them.
    with_root, others = COLLECTIVES[:4], COLLECTIVES[4:]
    turns = [
        {call: name for call, name in zip(calls, turn, strict=True) if name}
        for calls in (with_root, others)
        for turn in itertools.zip_longest(*(names[call] for call in calls))
    ]
    for choices in turns:
        patterns.append(messages(choices, forced(choices)))
        assert patterns[-1] == messages(choices, at_launch(choices, is_open_mpi)), choices
    assert len(patterns) >= 14
    assert all(one != other for one, other in itertools.combinations(patterns[:5], 2))


@pytest.mark.parametrize("component", ["adapt", "sm", "ucc"])
@pytest.mark.usefixtures("needs_open_mpi")
def test_a_forced_component_sends_what_it_does_at_top_priority(
    collbench, measure, tmp_path, component
):
    if f"native-{component}" not in collbench("list", "--csv").stdout:
        pytest.skip(f"needs Open MPI 5 with {component}")

    def sent(variant, priority=None):
        env = MONITORING | {"OMPI_MCA_coll_ucc_enable": int(component == "ucc")}
        env |= {f"OMPI_MCA_coll_{component}_priority": priority} if priority else {}
        measure("bcast", "reduce", "-a", variant, "-m", "1M", *QUICK, ranks=RANKS, env=env)
        seen = (message for rank in range(RANKS) for message in seen_by_open_mpi(tmp_path, rank))
        # At top priority `sm` sends 4 KiB to set up each of the harness's own communicators too.
        # A set, since the harness repeats a call that started late.
        return {message for message in seen if message[2] > 13}

    assert sent(f"native-{component}") == sent("native", priority=100) != sent("native")


@pytest.fixture
def on_two_nodes(collbench, tmp_path):
    cluster = {"format": "collbench-cluster", "format_version": 1, "link_mbit": 400}
    (tmp_path / "c.json").write_text(json.dumps(cluster | {"nodes": 2, "ranks_per_node": 2}))

    def run(*words, **options):
        done = collbench("lab", "--cluster", "c.json", "--", *words, **options)
        if "the lab cannot run" in done.stderr or "the lab needs" in done.stderr:
            pytest.skip(done.stderr.splitlines()[-1])
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run


def test_every_forced_algorithm_runs_on_several_nodes_of_several_ranks(on_two_nodes, rows):
    on_two_nodes(
        "run", "all", "-a", "native-*", "-m", "4K", *QUICK, "--watchdog", 20, "-o", "r.csv"
    )
    statuses = Counter(row["status"] for row in rows("r.csv"))
    assert set(statuses) <= {"ok", "skipped"}
    assert statuses["ok"] > 50


# The link's counter serves here, because Open MPI 5's monitoring crashes when `han` is freed.
def test_a_forced_algorithm_of_two_levels_sends_one_vector_from_each_node(
    collbench, on_two_nodes, build, is_open_mpi
):
    two_levels = "native-han" if is_open_mpi else "native-smp"
    if two_levels not in collbench("list", "--csv").stdout:
        pytest.skip("needs Open MPI 5 or MPICH")
    # So that the library does not choose two levels by itself.
    env = at_launch({"allreduce": "recursive_doubling"}, is_open_mpi)
    env |= {"OMPI_MCA_coll_han_priority": 1}

    def vectors_sent(variant):
        script = ("sh", "-c", '"$@" && grep eth0 /proc/net/dev', "-", build / "bin" / "collbench")
        case = ("run", "allreduce", "-a", variant, "-m", "1M", "--start", "barrier", *QUICK)
        counters = re.findall(r"eth0:(.*)", on_two_nodes(*script, *case, env=env))
        return [round(int(line.split()[8]) / KIB**2) for line in counters]

    assert (vectors_sent("native"), vectors_sent(two_levels)) == ([2] * RANKS, [1] * RANKS)


def test_mpich_obeys_the_exported_file(collbench, build, launch, messages, is_open_mpi, tmp_path):
    words = ("bcast", "-a", "native-binomial", "-m", 8, "-o", "t.json", "--mpich-rules", "my rules")
    done = collbench("tune", *words, ranks=2)
    if is_open_mpi:
        assert (done.returncode, done.stderr.count("built with MPICH")) == (2, 1)
        return
    command = shlex.split(re.search("For MPICH alone: (.*)", done.stdout)[1])
    assert command[3:6] == [
        *("-genv", "MPIR_CVAR_COLL_SELECTION_TUNING_JSON_FILE"),
        str(tmp_path / "my rules"),
    ]
    assert launch("mpirun", *command[1:-1], build / "bin" / "collbench", "list").returncode == 0

    # Which algorithm wins is chance, so these rules come from made-up times.
    flags = shlex.split(launch(build / "bin" / "mpich_rules_sample", "r.json").stdout)[3:-1]
    calls = ["bcast", "allreduce", "allgather", "alltoall", "reduce"]
    ruled = messages(calls, {}, flags=flags)
    of_rank_0 = {(name, size): count for (rank, name, size), count in ruled.items() if rank == 0}
    assert of_rank_0 == {
        ("bcast", 16 * KIB): 2 * 4,
        ("allreduce", 16 * KIB): 2 * (RANKS - 1),
        ("allgather", 64 * KIB): RANKS - 1,
        ("alltoall", 128 * KIB): 2,
    } | {key[1:]: count for key, count in messages(["reduce"], {}).items() if key[0] == 0}
    assert ruled != messages(calls, {})
    assert messages(calls, {}, ranks=3, flags=flags) == messages(calls, {}, ranks=3)
