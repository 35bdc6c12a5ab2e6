import json
import os
import shutil
import subprocess
import time
import uuid

import pytest

OWN_PLATFORM = """<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1">
  <cluster id="c" prefix="n" suffix="" radical="0-4" speed="1Gf" bw="1Gbps" lat="50us"/>
</platform>
"""


@pytest.fixture
def sim(collbench, program, rows, tmp_path):
    if not (program.parents[1] / "lib" / "collbench_sim.so").exists():
        pytest.skip("built without SimGrid")

    def run(options, words):
        output = tmp_path / "my results.csv"
        words = [*words.split(), "-i", 2, "-x", 1, "-o", output, "--force"]
        result = collbench("sim", "--cluster", *options, "--", "run", *words)
        return result, rows(output) if result.returncode == 0 else result.stderr

    return run


def test_a_message_costs_its_overheads_latency_and_size(sim, cluster):
    path = cluster(
        nodes=2, link_mbit=[1000, 100], latency_us=20, send_overhead_us=3, receive_overhead_us=5
    )
    _, (row,) = sim([path], "bcast -a linear -m 1250")
    assert (row["source"], row["speeds"], row["status"]) == ("simulated", "1,0.1", "ok")
    # SMPI adds 16 bytes of envelope to each message, which take 1.3 us here.
    assert 0 <= float(row["median_us"]) - (3 + 20 + 100 + 5) < 3


def test_ranks_of_one_node_do_not_use_its_link(sim, cluster):
    _, (row,) = sim([cluster(link_mbit=1, ranks_per_node=2)], "bcast -a linear -m 8000")
    assert row["nodes"] == "1"
    assert float(row["median_us"]) == pytest.approx(1 + 0.3 + 1 + 1, abs=0.5)


def test_two_sweeps_give_identical_figures(sim):
    def sweep():
        options = ["overhead64", "--ranks", "3,12", "--slow-factor", "2,8"]
        _, found = sim(options, "bcast reduce gather -a native,binomial -m 8,1K")
        return [{**row, "launch_id": ""} for row in found]

    first = sweep()
    assert len(first) == 4 * 3 * 2 * 2
    assert {row["status"] for row in first} == {"ok"}
    assert first == sweep()


def test_split_groups_compete_for_an_uplink_in_every_mode(sim, cluster):
    path = cluster(link_mbit=1000, rack=[0, 0, 1, 1], uplink_mbit=10, latency_us=20)
    modes = "--mode blocking,nonblocking,persistent"
    _, found = sim([path], f"bcast -a native,linear -m 12500 --split 2 {modes}")
    ran = [row for row in found if row["status"] == "ok"]
    assert [row["mode"] for row in ran if row["variant"] == "linear"] == modes[7:].split(",")
    assert all("has no persistent" in row["reason"] for row in found if row not in ran)
    # Each of the two messages takes 10 ms by itself.
    for row in ran:
        assert float(row["median_us"]) == pytest.approx(20_000, rel=0.1)
        assert float(row["bound_us"]) == pytest.approx(20_000, rel=0.1)
        assert row["mode"] != "nonblocking" or float(row["overlap_tested_pct"]) > 80


def test_a_sweep_over_the_uplinks_gives_a_case_for_each_rate(sim, cluster):
    path = cluster(link_mbit=1000, rack=[0, 0, 1, 1], uplink_mbit=1, latency_us=20)
    _, found = sim([path, "--uplink-mbit", "10,100"], "bcast -a linear -m 12500")
    assert [row["uplink_mbit"] for row in found] == ["10", "100"]
    # The message crosses to the other rack twice, and need cross only once.
    assert [float(row["median_us"]) for row in found] == pytest.approx([20_000, 2000], rel=0.1)
    assert [float(row["bound_us"]) for row in found] == pytest.approx([10_000, 1000], rel=0.1)
    refused, _ = sim(["mixed16", "--uplink-mbit", "10"], "bcast")
    assert (refused.returncode, "mixed16 has no uplinks" in refused.stderr) == (2, True)


@pytest.mark.usefixtures("sim")
def test_calibration_finds_uplinks_that_limit_only_under_load(collbench, tmp_path):
    output = tmp_path / "platform.json"
    done = collbench("sim", "--cluster", "tapered16", "--", "calibrate", "-o", output)
    assert "4,5,6,7" in done.stdout.split("Racks")[1]
    found = json.loads(output.read_text())
    assert [line["rack"] for line in found["ranks"]] == [rank // 4 for rank in range(16)]
    assert [line["link_mbit_s"] for line in found["ranks"]] == pytest.approx([60] * 16, rel=0.03)
    assert [line["uplink_mbit_s"] for line in found["racks"]] == pytest.approx([90] * 4, rel=0.03)


def test_a_users_own_platform(sim, tmp_path):
    path = tmp_path / "my platform.xml"
    path.write_text(OWN_PLATFORM)
    _, (row,) = sim([path], "bcast -a binomial -m 1K")
    assert (row["cluster"], row["ranks"], row["status"]) == ("my platform", "5", "ok")
    assert (row["speeds"], row["bound_us"]) == ("", "")


def test_a_run_that_cannot_finish_is_a_failure(sim, tmp_path):
    path = tmp_path / "unconnected.xml"
    hosts = '<zone id="z" routing="Full"><host id="a" speed="1f"/><host id="b" speed="1f"/></zone>'
    path.write_text(OWN_PLATFORM[: OWN_PLATFORM.index("  <cluster")] + hosts + "</platform>")
    result, message = sim([path], "bcast -a linear -m 8")
    assert result.returncode == 1
    assert "deadlocked or aborted" in message


def test_bad_input_gets_status_2(sim, tmp_path):
    result, message = sim(["uniform8"], "bcast -a binomail")
    assert result.returncode == 2
    assert message.count("did you mean") == 1

    path = tmp_path / "broken.xml"
    path.write_text(OWN_PLATFORM[:150])
    result, message = sim([path], "bcast")
    assert result.returncode == 2
    assert "could not start" in message


@pytest.mark.usefixtures("sim")
def test_nothing_is_left_after_a_kill(program, processes_with, tmp_path):
    def wait_until(condition):
        deadline = time.monotonic() + 20
        while not condition() and time.monotonic() < deadline:
            time.sleep(0.02)
        return condition()

    mark = str(uuid.uuid4())
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    with subprocess.Popen(
        [program, "sim", "--cluster", "overhead64", "--", "run", "-o", tmp_path / "out.csv"],
        env={**os.environ, "MARK": mark, "TMPDIR": str(scratch)},
    ) as launcher:
        started = wait_until(lambda: any(f.stat().st_size for f in scratch.glob("*/exit-statuses")))
        launcher.kill()
    assert started
    assert wait_until(lambda: not processes_with(mark) and not any(scratch.iterdir()))


@pytest.mark.usefixtures("sim")
def test_a_module_that_was_not_built_is_named(collbench, program, tmp_path):
    alone = shutil.copy(program, tmp_path)
    result = collbench("sim", "--cluster", "mixed16", "--", "run", "bcast", program=alone)
    assert (result.returncode, "--target collbench_sim" in result.stderr) == (2, True)
