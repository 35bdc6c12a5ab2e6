import collections
import json
import os
import random
import shutil
import signal
import time
from pathlib import Path

import pytest

FILES = ("-o", "r.csv", "--samples", "s.csv", "--timeline", "t.json")
SWEEP = ("bcast", "gather", "-a", "native,linear,binomial", "-m", "8:64", "-i", 6, *FILES)
VERSION_1 = Path(__file__).parent / "results_v1"
# docs/performance.md runs this with 20.
KILLS = int(os.environ.get("COLLBENCH_KILLS", 3))


def case_of(row):
    return row["collective"], row["variant"], int(row["bytes"]), row["slow_factor"] or None


@pytest.fixture
def check_whole(rows, tmp_path):
    """Each case is there once, with just its own samples and timeline, from a known launch."""

    def check(cases):
        results = rows("r.csv")
        assert len(results) == len({case_of(row) for row in results}) == cases
        assert all(row["status"] == "ok" and None not in (*row, *row.values()) for row in results)
        sampled = collections.Counter((case_of(row), row["launch_id"]) for row in rows("s.csv"))
        assert sampled == {(case_of(r), r["launch_id"]): int(r["samples"]) for r in results}
        timelines = json.loads((tmp_path / "t.json").read_text())["timelines"]
        names = ("collective", "variant", "bytes", "launch_id")
        assert sorted([str(entry[name]) for name in names] for entry in timelines) == sorted(
            [row[name] for name in names] for row in results if row["variant"] != "native"
        )
        meta = json.loads((tmp_path / "r.meta.json").read_text())
        assert meta["completed"]
        assert meta["sweep_completed"]
        launches = {launch["launch_id"] for launch in (meta, *meta["earlier_launches"])}
        assert {row["launch_id"] for row in results} <= launches
        assert not list(tmp_path.glob("*.part"))

    return check


def finished_lines(path):
    lines = path.read_bytes().splitlines(keepends=True) if path.exists() else []
    return b"".join(line for line in lines if line.endswith(b"\n") and b",ok," in line)


def snapshot(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_sigkill_at_random_moments_loses_doubles_and_tears_nothing(start, check_whole, tmp_path):
    rng = random.Random(os.environ.get("COLLBENCH_KILL_SEED", "1"))
    cells_per_kill = 40
    sizes = ",".join(str(1024 + size) for size in range(cells_per_kill * KILLS))
    words = ("bcast", "-a", "native,linear,binomial", "-m", sizes, "-i", 120, *FILES, "--resume")
    everyone = ("mpirun", 0, 1)
    kept = b""
    for kill in range(KILLS):
        job = start(*words)
        # A third of the kills aim at the start, where the files are read and repaired.
        victims = everyone if kill % 3 == 2 else rng.choice([everyone, (0,), (1,)])
        if kill % 3 == 2:
            job.wait_for_opening("r.csv")
        else:
            job.wait_for_rows("r.csv", kept.count(b"\n") + 3 * rng.randint(2, cells_per_kill // 2))
        time.sleep(rng.uniform(0, 0.02))
        job.send(signal.SIGKILL, *victims)
        assert job.finish()[0] != 0
        now = finished_lines(tmp_path / "r.csv")
        assert now.startswith(kept)
        kept = now
        print(f"killed {victims} at {len(kept.splitlines())} rows")
    status, said = start(*words).finish()
    assert status == 0, said
    assert finished_lines(tmp_path / "r.csv").startswith(kept)
    check_whole(3 * cells_per_kill * KILLS)


def test_files_torn_in_mid_write_are_mended(collbench, check_whole, rows, tmp_path):
    rng = random.Random(2)
    assert collbench("run", *SWEEP, ranks=2).returncode == 0
    for rows_kept in (13, 0):
        lines = (tmp_path / "r.csv").read_bytes().splitlines(keepends=True)
        kept = b"".join(lines[: 1 + rows_kept])
        (tmp_path / "r.csv").write_bytes(kept + lines[1 + rows_kept][:-1])
        for name in ("s.csv", "t.json"):
            os.truncate(tmp_path / name, (tmp_path / name).stat().st_size - rng.randint(4, 90))
        done = collbench("run", *SWEEP, "--resume", ranks=2)
        assert f"{rows_kept} of 24 cases are done" in done.stderr
        assert (tmp_path / "r.csv").read_bytes().startswith(kept)
        check_whole(24)
        # Also in the cell that was cut in two.
        assert all(row["speedup"] for row in rows("r.csv"))

    before = snapshot(tmp_path)
    other_spelling = [{"8:64": "64,32,16,8"}.get(word, word) for word in SWEEP]
    done = collbench("run", *other_spelling, "--resume", "--watchdog", "1h", ranks=2)
    assert (done.returncode, snapshot(tmp_path)) == (0, before)
    assert "gather 64" in done.stdout


@pytest.fixture
def version_1(collbench, tmp_path):
    """The kept files of a stopped sweep, as if made on this machine, and their command."""
    assert (
        collbench("run", "bcast", "-a", "native", "-m", 8, "-o", "r.csv", ranks=2).returncode == 0
    )
    here = json.loads((tmp_path / "r.meta.json").read_text())["settings"]
    shutil.copytree(VERSION_1, tmp_path, dirs_exist_ok=True)
    meta = json.loads((tmp_path / "r.meta.json").read_text())

    def is_flag(name):
        return name.startswith("--") or name == "collectives"

    meta["settings"] = {name: value for name, value in here.items() if not is_flag(name)} | {
        name: value for name, value in meta["settings"].items() if is_flag(name)
    }
    (tmp_path / "r.meta.json").write_text(json.dumps(meta))
    return ("run", "--config", "sweep.conf", "--resume")


def test_version_1_files_are_resumed_in_their_own_columns(
    collbench, version_1, check_whole, rows, tmp_path
):
    # As a spreadsheet saves it, with a column of the user's.
    header, *lines = (tmp_path / "r.csv").read_text().splitlines()
    assert 0 < len(lines) < 12
    saved = "".join([f"{header},mine\r\n", *(f'{line},"a, b"\r\n' for line in lines)]).encode()
    (tmp_path / "r.csv").write_bytes(saved)
    done = collbench(*version_1, ranks=2)
    assert done.returncode == 0, done.stderr
    assert (tmp_path / "r.csv").read_bytes().startswith(saved)
    assert rows("r.csv")[-1]["mine"] == ""
    check_whole(12)


def test_other_settings_and_damaged_files_are_refused_untouched(collbench, version_1, tmp_path):
    def refusal(*words, ranks=2):
        before = snapshot(tmp_path)
        done = collbench(*version_1, *words, ranks=ranks)
        assert (done.returncode, snapshot(tmp_path)) == (2, before)
        return done.stderr

    said = refusal("-i", 7, "-m", 8, "--seed", 2, "--samples", "other.csv", ranks=3)
    for name in ("--iterations", "--message-size", "--seed", "--samples", "ranks in the launch"):
        assert f"{name} was" in said
    for name, old, new, message in [
        ("r.csv", ",", ";", "other separators"),
        ("r.csv", "bcast,linear", "bcast,native", "line 3: it repeats"),
        ("r.meta.json", '"format_version": 1', '"format_version": 2', "version 1, not 2"),
    ]:
        whole = (tmp_path / name).read_text()
        (tmp_path / name).write_text(whole.replace(old, new))
        assert message in refusal()
        (tmp_path / name).write_text(whole)


def test_a_sweep_of_several_launches_is_resumed(collbench, check_whole, build, tmp_path):
    if not (build / "lib" / "collbench_sim.so").exists():
        pytest.skip("built without SimGrid")

    def simulate(factors, *more):
        cluster = ("--cluster", "mixed16", "--ranks", 4, "--slow-factor", factors)
        return collbench("sim", *cluster, "--", "run", *SWEEP, *more)

    stopped = simulate("1,2,4", "--time-limit", 0.001)
    assert (stopped.returncode, stopped.stderr.count("simulated cluster")) == (0, 1)
    assert not json.loads((tmp_path / "r.meta.json").read_text())["sweep_completed"]
    assert simulate("1,2,4", "--resume").returncode == 0
    check_whole(72)
    lines = (tmp_path / "r.csv").read_text().splitlines(keepends=True)
    (tmp_path / "r.csv").write_text("".join(lines[:31]))
    refused = simulate("1,2", "--resume")
    assert (refused.returncode, "--slow-factor 1,2,4" in refused.stderr) == (2, True)
    assert simulate("1,2,4", "--resume").returncode == 0
    assert (tmp_path / "r.csv").read_text().startswith("".join(lines[:31]))
    check_whole(72)
