"""ci/nightly's own decisions, with stand-ins for the builds so that no time is measured."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

ROOT = Path(__file__).parents[2]
SAMPLE = ROOT / "plots" / "tests" / "data" / "results_v1.csv"

# Writes one row for each launch. TIME is a shell expression, which may look at $file.
PROGRAM = """#!/bin/bash
[[ $* != *' calibrate '* ]] || exit "${CALIBRATION_OF_SIDE:-0}"
[[ $* != *' check '* ]] || exit "${CHECK_STATUS:-0}"
[[ " $*" == *' run '* && ${OMPI_COMM_WORLD_RANK:-${PMI_RANK:-0}} == 0 ]] || exit 0
file=${*: -1}
echo SIDE >>LOG
time=$(TIME)
status=$?
edits="s/7f3a/L$$/; s/,132000.5,/,$time,/"
[[ $1 != sim ]] || edits+='; s/,lab,/,simulated,/'
[[ -z $time ]] || head -2 SAMPLE | sed "$edits" >"$file"
exit $status
"""


@pytest.fixture
def nightly(tmp_path):
    # An environment that counts as installed, and whose collbench-report is this checkout's.
    venv = tmp_path / "venv"
    stamp = "echo $PWD && cksum plots/pyproject.toml ci/constraints.txt"
    script(venv / "bin" / "pip", "#!/bin/sh\n")
    script(
        venv / "bin" / "collbench-report",
        f'#!/bin/sh\nPYTHONPATH=plots/src exec "{sys.executable}" -m collbench_report "$@"\n',
    )
    (venv / "installed-plots").write_bytes(subprocess.check_output(["bash", "-c", stamp], cwd=ROOT))

    def run(new_time, *flags, base_time="echo 100", sweeps="--sweeps lab"):
        for side, time in (("base", base_time), ("new", new_time)):
            text = PROGRAM.replace("SIDE", side).replace("TIME", time)
            text = text.replace("LOG", f"'{tmp_path}/turns'").replace("SAMPLE", f"'{SAMPLE}'")
            script(tmp_path / side / "bin" / "collbench", text)
        words = f"--base base --new new {sweeps} --history none --output night"
        return subprocess.run(
            [ROOT / "ci" / "nightly", *words.split(), *flags],
            cwd=tmp_path,
            env=os.environ | {"COLLBENCH_VENV": str(venv), "COLLBENCH_NO_INSTALL": "1"},
            capture_output=True,
            text=True,
            timeout=120,
        )

    return run


def script(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(0o755)


def test_the_builds_take_turns_and_a_slowdown_alarms_after_a_second_look(nightly, tmp_path):
    assert nightly("echo 120").returncode == 1
    turns = "".join(side[0] for side in (tmp_path / "turns").read_text().split())
    assert turns == "bnnb" * 2 + "bnnb" * 4
    assert "measured again" in (tmp_path / "night" / "summary.md").read_text()


def test_each_look_doubles_the_launches_of_an_undecided_suspect(nightly, tmp_path):
    done = nightly("echo $((80 + 60 * ($(basename $file .csv) % 2)))")
    assert (done.returncode, done.stderr.count("Measuring again")) == (0, 3)
    assert len(list((tmp_path / "night/retest/new/lab").iterdir())) == 32


def test_a_slowdown_that_does_not_come_back_is_no_alarm(nightly):
    done = nightly("[[ $file == */retest/* ]] && echo 100 || echo 120")
    assert (done.returncode, "1 same" in done.stdout) == (0, True)


def test_the_summary_names_a_sweep_that_cannot_run(nightly, tmp_path):
    assert nightly("echo 100", sweeps="").returncode == 0
    assert "cannot run here: sim" in (tmp_path / "night" / "summary.md").read_text()


def test_a_new_build_that_crashes_alarms(nightly):
    done = nightly("exit 139")
    assert (done.returncode, "did not finish" in done.stdout) == (1, True)


def test_a_crash_alarms_again_when_the_base_has_it_too(nightly):
    crash = "[[ $file == */sim/* ]] && exit 139; echo 100"
    done = nightly(crash, "--sweeps", "sim,lab", base_time=crash)
    assert (done.returncode, "new build did not finish" in done.stdout) == (1, True)


@pytest.mark.parametrize("rows", ["", "echo 100;"])
def test_a_base_that_crashes_is_neither_a_regression_nor_a_pass(nightly, tmp_path, rows):
    crash = f"[[ $file == */lab/* ]] && {{ {rows} exit 139; }}; echo 100"
    done = nightly("echo 100", "--sweeps", "sim,lab", base_time=crash)
    assert done.returncode == 2
    assert "base build did not finish" in (tmp_path / "night" / "summary.md").read_text()
    assert len(list((tmp_path / "night/new/lab").iterdir())) == 4
    assert junit_errors(tmp_path) == ["The base build did not finish lab."]


def junit_errors(tmp_path):
    return [e.get("message") for e in ElementTree.parse(tmp_path / "night/junit.xml").iter("error")]


@pytest.mark.parametrize(
    "base_time",
    ["exit 139", "exit 0", 'head -c 400 SAMPLE >"$file"; exit 139'],
    ids=["crash", "no file", "half a row"],
)
def test_a_base_without_a_result_shows_and_the_night_is_recorded(nightly, tmp_path, base_time):
    assert nightly("echo 100", "--history", "history", base_time=base_time).returncode == 2
    assert junit_errors(tmp_path) == ["The base build did not finish lab."]
    (night,) = (tmp_path / "history" / "nights").iterdir()
    assert json.loads(night.read_text())["cases"][0]["new_us"] == [100] * 4


@pytest.mark.parametrize(("status_of_new", "status"), [("0", 0), ("139", 2)])
def test_the_new_build_calibrates_if_the_base_cannot(nightly, monkeypatch, status_of_new, status):
    monkeypatch.setenv("CALIBRATION_OF_base", "139")
    monkeypatch.setenv("CALIBRATION_OF_new", status_of_new)
    assert nightly("echo 100").returncode == status


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
@pytest.mark.parametrize("has_module", [True, False])
def test_a_commit_is_built_with_its_simulator_if_it_has_one(tmp_path, has_module):
    rules = "rule touch\n  command = touch $out && chmod +x $out\n"
    rules += "build bin/collbench: touch\nbuild collbench: phony bin/collbench\n"
    if has_module:
        rules += "build lib/collbench_sim.so: touch\n"
        rules += "build collbench_sim: phony lib/collbench_sim.so\n"
    (tmp_path / "build.ninja").write_text(rules)
    steps = """
        git init -q . && git add .
        git -c user.name=test -c user.email= -c commit.gpgsign=false commit -qnm "Add rules"
        source "$0/ci/nightly.d/builds.sh"
        require_build_packages() { :; }
        prefer() { :; }
        configure() { mkdir -p build/lib && cp build.ninja build; }
        build() { ninja -C "$COLLBENCH_BUILD" "$1"; }
        build_commit new HEAD
    """
    subprocess.run(["bash", "-ec", steps, ROOT], cwd=tmp_path, check=True, timeout=60)
    assert (tmp_path / "build-nightly/new/lib/collbench_sim.so").exists() is has_module


def test_a_base_that_does_not_build_leaves_the_new_build_to_go_on(tmp_path):
    steps = """
        source "$0/ci/nightly.d/builds.sh"
        say() { :; }
        is_build() { false; }
        commit_of() { echo "$1"; }
        build_commit() { [[ $2 != broken ]]; touch "$1"; }
        provide_builds broken good
    """
    subprocess.run(["bash", "-ec", steps, ROOT], cwd=tmp_path, check=True, timeout=60)
    assert [path.name for path in tmp_path.iterdir()] == ["new"]


# As Slurm does, it prints the job's end in the format that the environment asks for.
SQUEUE = """#!/bin/bash
[[ $END != NONE ]] || exec echo NONE
[[ $SLURM_TIME_FORMAT == *%* ]] || SLURM_TIME_FORMAT=%FT%T
date --date "$END" "+$SLURM_TIME_FORMAT"
"""


@pytest.mark.parametrize(
    ("time_format", "end", "limits"),
    [("", "50 hours", [162000]), ("%H:%M", "50 hours", [162000]), ("", "NONE", [])],
)
def test_a_slurm_sweep_reads_its_end_in_any_time_format(tmp_path, time_format, end, limits):
    script(tmp_path / "squeue", SQUEUE)
    variables = {
        "PATH": f"{tmp_path}:{os.environ['PATH']}",
        "SLURM_JOB_ID": "1",
        "SLURM_TIME_FORMAT": time_format,
        "END": end,
        "COLLBENCH_LAUNCHER": "echo",
    }
    command = ["bash", ROOT / "ci/slurm/sweep.sbatch", "run"]
    words = subprocess.check_output(command, env=variables, text=True, timeout=60).split()
    assert [int(word) for word in words[3:]] == pytest.approx(limits, abs=60)


@pytest.mark.parametrize(
    "flags", [["--launches", "2"], ["--sweeps", "other"], ["--new", "absent"], ["--output", "."]]
)
def test_bad_usage_measures_nothing(nightly, tmp_path, flags):
    assert nightly("echo 100", *flags).returncode == 2
    assert not (tmp_path / "turns").exists()


def test_a_failed_check_of_the_nodes_ends_the_night_undecided(nightly, tmp_path, monkeypatch):
    monkeypatch.setenv("CHECK_STATUS", "1")
    done = nightly("echo 100", "--check", "like")
    assert (done.returncode, done.stderr.count("did not pass their check")) == (2, 1)
    assert not (tmp_path / "turns").exists()


def test_the_slurm_check_names_its_file_after_the_job():
    variables = {"PATH": os.environ["PATH"], "SLURM_JOB_ID": "7", "COLLBENCH_LAUNCHER": "echo"}
    command = ["bash", ROOT / "ci/slurm/check.sbatch", "collbench", "--faults-only"]
    said = subprocess.check_output(command, env=variables, text=True, timeout=60)
    assert said == "collbench check --json collbench-check-7.json --faults-only\n"
