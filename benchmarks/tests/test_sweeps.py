import json
import re
import signal

# Its first cell ends at once, and its second only after many minutes.
ENDLESS = (
    *("bcast", "-a", "native,linear", "-m", 8, "-i", 6000, "--start", "barrier", "-o", "r.csv"),
    *("--arrival", "together", "--arrival", "late:delay=50ms"),
)


def listed_cases(done):
    """The lines of a dry run's table, as cells."""
    assert done.returncode == 0, done.stderr
    return [re.split(" {2,}", line) for line in done.stdout.split("\n\n")[0].splitlines()[1:]]


def test_sigterm_ends_all_ranks_cleanly(start, rows, tmp_path):
    job = start(*ENDLESS)
    job.wait_for_rows("r.csv", 2)
    job.send(signal.SIGTERM, 1)
    status, said = job.finish()
    assert (status, "stopped by a signal: 2 of 4 cases are done" in said) == (1, True)
    assert [row["status"] for row in rows("r.csv")] == ["ok", "ok"]
    meta = json.loads((tmp_path / "r.meta.json").read_text())
    assert (meta["completed"], meta["stopped_by"]) == (False, "signal")


def test_a_time_limit_stops_within_a_cell_and_wakes_waiting_ranks(collbench, rows, tmp_path):
    words = (*ENDLESS, "--ranks", 2, "--time-limit", "1.5s", "--benchmark_out=gb.json")
    done = collbench("run", *words, ranks=3, timeout=60)
    assert (done.returncode, done.stderr.count("stopped by the time limit")) == (0, 1)
    assert all(row["arrival"] == "together" for row in rows("r.csv"))
    assert json.loads((tmp_path / "r.meta.json").read_text())["stopped_by"] == "time limit"
    assert len(json.loads((tmp_path / "gb.json").read_text())["benchmarks"]) == 4


def test_rank_counts_and_the_memory_limit_are_as_the_dry_run_says(collbench, measure, tmp_path):
    words = ("gather", "-a", "linear,binomial", "-m", "1K,1M,512G", "--ranks", "4,2,3", "-i", 1)
    words += ("--memory-limit", "8500K")
    planned = listed_cases(collbench("run", *words, "--dry-run", "-o", "out.csv", ranks=4))
    assert not list(tmp_path.iterdir())
    rows = measure(*words, ranks=4)
    assert [row["ranks"] for row in rows] == [count for count in "234" for _ in range(6)]
    # At 4 ranks the buffers take 8M, and the tree's inner rank needs room for a child's block.
    assert [row["status"] == "ok" for row in rows] == [
        *[True, True, True, True, False, False] * 2,
        *[True, True, True, False, False, False],
    ]
    assert planned[14][0:2] + planned[14][3:] == ["gather 1M ranks:4", "linear", "8 MiB"]
    for line, row in zip(planned, rows, strict=True):
        assert line[4:] == ([f"skipped: {row['reason']}"] if row["reason"] else [])


def test_outputs_may_be_pipes(collbench):
    words = ("run", "bcast", "-a", "linear", "-m", "8,16", "-i", 1)
    done = collbench(*words, "-o", "/dev/null", "--timeline", "/dev/stderr", ranks=2)
    assert done.returncode == 0
    assert len(json.loads("".join(re.findall(r"^[{,\]].*", done.stderr, re.M)))["timelines"]) == 2


def test_a_config_file_stands_for_its_flags(collbench, tmp_path):
    text = """\ufeff# Saved on Windows.
        collectives = gather, bcast
        variants = ["linear", 'knomial:radix=3']  # not the library's
        message_size = [8, 16]
        --speeds = 1,0.5
        speeds = [1, 0.25]
        ranks = 64
        dry-run
    """
    (tmp_path / "s.conf").write_bytes(text.replace("\n", "\r\n").encode())
    flags = ("gather", "bcast", "-a", "linear,knomial:radix=3", "-m", "8,16", "--dry-run")
    flags += ("--speeds", "1,0.5", "--speeds", "1,0.25")
    configured, typed = (
        [line[:2] for line in listed_cases(collbench("run", *words, "--ranks", 8))]
        for words in (("--config", "s.conf"), flags)
    )
    assert configured == typed
    assert configured[0][0] == "bcast 8 speeds:1,0.5 ranks:8"


def test_a_bad_config_is_refused_by_line(collbench, tmp_path):
    for line, message in [
        ("sed = 2", "did you mean 'seed'"),
        ("warmup = 2", "warmup is given twice"),
        ("iterations = 0", "--iterations"),
        ("iterations 5", "flag = value"),
        ("output", "needs a value"),
        ("root = '0", "quote is not closed"),
        ("time-limit = 1:30", "such as 90, 90s, 15m or 2h"),
    ]:
        (tmp_path / "s.conf").write_text(f"warmup = 1\n\n{line}\n")
        # The launcher checks the command before it starts anything, MPI included.
        done = collbench("sim", "--cluster", "uniform8", "--", "run", "--config", "s.conf")
        assert done.returncode == 2
        assert "s.conf, line 3: " in done.stderr
        assert message in done.stderr


def test_tasks_that_are_each_a_world_of_one_are_refused(collbench, tmp_path):
    done = collbench("run", "-o", "r.csv", env={"SLURM_NTASKS": 4})
    assert done.returncode == 2
    assert "SLURM_NTASKS is 4" in done.stderr
    assert "srun --mpi=pmix" in done.stderr
    assert not list(tmp_path.iterdir())
