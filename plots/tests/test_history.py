import json
import random
import shutil
from pathlib import Path

import pytest
from launches import scaled, write_launches

from collbench_report.cli import main

SAMPLE = Path(__file__).parent / "history_v1"


@pytest.fixture
def record(tmp_path):
    """Records a night for each level of the code. The machine's speed is given apart."""

    def nights(code, machine=lambda night: 1, node=lambda night: "CPU", source="lab", name="a"):
        noise = random.Random(1)
        for night, levels in enumerate(zip([code[0], *code], code, strict=False)):
            speed = machine(night) * (noise.gauss(1, 0.005) if source == "lab" else 1)
            sides = [
                write_launches(
                    tmp_path / str(night) / f"c{night + side}",
                    {name: scaled(level * speed)[: 3 if source == "lab" else 1]},
                    {"started": f"2025-01-{night + 1:02}T02:00:00Z", "node_kind": node(night)},
                    source=source,
                )
                for side, level in enumerate(levels)
            ]
            main(["compare", *map(str, sides), "--history", str(tmp_path / "history")])
        return tmp_path / "history"

    return nights


@pytest.fixture
def history(capsys):
    def run(folder, *flags):
        capsys.readouterr()
        status = main(["history", str(folder), "--max-cases", "0", *flags])
        printed = capsys.readouterr()
        return status, printed.out + printed.err

    return run


def test_a_slow_drift_alarms_without_a_step(record, history):
    status, text = history(record([1.01**night for night in range(16)]))
    assert status == 1
    assert "steps" not in text
    assert "+16.1%" in text  # by the code


def test_a_slower_machine_is_no_step_and_not_the_codes_fault(record, history):
    status, text = history(record([1] * 14, machine=lambda night: 1.012**night))
    assert (status, "steps" in text, "+0.0%" in text) == (1, False, True)


def test_steady_nights_do_not_alarm(record, history):
    status, text = history(record([1] * 8))
    assert (status, "1 same" in text) == (0, True)


def test_a_machine_that_wanders_about_the_smallest_effect_does_not_alarm(record, history):
    status, text = history(record([1] * 10, machine=lambda night: 1.0085**night))
    assert (status, "1 inconclusive" in text) == (0, True)


def test_another_kind_of_node_starts_another_trend(record, history):
    folder = record([1] * 12, lambda night: 1 + night // 6, lambda night: f"CPU {night // 6}")
    assert history(folder)[0] == 0


def test_a_step_names_its_commits_and_alarms_until_it_is_accepted(record, history):
    folder = record([1, 1, 1, 1.3, 1.3, 1.3, 1.3])
    status, text = history(folder)
    assert (status, "c3..c4" in text) == (1, True)
    assert history(folder, "--pin", "c4")[0] == 0
    assert history(folder)[0] == 0
    assert history(folder, "--latest-commit") == (0, "c7\n")
    for wanted in ("c", "d"):
        assert history(folder, "--pin", wanted)[0] == 2


def test_simulated_drift_needs_no_further_nights(record, history):
    assert history(record([1, 1.003, 1.006], source="simulated"))[0] == 1


def test_the_figure_marks_the_commit_and_labels_stay_text(record, history):
    folder = record([1, 1, 1.3], name="<i>$x$")
    history(folder, "--max-cases", "1")
    (figure,) = (folder / "report").glob("*.svg")
    assert ">c3<" in figure.read_text()
    assert "&lt;i&gt;$x$" in figure.read_text()
    assert "<i>" not in (folder / "report" / "index.html").read_text()


@pytest.fixture
def sample(tmp_path):
    return Path(shutil.copytree(SAMPLE, tmp_path / "sample"))


def test_format_version_1_still_opens(sample, history):
    status, text = history(sample)
    assert status == 1
    assert "2 nights" in text
    assert "simulated: bcast native · 128 KiB" in text
    assert "+1.0%" in text


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format_version": 2}, "is newer"),
        ({"format": "other"}, "not a collbench-night"),
        ({"started": "yesterday"}, "started must be"),
        ({"cases": [{"ranks": "many"}]}, "cases[0].ranks must be"),
    ],
)
def test_a_bad_night_is_named(sample, history, change, message):
    night = min((sample / "nights").iterdir())
    night.write_text(json.dumps(json.loads(night.read_text()) | change))
    status, text = history(sample)
    assert (status, night.name in text, message in text) == (2, True, True)


@pytest.mark.parametrize("wanted", ["138e8e8", "138e8e8cd041" + "5f" * 14])
@pytest.mark.parametrize("built", ["138e8e8cd041", "v1.0-5-g138e8e8cd041"])
def test_a_hash_pins_its_commit_and_not_a_dirty_build(sample, history, wanted, built):
    night = max((sample / "nights").iterdir())
    night.write_text(json.dumps(json.loads(night.read_text()) | {"commit": built}))
    assert history(sample, "--pin", wanted)[0] == 0
    assert json.loads((sample / "baseline.json").read_text())["night"] == night.stem
