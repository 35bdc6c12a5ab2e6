import json
import re
from pathlib import Path

import pytest

OMPI_RULES = Path(__file__).parents[1] / "tune/tests/ompi_rules.txt"
OMPI_RULES_BY_TOTAL = OMPI_RULES.with_name("ompi_rules_by_total.txt")
QUICK = ("-i", 1, "-x", 0)
KIB = 1024


@pytest.fixture
def write_tuning(collbench, tmp_path):
    """Writes t.json for two ranks of this machine, with these rules."""

    def write(*rules, **platform_fields):
        assert collbench("calibrate", "-o", "p.json", ranks=2).returncode == 0
        platform = json.loads((tmp_path / "p.json").read_text()) | platform_fields
        tuning = {"format": "collbench-tuning", "format_version": 1, "platform": platform}
        (tmp_path / "t.json").write_text(json.dumps(tuning | {"rules": rules}))

    return write


def test_auto_takes_what_tune_found(collbench, measure, is_open_mpi, tmp_path):
    words = ("bcast", "alltoallv", "-m", "64,4K", "--pattern", "hotspot")
    rules = ("--ompi-rules", "r.txt")
    asked = ("-a", "linear,native-basic_linear", *rules) if is_open_mpi else ("-a", "linear")
    done = collbench("tune", *words, *asked, "-o", "t.json", ranks=2)
    assert done.returncode == 0, done.stderr
    choices = re.findall(r"^(?:bcast|alltoallv) \S+(?: hotspot)? +(\S+) .*\dx", done.stdout, re.M)
    rows = measure(*words, "-a", "auto", "--tuning", "t.json", *QUICK)
    assert [row["detail"] for row in rows] == [f"{choice} by tuning" for choice in choices]
    assert len(choices) == 4
    if is_open_mpi:
        assert "# collectives" in (tmp_path / "r.txt").read_text()
    else:
        refused = collbench("tune", *words, *rules, "-o", "u.json", ranks=2)
        assert (refused.returncode, refused.stderr.count("needs Open MPI")) == (2, 1)

    before = (tmp_path / "t.json").read_text()
    assert collbench("tune", "bcast", "-o", "t.json", ranks=2).returncode == 2
    hurried = collbench("tune", "-o", "t.json", "--force", "--time-limit", 0.001, ranks=2)
    assert (hurried.returncode, hurried.stderr.count("too short")) == (2, 1)
    assert (tmp_path / "t.json").read_text() == before


def test_other_collectives_are_tuned_when_named(collbench, measure, is_open_mpi):
    words = ("barrier", "scatter", "allgather", "alltoall", "-m", "1K")
    rules = ("--ompi-rules", "r.txt") if is_open_mpi else ()
    done = collbench("tune", *words, "-o", "t.json", *rules, ranks=2)
    assert done.returncode == 0, done.stderr
    rows = measure(*words, "-a", "auto", "--tuning", "t.json", *QUICK)
    assert [" by tuning" in row["detail"] for row in rows] == [True] * 4
    refused = collbench("tune", "pingpong", "-o", "p.json", ranks=2)
    assert (refused.returncode, refused.stderr.count("no algorithm to tune")) == (2, 1)


def test_tune_says_what_did_not_fit_into_its_time(collbench, tmp_path):
    words = ("bcast", "-a", "linear", "-m", "8,1024G", "--time-limit", 30)
    done = collbench("tune", *words, "-o", "t.json", ranks=2)
    assert "Left out for lack of time (raise --time-limit): bcast 1024G\n" in done.stdout
    (rule,) = json.loads((tmp_path / "t.json").read_text())["rules"]
    assert (rule["from"], rule["below"]) == ("0", "16")


def test_auto_follows_rules_written_by_hand(write_tuning, collbench, rows):
    write_tuning(
        {"collective": "bcast", "below": "1K", "variant": "native-binomial", "otherwise": "chain"},
        {"collective": "bcast", "below": "8K", "variant": "knomial:radix=3"},
        {"collective": "allreduce", "variant": "ring", "otherwise": "recursive-doubling"},
    )
    words = ("bcast", "allreduce", "-a", "auto", "-m", "8,1K,8K", "--op", "noncommutative")
    done = collbench("run", *words, "--tuning", "t.json", "-o", "out.csv", *QUICK, ranks=2)
    assert (done.returncode, "calibrating" in done.stderr) == (0, False)
    assert [row["detail"] for row in rows("out.csv")] == [
        "native-binomial by tuning",
        "knomial:radix=3 by tuning",
        "shared by model",
        *["recursive-doubling by tuning"] * 3,
    ]


def test_auto_picks_one_of_ours_under_a_throttle(measure):
    rows = measure("-a", "auto", "-m", "0,64K", "--speeds", "1,0.25", *QUICK, ranks=4)
    assert [row["status"] for row in rows] == ["ok"] * 19
    assert not any(row["detail"].startswith("native") for row in rows)


@pytest.mark.parametrize(
    ("variant", "platform", "cause"),
    [
        ("chain", {"node_kind": "Other CPU; RDMA; 64 per node"}, "another kind of node"),
        ("pipelin", {}, "t.json: rules[0].variant: unknown bcast variant"),
        ("native-pipelin", {}, "t.json: rules[0].variant: unknown bcast variant"),
    ],
)
def test_a_bad_or_foreign_file_is_refused_once(
    write_tuning, collbench, request, variant, platform, cause
):
    if variant.startswith("native-"):
        request.getfixturevalue("needs_open_mpi")
    write_tuning({"collective": "bcast", "variant": variant}, **platform)
    done = collbench("run", "bcast", "--tuning", "t.json", ranks=2)
    assert (done.returncode, done.stderr.count(cause)) == (2, 1)


@pytest.fixture
def native_edges(needs_open_mpi, measure, tmp_path):
    """Between which ranks Open MPI's own collective moves its data, as its monitor counts."""

    def watch(collective, size, ranks, with_rules, rules=OMPI_RULES):
        settings = {"pml_monitoring_enable": 1, "pml_monitoring_enable_output": 3}
        settings |= {"pml": "ob1,monitoring", "pml_monitoring_filename": "seen"}
        if with_rules:
            settings["coll_tuned_dynamic_rules_filename"] = rules
        env = {f"OMPI_MCA_{name}": value for name, value in settings.items()}
        measure(collective, "-a", "native", "-m", size, *QUICK, ranks=ranks, env=env)
        text = "".join((tmp_path / f"seen.{rank}.prof").read_text() for rank in range(ranks))
        counts = re.findall(r"^[EI]\t(\d+)\t(\d+)\t(\d+) bytes", text, re.M)
        return {(int(source), int(to)) for source, to, sent in counts if int(sent) >= size}

    return watch


@pytest.mark.parametrize(
    ("collective", "size", "edges"),
    [
        ("bcast", 64 * KIB, {(0, 1), (0, 2), (1, 3)}),
        ("bcast", 256 * KIB, {(0, 1), (1, 2), (2, 3)}),
        ("gather", 32 * KIB, {(1, 0), (2, 0), (3, 2)}),
    ],
)
def test_open_mpi_obeys_the_rules_file(native_edges, collective, size, edges):
    assert native_edges(collective, size, 4, with_rules=True) == edges
    assert native_edges(collective, size, 4, with_rules=False) != edges


@pytest.mark.parametrize(
    ("collective", "size", "edges"),
    [
        ("allgather", 64 * KIB, {(1, 0), (2, 0), (3, 0), (0, 1), (0, 2), (0, 3)}),
        ("allgather", 128 * KIB, {(0, 1), (1, 2), (2, 3), (3, 0)}),
        ("alltoall", 64 * KIB, {(rank, (rank + hop) % 4) for rank in range(4) for hop in (1, 2)}),
        ("scatter", 32 * KIB, {(0, 1), (0, 2), (2, 3)}),
    ],
)
def test_open_mpi_obeys_rules_for_the_benchmark_only(native_edges, collective, size, edges):
    assert native_edges(collective, size, 4, with_rules=True, rules=OMPI_RULES_BY_TOTAL) == edges


@pytest.mark.parametrize(("size", "ranks"), [(256 * KIB, 3), (256 * KIB, 5), (512 * KIB, 4)])
def test_the_rules_leave_other_sizes_and_rank_counts_alone(native_edges, size, ranks):
    ruled = native_edges("bcast", size, ranks, with_rules=True)
    assert ruled == native_edges("bcast", size, ranks, with_rules=False)
    assert len(ruled) >= ranks - 1
