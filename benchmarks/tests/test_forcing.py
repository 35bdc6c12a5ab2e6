import json
import re
import shlex
from pathlib import Path

import pytest

pytestmark = pytest.mark.usefixtures("needs_open_mpi")

QUICK = ("-i", 1, "-x", 0)
HERE = Path(__file__).parent


@pytest.fixture
def mixed_datatypes(launch):
    assert launch("mpicc", HERE / "applications/mixed_datatypes.c", "-o", "app").returncode == 0
    return "./app"


def test_default_rules_hold_for_mixed_datatypes(collbench, launch, mixed_datatypes, tmp_path):
    words = ("bcast", "-a", "native-*", "-m", "256K", "-o", "t.json", "--ompi-rules", "my rules")
    done = collbench("tune", *words, ranks=2)
    assert done.returncode == 0, done.stderr
    assert not re.search("segment=|split_|scatter_", (tmp_path / "my rules").read_text())
    command = shlex.split(re.search("For Open MPI alone: (.*)", done.stdout)[1])
    assert command[:6] == ["mpirun", "-np", "2", "--mca", "coll", "^han,hcoll,ucc"]
    assert command[-2:] == [str(tmp_path / "my rules"), mixed_datatypes]
    assert launch(*command, "bcast", timeout=30).returncode == 0


def test_rules_are_refused_under_a_component_that_outranks_them(collbench):
    words = ("bcast", "-a", "linear", "-m", 8, "-o", "t.json", "--ompi-rules", "r.txt")
    done = collbench("tune", *words, ranks=2, env={"OMPI_MCA_coll_adapt_priority": 90})
    assert (done.returncode, done.stderr.count("--mca coll ^adapt")) == (2, 1)


def test_the_preload_forces_segments_on_mixed_datatypes(build, launch, mixed_datatypes):
    env = {
        "LD_PRELOAD": build / "lib" / "libcollbench_preload.so",
        "COLLBENCH_FORCE": "bcast=native-pipeline:segment=16K",
        "COLLBENCH_REPORT": 1,
    }
    done = launch(mixed_datatypes, "bcast", ranks=3, env=env, timeout=30)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "(native-pipeline" in done.stderr


def test_a_rule_forces_from_version_2_on(collbench, preloaded, mixed_datatypes, tmp_path):
    assert collbench("calibrate", "-o", "p.json", ranks=2).returncode == 0
    rule = {"collective": "bcast", "variant": "native-scatter_allgather", "otherwise": "chain"}
    tuning = {"format": "collbench-tuning", "rules": [rule]}
    tuning["platform"] = json.loads((tmp_path / "p.json").read_text())
    for fields, ranks, planned in (
        ({"format_version": 1}, 2, "(chain)"),
        ({"format_version": 2, "steers": ["bcast"]}, 3, "(native-scatter_allgather)"),
    ):
        (tmp_path / "t.json").write_text(json.dumps(tuning | fields))
        settings = {"COLLBENCH_TUNING": "t.json", "COLLBENCH_REPORT": 1}
        assert planned in preloaded(mixed_datatypes, "bcast", ranks=ranks, **settings).stderr


def test_a_silent_fall_back_is_skipped(measure):
    least_bytes = {
        "native-scatter_allgather_ring": 3,
        "native-split_binary_tree:segment=12": 24,
        "native-ring": 12,
        "native-rabenseifner": 8,
        "native-segmented_ring:segment=8": 24,
        "native-segmented_ring": float("inf"),
    }
    words = ("-a", ",".join(least_bytes), "-T", "int", "-m", "0,4,8,12,20,24", *QUICK)
    rows = measure("bcast", "allreduce", *words, ranks=3)
    assert {row["variant"] for row in rows} >= set(least_bytes)
    for row in (row for row in rows if row["variant"] in least_bytes):
        runs = int(row["bytes"]) >= least_bytes[row["variant"]]
        assert row["status"] == ("ok" if runs else "skipped"), row
        assert runs or "Open MPI runs" in row["reason"]


def test_an_algorithm_that_is_fixed_at_launch_names_its_flag(collbench, rows):
    words = ("allgatherv", "-a", "native-bruck,native-ring", "-m", "1K", "-o", "r.csv", *QUICK)
    done = collbench("run", *words, ranks=2, env={"OMPI_MCA_coll_tuned_allgatherv_algorithm": 3})
    assert "`native` is not the library's own choice" in done.stderr
    assert [row["status"] for row in rows("r.csv")] == ["skipped", "ok"]
    assert rows("r.csv")[0]["reason"].endswith("--mca coll_tuned_allgatherv_algorithm 2")


def test_a_rules_file_that_outranks_forcing_is_named(measure, launch):
    rules = HERE.parent / "tune/tests/ompi_rules.txt"
    env = {"OMPI_MCA_coll_tuned_dynamic_rules_filename": rules}
    (row,) = measure("bcast", "-a", "native-basic_linear", "-m", "64K", *QUICK, ranks=4, env=env)
    outranks = " 4." in launch("mpirun", "--version").stdout
    assert row["status"] == ("skipped" if outranks else "ok")
    assert ("ompi_rules.txt" in row["reason"]) == outranks
