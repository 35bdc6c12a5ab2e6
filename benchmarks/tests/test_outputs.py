"""Output that cannot be written, and file systems and watchers that notice how it is opened."""

import ctypes
import os
import resource
import shutil
from pathlib import Path

import pytest

RUN = "run bcast -a linear -m 8 -i 2"
PREDICT = "predict bcast -a linear -m 8 --cluster mixed16"


@pytest.mark.parametrize(
    "words",
    [
        "--version",
        "pattern uniform --ranks 2",
        "pattern uniform --ranks 200",
        "explain bcast -a linear --ranks 2 --json",
        "list barrier",
        PREDICT,
        RUN,
        f"{RUN} --dry-run",
        f"{RUN} --benchmark_format=json",
        "calibrate",
    ],
)
def test_a_full_standard_output_is_a_failure(build, launch, words):
    done = launch("sh", "-c", '"$@" >/dev/full', "-", build / "bin" / "collbench", *words.split())
    assert (done.returncode, done.stderr.count("cannot write")) == (1, 1), done.stderr


@pytest.mark.parametrize(
    ("words", "ranks"),
    [
        (f"{PREDICT} -o /dev/full", None),
        (f"{RUN} --samples /dev/full", 2),
        (f"{RUN} --benchmark_out=/dev/full", 2),
        ("calibrate -o /dev/full", None),
    ],
)
def test_a_full_output_file_is_a_failure(collbench, words, ranks):
    done = collbench(*words.split(), ranks=ranks)
    assert (done.returncode, done.stderr.count("cannot write /dev/full")) == (1, 1), done.stderr


def test_a_disk_that_fills_during_a_run_is_a_failure_that_resumes(start, collbench, rows, tmp_path):
    words = ("bcast", "-a", "linear", "-m", "8,16,32", "-i", 100, "-o", "r.csv")
    # The samples go to a pipe, whose opening holds the run until the limit is set.
    os.mkfifo(tmp_path / "samples")
    job = start(*words, "--samples", "samples")
    job.wait_until((tmp_path / "r.meta.json").exists)
    limit = (tmp_path / "r.csv").stat().st_size + 10
    resource.prlimit(int((tmp_path / "rank.0").read_text()), resource.RLIMIT_FSIZE, (limit, limit))
    (tmp_path / "samples").read_bytes()
    status, said = job.finish()
    assert (status, said.count("cannot write")) == (1, 1), said
    assert not list(tmp_path.glob("*.part"))
    (tmp_path / "samples").unlink()
    done = collbench("run", *words, "--samples", "samples", "--resume", ranks=2)
    assert done.returncode == 0, done.stderr
    assert [row["bytes"] for row in rows("r.csv")] == ["8", "16", "32"]


def test_checking_outputs_neither_makes_nor_opens_them(collbench, tmp_path):
    (tmp_path / "old.csv").write_text("kept")
    libc = ctypes.CDLL(None)
    events = libc.inotify_init1(os.O_NONBLOCK)
    every_event = 0xFFF
    assert libc.inotify_add_watch(events, bytes(tmp_path), every_event) >= 0
    done = collbench(*RUN.split(), "-o", "new.csv", "--samples", "old.csv", "--force", "--dry-run")
    assert done.returncode == 0, done.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["old.csv"]
    seen = os.read(events, 1 << 20)
    os.close(events)
    assert [name for name in (b"new.csv", b"new.meta.json", b"old.csv") if name in seen] == []


def test_a_run_goes_on_where_locks_are_mandatory(launch, measure, tmp_path):
    if not shutil.which("cc"):
        pytest.skip("needs a C compiler")
    source = Path(__file__).with_name("mandatory_locks.c")
    assert launch("cc", "-shared", "-fPIC", source, "-o", "smb.so").returncode == 0
    (row,) = measure(*RUN.split()[1:], env={"LD_PRELOAD": tmp_path / "smb.so"})
    assert row["status"] == "ok"
