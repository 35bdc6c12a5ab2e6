import json
import signal

import pytest

WORDS = ("bcast", "alltoallv", "-a", "linear", "-m", "8:64", "-o", "t.json")


def cells_tuned(said):
    return [line.split()[0] for line in said.splitlines() if line.startswith("[")]


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_tuning_keeps_its_rules_and_goes_on(start, collbench, tmp_path, number):
    path = tmp_path / "t.json"
    job = start(*WORDS, command="tune")
    job.wait_until(lambda: path.exists() and path.stat().st_size)
    job.send(number, 1)
    assert job.finish()[0] != 0
    stopped = path.read_text()
    kept = sum(map(len, json.loads(stopped)["unfinished"]["findings"]))
    assert json.loads(stopped)["rules"]

    if number == signal.SIGTERM:
        other = collbench("tune", *WORDS, "--resume", "--op", "max", ranks=2)
        assert (other.returncode, other.stderr.count('begun with --op "sum"')) == (2, 1)
        assert path.read_text() == stopped

    done = collbench("tune", *WORDS, "--resume", ranks=2)
    assert done.returncode == 0, done.stderr
    assert cells_tuned(done.stderr) == [f"[{cell}/8]" for cell in range(kept + 1, 9)]
    assert "unfinished" not in json.loads(path.read_text())
    assert "finished already" in collbench("tune", *WORDS, "--resume", ranks=2).stdout


def test_rules_that_cannot_be_written_are_printed(collbench, tmp_path):
    (tmp_path / "t.json.part").symlink_to("/dev/full")
    (tmp_path / "full").symlink_to("/dev/full")
    words = ("tune", "bcast", "-a", "linear", "-m", "8")
    done = collbench(*words, "-o", "full", ranks=2)
    assert (done.returncode, done.stderr.count("No space left")) == (1, 1)
    assert json.loads(done.stdout)["rules"]

    full_for_a_while = collbench(*words, "-o", "t.json", ranks=2)
    assert (full_for_a_while.returncode, full_for_a_while.stderr.count("No space left")) == (0, 1)
    assert json.loads((tmp_path / "t.json").read_text())["rules"]
    assert not list(tmp_path.glob("*.part"))
