"""What release 0.1.0 wrote opens whole, and a program written against its header still runs."""

import json
import shutil
import sys
from pathlib import Path

import pytest
from collbench_report.files.inputs import read_inputs
from collbench_report.files.schedules import read_explanation
from collbench_report.history.nights import read_baseline, read_nights

RELEASED = Path(__file__).parent / "released"
HEADERS = Path(__file__).parents[2] / "collectives/api/include"


@pytest.fixture(autouse=True)
def copies(tmp_path):
    shutil.copytree(RELEASED, tmp_path, dirs_exist_ok=True)


def succeeded(done):
    assert done.returncode == 0, done.stdout + done.stderr
    return done


@pytest.fixture
def report(launch):
    return lambda *words: succeeded(launch(sys.executable, "-m", "collbench_report", *words)).stdout


@pytest.fixture
def predict(collbench, rows):
    def run(*words):
        succeeded(collbench("predict", *words, "-o", "p.csv", "--force"))
        return rows("p.csv")

    return run


def test_results_with_metadata_samples_and_timeline(report, tmp_path):
    inputs = read_inputs([RELEASED / "results.csv"])
    assert inputs.warnings == []
    assert [(row.case.collective, row.variant, row.time_us.value) for row in inputs.rows] == [
        ("bcast", "native", 16135.53),
        ("bcast", "linear", 20464.385),
        ("alltoallv", "native", 28843.087),
        ("alltoallv", "linear", 16491.113),
    ]
    assert [launch.samples_file.name for launch in inputs.launches] == ["samples.csv"]
    times = [inputs.samples[row.case, row.launch_id, row.variant] for row in inputs.rows]
    assert [len(samples) for samples in times] == [6] * 4
    assert [min(samples) for samples in times] == [1725.232, 12059.674, 11118.929, 25.259]
    bcast, alltoallv = inputs.timelines
    assert bcast.planned == [(0, 1, 1024, 0, 373.336)]
    assert bcast.measured == [(0, 1, 1024, 10600.184, 14607.669)]
    assert len(alltoallv.measured) == 2
    report("plot", "results.csv", "-o", "report", "--max-figures", 1)
    assert "68011c4931db" in (tmp_path / "report/index.html").read_text()


def test_explanation(report, tmp_path):
    found = read_explanation(RELEASED / "explain.json")
    assert (found.variant, found.predicted_us, found.bound_us) == ("binomial", 11.459, 6)
    assert found.speeds == [1, 0.5, 1, 0.5]
    assert [message[:2] for message in found.messages] == [(0, 2), (0, 1), (2, 3)]
    report("explain", "explain.json", "-o", "figures")
    assert list((tmp_path / "figures").glob("*.svg"))


def test_history(report):
    nights = read_nights(RELEASED / "history")
    assert read_baseline(RELEASED / "history", nights).name == "20261229T034827Z-68011c4931db"
    ((finding, _),) = nights[0].findings
    assert list(finding.base_us) == [13.816, 17938.332, 17977.546, 13430.669]
    assert list(finding.new_us) == [15963.343, 17955.654, 17988.616, 7993.158]
    assert "68011c4931db of 2026-12-29" in report("history", "history", "--max-cases", 0)


def test_platform(predict):
    (row,) = predict("bcast", "-a", "linear", "-m", "1K", "--platform", "platform.json")
    # As in results.csv, which was measured with this platform.
    assert (row["ranks"], row["nodes"], row["predicted_us"]) == ("2", "1", "373.336")


def test_cluster(predict):
    (row,) = predict("bcast", "-a", "chain", "-m", "1K", "--cluster", "cluster.json")
    assert (row["cluster"], row["ranks"], row["nodes"]) == ("two generations", "6", "3")
    assert row["predicted_us"] == "224.124"


def test_trace(predict):
    found = predict("--trace", "trace", "--platform", "platform.json")
    assert [(row["total_us"], row["compute_us"]) for row in found] == [
        ("1035.012", "280.176"),
        ("892.822", "125.227"),
    ]


@pytest.fixture
def tuning(collbench, tmp_path):
    """The file, as if it came from this kind of node: on another, it would be refused."""
    succeeded(collbench("run", "barrier", "-a", "native", "-i", 1, "-o", "here.csv", ranks=2))
    here = json.loads((tmp_path / "here.meta.json").read_text())["node_kind"]
    file = tmp_path / "tuning.json"
    file.write_text(file.read_text().replace('"AMD EPYC; shared memory"', json.dumps(here)))
    return file


def test_tuning(measure, tuning):
    found = measure("bcast", "-a", "auto,linear", "-m", "8,1K", "-i", 1, "--tuning", tuning)
    by_case = {(row["variant"], row["bytes"]): row for row in found}
    assert by_case["auto", "8"]["detail"] == "native by tuning"
    assert by_case["linear", "1024"]["predicted_us"] == "373.336"


def test_a_program_written_against_the_header(build, launch, tuning):
    flags = ("-std=c++17", "-DOMPI_SKIP_MPICXX", f"-I{HEADERS}", f"-Wl,-rpath,{build}/lib")
    succeeded(launch("mpicxx", *flags, "program.cpp", build / "lib/libcollbench.so", "-o", "old"))
    env = {"COLLBENCH_TUNING": tuning, "COLLBENCH_FORCE": "allreduce=ring,alltoallv=pairwise"}
    done = succeeded(launch("./old", tuning, ranks=2, env=env))
    calls = [
        "bcast: 11 12 13 4 11 12 13 14",
        "gather: 0 0 0 0 1 2 11 12",
        "gatherv: 11 12 0 1 0 0 0 0",
        "reduce: 12 14 16 18 0 0 0 0",
        "allreduce: 11 24 39 56 11 24 39 56",
        "alltoallv: 4 0 14 0 1 2 11 12",
    ]
    assert done.stdout.splitlines() == [
        "accepted: 1",
        "variant: chain",
        "statistics: 2 0 1 0 1 1",
        "refused, then accepted: 1 1",
        *(line for line in calls for _ in ("direct", "planned")),
    ]
    assert "collbench: allreduce: 4 handled" in done.stderr
