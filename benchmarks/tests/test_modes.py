"""Non-blocking and persistent calls, bandwidths, and communicators that run at once."""

import json

import pytest

MODES = ("blocking", "nonblocking", "persistent")
ONCE = ("-i", 1, "-x", 0)
FILES = ("--samples", "s.csv", "--timeline", "t.json")


def test_each_variant_runs_in_each_mode_or_says_why_not(measure):
    cases = ("allreduce", "barrier", "pingpong", "-m", "1K", "--mode", ",".join(MODES))
    rows = measure(*cases, *ONCE, "--test-interval", "5us", "--computation", "spin")
    assert {row["mode"] for row in rows} == set(MODES)
    for row in rows:
        blocks = row["kind"] in ("shared-memory", "library-forced")
        if row["mode"] != "blocking" and (blocks or row["collective"] == "pingpong"):
            assert row["status"] == "skipped"
            assert "blocking mode" in row["reason"]
        elif row["kind"] == "library" and "MPI library has no persistent" in row["reason"]:
            assert row["mode"] == "persistent"
        elif not blocks:
            assert row["status"] == "ok", row
            overlaps = [row[name] for name in ("overlap_pct", "overlap_tested_pct") if row[name]]
            assert len(overlaps) == (2 if row["mode"] == "nonblocking" else 0)
            assert all(0 <= float(percent) <= 100 for percent in overlaps)
            has_setup = row["kind"] != "library" or row["mode"] == "persistent"
            assert (float(row["setup_us"]) > 0) == has_setup
            assert bool(row["algbw_mb_s"]) == (row["collective"] != "barrier")
            if row["kind"] == "automatic":
                assert not row["detail"].startswith("shared") or row["mode"] == "blocking"


@pytest.mark.parametrize(
    ("split", "groups"), [("2", [0, 1, 0, 1, 0]), ("2:block", [0, 0, 0, 1, 1])]
)
def test_unequal_groups_validate_and_keep_to_themselves(measure, tmp_path, split, groups):
    cases = ("reduce", "barrier", "allgatherv", "neighbor_alltoallv", "-m", 64, "--root", "rotate")
    variants = ("-a", "native,shared,linear,ring,dissemination")
    rows = measure(*cases, *variants, "--split", split, "-i", 2, *FILES, ranks=5)
    assert {(row["status"], row["ranks"], row["split"]) for row in rows} == {("ok", "5", split)}
    gathering = next(row for row in rows if row["collective"] == "allgatherv")
    volume = float(gathering["algbw_mb_s"]) * float(gathering["median_us"])
    assert volume == pytest.approx(3 * 64, abs=0.001 * float(gathering["median_us"]) + 0.1)
    for timeline in json.loads((tmp_path / "t.json").read_text())["timelines"]:
        pairs = {(groups[one["from"]], groups[one["to"]]) for one in timeline["measured"]}
        assert (timeline["split"], pairs) == (split, {(0, 0), (1, 1)})


def test_modes_and_a_split_resume_and_no_others_do(collbench, rows, tmp_path):
    words = ("run", "bcast", "-a", "linear", "-m", 8, *ONCE, "-o", "r.csv", *FILES, "--resume")
    axes = ("--mode", "persistent", "--mode", "blocking", "--split", 2)
    assert collbench(*words, *axes, ranks=2).returncode == 0
    first = rows("r.csv")
    results = tmp_path / "r.csv"
    results.write_text("".join(results.read_text().splitlines(keepends=True)[:-1]))
    refused = collbench(*words, ranks=2)
    assert refused.returncode == 2
    assert "--mode was" in refused.stderr
    assert "--split was" in refused.stderr
    assert "1 of 2 cases are done" in collbench(*words, *axes, ranks=2).stderr
    assert rows("r.csv")[0] == first[0]
    timelines = json.loads((tmp_path / "t.json").read_text())["timelines"]
    for entries in (rows("r.csv"), rows("s.csv"), timelines):
        assert [(one["mode"], one["split"]) for one in entries] == [
            ("blocking", "2"),
            ("persistent", "2"),
        ]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("bcast --mode nonblock", "unknown mode 'nonblock'"),
        ("bcast -a shared --mode persistent", "none of the chosen variants has --mode persistent"),
        ("pingpong --mode nonblocking", "between two ranks have only the blocking mode"),
        ("bcast --test-interval 0", "--test-interval takes a time"),
        ("bcast --split 2:cyclic", "as in 4 or 4:block"),
        ("bcast --split 6", "--split 6 cannot divide 5 ranks"),
        ("bcast --split 2 --root 2", "--split 2 makes a communicator of 2 ranks"),
        ("neighbor_alltoall --split 2 --pattern grid:shape=3", "3 places for 2 ranks"),
    ],
)
def test_bad_input_gets_one_message(collbench, words, message):
    done = collbench("run", *words.split(), "--dry-run", "--ranks", 5, timeout=30)
    assert done.returncode == 2
    assert message in done.stderr
    assert done.stderr.count("\n") == 1


def test_predictions_have_bandwidths(collbench, rows):
    words = "predict allreduce -a ring -m 1M --cluster uniform8 -o p.csv"
    assert "bus MB/s" in collbench(*words.split()).stdout
    (row,) = rows("p.csv")
    time_us = float(row["median_us"])
    assert float(row["busbw_mb_s"]) == pytest.approx(2**20 * 2 * 7 / 8 / time_us, abs=0.001)
    share = 100 * float(row["bound_us"]) / time_us
    assert float(row["bound_share_pct"]) == pytest.approx(share, abs=0.001)


def test_late_ranks_give_no_overlap(measure):
    words = ("bcast", "-a", "binomial", "-m", 8, "--mode", "nonblocking", "--arrival", "late")
    (row,) = measure(*words, *ONCE)
    assert (row["status"], row["overlap_pct"], row["overlap_tested_pct"]) == ("ok", "", "")
