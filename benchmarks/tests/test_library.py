import json
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"


def succeeded(done):
    assert done.returncode == 0, done.stdout + done.stderr
    return done


def test_the_example_builds_against_the_installed_package(build, launch, tmp_path):
    prefix = tmp_path / "a prefix"
    succeeded(launch("cmake", "--install", build, "--prefix", prefix))
    succeeded(launch("cmake", "-S", EXAMPLES, "-B", "example", f"-DCMAKE_PREFIX_PATH={prefix}"))
    succeeded(launch("cmake", "--build", "example"))
    done = succeeded(launch("example/average", ranks=3))
    assert done.stdout.startswith("average 1.000, by ")
    assert (prefix / "lib" / "libcollbench_preload.so").exists()
    assert "allreduce" in succeeded(launch(prefix / "bin" / "collbench", "list")).stdout


def test_odd_calls_and_adaptation_on_several_nodes(build, collbench, tmp_path):
    """Runs the library's own tests where the two-level variants and the links come into play."""
    cluster = {"format": "collbench-cluster", "format_version": 1, "ranks_per_node": 2}
    (tmp_path / "c.json").write_text(json.dumps(cluster | {"link_mbit": [1000, 1000, 400]}))
    lab = ("lab", "--cluster", "c.json", "--")
    done = collbench(*lab, "calibrate", "-o", "p.json")
    if "the lab cannot run" in done.stderr or "the lab needs" in done.stderr:
        pytest.skip(done.stderr.splitlines()[-1])
    succeeded(done)
    tuning = {"format": "collbench-tuning", "format_version": 1, "rules": []}
    platform = json.loads((tmp_path / "p.json").read_text())
    (tmp_path / "t.json").write_text(json.dumps(tuning | {"platform": platform}))
    chosen = "--gtest_filter=Arguments.*:*Wildcard*:*KeepsTheApplications*:*StandIn:Lab.*"
    chosen += ":UnmeasuredLab.*"
    tests = build / "bin" / "api_tests"
    env = {"COLLBENCH_TUNING": "t.json"}
    done = succeeded(collbench(*lab, tests, chosen, "--gtest_color=no", env=env))
    assert "OK ] Lab.AllRanksAdaptAtTheSameCall" in done.stdout
    assert "OK ] UnmeasuredLab." in done.stdout


def test_adaptation_blames_an_uplink(build, collbench, tmp_path):
    racks = {"rack": [0, 0, 1, 1], "uplink_mbit": 25}
    cluster = {"format": "collbench-cluster", "format_version": 1, "link_mbit": 100} | racks
    (tmp_path / "c.json").write_text(json.dumps(cluster))
    lab = ("lab", "--cluster", "c.json", "--")
    done = collbench(*lab, "calibrate", "-o", "p.json")
    if "the lab cannot run" in done.stderr or "the lab needs" in done.stderr:
        pytest.skip(done.stderr.splitlines()[-1])
    succeeded(done)
    platform = json.loads((tmp_path / "p.json").read_text())
    assert [line.get("rack") for line in platform["ranks"]] == racks["rack"]
    tuning = {"format": "collbench-tuning", "format_version": 1, "rules": [], "platform": platform}
    (tmp_path / "t.json").write_text(json.dumps(tuning))
    tests = (build / "bin" / "api_tests", "--gtest_filter=RackLab.*", "--gtest_color=no")
    done = succeeded(collbench(*lab, *tests, env={"COLLBENCH_TUNING": "t.json"}))
    assert "OK ] RackLab.AllRanksAdaptToASlowerUplink" in done.stdout
