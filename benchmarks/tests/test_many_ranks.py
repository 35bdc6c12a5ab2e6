"""Rank counts far beyond a test machine's get a result, or a refusal that states the limit."""

import json

import pytest


@pytest.fixture
def within_1_gib(build, launch):
    program = build / "bin" / "collbench"
    return lambda words: launch("prlimit", f"--data={1 << 30}", program, *words.split())


def test_explain_leaves_out_a_check_that_would_not_fit(within_1_gib):
    done = within_1_gib("explain allgather -a bruck -m 1K --ranks 6000")
    assert done.returncode == 0, done.stderr
    assert "Not checked" in done.stdout
    assert "over 5000000" in done.stdout
    assert "rank 5999, done at" in done.stdout


def test_explain_says_that_it_has_checked(within_1_gib):
    assert json.loads(within_1_gib("explain allgather -a bruck --json").stdout)["checked"] is True


@pytest.mark.parametrize(
    ("command", "status"), [("explain", 2), ("predict --cluster mixed16", 0), ("run --dry-run", 0)]
)
def test_one_ranks_schedule_that_would_not_fit_is_not_built(within_1_gib, command, status):
    done = within_1_gib(f"{command} alltoall -a bruck -m 8 --ranks 400000")
    assert done.returncode == status, done.stderr
    assert "ends at 65536 ranks" in done.stdout + done.stderr
