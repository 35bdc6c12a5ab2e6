import json

import pytest


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("run bcast -a binomal", "did you mean 'binomial'"),
        ("run bcats", "did you mean 'bcast'"),
        ("rnu", "did you mean 'run'"),
        ("run --speed 1", "did you mean '--speeds'"),
        ("run bcast -a knomial:radix=1", "radix must be a whole number from 2"),
        ("run bcast -a knomial:raddix=3", "did you mean 'radix'"),
        ("run -m 12Q", "'12Q' is not a size"),
        ("run -m 1M:1K", "above its end"),
        ("run reduce -m 6", "4-byte elements"),
        ("run --root 2", "0 to 1"),
        ("run --speeds 1,0", "the speed '0'"),
        ("run --speeds 1,1,0.5", "only 2 ranks"),
        ("run --op band -T float", "does not work on float"),
        ("run --pattern missing.csv", "missing.csv"),
        ("run --platform missing.json", "missing.json: No such file"),
        ("run -o no/such/folder.csv", "cannot write no/such/folder.csv"),
        ("run -o a.csv --samples ./a.csv", "two different outputs"),
        ("run --benchmark_repetitions=3", "is refused"),
        ("run --benchmark_filter=(", "matches any case"),
        ("run --resume", "named with -o"),
        ("run --ranks 1,4", "use mpirun -np 4"),
        ("run --ranks 1,2 --root 1", "0 to 0"),
        ("run --memory-limit 4000", "512M or 16G"),
        ("run --config missing.conf", "missing.conf: No such file"),
    ],
)
def test_bad_input_gets_one_message_and_leaves_no_file(collbench, tmp_path, words, message):
    done = collbench(*words.split(), ranks=2, timeout=30)
    assert done.returncode == 2
    assert done.stderr.count("collbench: ") == 1
    assert message in done.stderr
    assert not list(tmp_path.iterdir())


def test_a_result_is_overwritten_only_by_force_and_only_by_a_valid_run(collbench, tmp_path):
    results = tmp_path / "r.csv"
    results.write_text("precious")
    words = ("run", "bcast", "-m", 8, "-o", results)
    refused = collbench(*words, ranks=2)
    assert refused.returncode == 2
    assert "--force" in refused.stderr
    assert collbench(*words, "--force", "-a", "nonesuch", ranks=2).returncode == 2
    assert results.read_text() == "precious"
    assert collbench(*words, "--force", "-a", "linear", ranks=2).returncode == 0
    assert results.read_text().startswith("collective,")


@pytest.fixture
def faulty_run(collbench, build):
    def run(fault, root, *more):
        words = ("run", "gather", "-a", "native,linear", "-m", "8,64", "--root", root)
        return collbench(
            *words,
            *("-o", "r.csv", *more),
            ranks=2,
            env={"LD_PRELOAD": build / "lib" / "libfaulty_gather.so", "FAULT": fault},
            # Only a rank 0 that is stranded needs time between SIGTERM and SIGKILL.
            outer_env={"OMPI_MCA_odls_base_sigkill_timeout": str(int(fault == "error-before"))},
        )

    return run


@pytest.mark.parametrize(
    ("fault", "status", "reason"),
    [("flip", "wrong", "rank 1, output offset 127"), ("error-after", "failed", "rank 1: ")],
)
def test_a_fault_on_one_rank_costs_one_row(faulty_run, rows, fault, status, reason):
    done = faulty_run(fault, root=1)
    assert done.returncode == 1
    assert [row["status"] for row in rows("r.csv")] == ["ok", "ok", status, "ok"]
    assert rows("r.csv")[2]["reason"].startswith(reason)
    assert reason in done.stdout


def test_a_failure_that_strands_the_others_ends_the_launch(faulty_run, is_open_mpi, rows, tmp_path):
    done = faulty_run("error-before", root=0)
    assert done.returncode == 1
    assert "the other ranks are stuck" in done.stderr
    assert [(row["variant"], row["bytes"], row["status"]) for row in rows("r.csv")] == [
        ("native", "8", "ok"),
        ("linear", "8", "ok"),
        # MPICH's launcher kills rank 0 with no signal before, which leaves no time for a row.
        *([("native", "64", "failed")] if is_open_mpi else []),
    ]
    assert not json.loads((tmp_path / "r.meta.json").read_text())["completed"]


def test_the_watchdog_names_a_hung_case_and_resume_goes_past_it(faulty_run, rows):
    done = faulty_run("hang", 0, "--watchdog", 1)
    assert done.returncode == 1
    assert "native in gather 64 hangs" in done.stderr
    before = rows("r.csv")
    assert [row["status"] for row in before] == ["ok", "ok", "failed"]
    assert before[2]["reason"].startswith("hung")

    assert faulty_run("hang", 0, "--resume").returncode == 1
    *kept, added = rows("r.csv")
    assert kept == before
    assert (added["variant"], added["bytes"], added["status"]) == ("linear", "64", "ok")
