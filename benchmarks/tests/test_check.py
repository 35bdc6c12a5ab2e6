import json
import time

import pytest

LIMIT_SECONDS = 10


@pytest.fixture
def report(tmp_path):
    return lambda: json.loads((tmp_path / "c.json").read_text())


@pytest.fixture
def blame(report):
    return lambda: [(finding["what"], finding["ranks"]) for finding in report()["findings"]]


@pytest.fixture
def on(collbench, tmp_path):
    """Runs collbench on a cluster in the lab or the simulator."""

    def run(testbed, cluster, *words):
        fields = {"format": "collbench-cluster", "format_version": 1} | cluster
        (tmp_path / "cluster.json").write_text(json.dumps(fields))
        done = collbench(testbed, "--cluster", "cluster.json", "--", *words)
        if any(cause in done.stderr for cause in ("the lab cannot", "the lab needs", "SimGrid")):
            pytest.skip(done.stderr.splitlines()[-1])
        return done

    return run


@pytest.fixture
def faulty(build):
    return {"LD_PRELOAD": build / "lib" / "libfaulty_rank.so"}


def test_one_node_says_what_it_could_not_test(collbench, report):
    done = collbench("check", "--json", "c.json", ranks=2)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "Not tested: links, uplinks, latency and packet loss" in done.stdout
    assert report()["findings"] == []
    assert [timed["collective"] for timed in report()["collectives"]][:2] == ["bcast", "reduce"]
    assert collbench("check", "--json", "c.json", ranks=2).returncode == 2


def test_the_rank_that_corrupts_messages_is_named(collbench, faulty, blame):
    env = faulty | {"CORRUPTING_RANK": 1}
    done = collbench("check", "--faults-only", "--json", "c.json", ranks=3, env=env)
    assert (done.returncode, blame()) == (1, [("wrong-data", [1])])


def test_a_collective_that_gives_wrong_data_is_found(collbench, build, blame):
    env = {"LD_PRELOAD": build / "lib" / "libfaulty_gather.so", "FAULT": "flip"}
    done = collbench("check", "--faults-only", "--json", "c.json", ranks=1, env=env)
    assert (done.returncode, blame()) == (1, [("wrong-data", [0])])


@pytest.mark.parametrize("hanging", [0, 2])
def test_a_node_that_hangs_is_named_and_findings_are_kept(on, build, faulty, report, hanging):
    variables = faulty | {"CORRUPTING_RANK": 1, "HANGING_RANK": hanging}
    command = ["env", *(f"{name}={value}" for name, value in variables.items())]
    command += [build / "bin" / "collbench", "check", "--time-limit", LIMIT_SECONDS]
    begun = time.monotonic()
    done = on("lab", {"nodes": 3, "link_mbit": 100}, *command, "--json", "c.json")
    # The hanging rank would wake only much later.
    assert time.monotonic() - begun < 6 * LIMIT_SECONDS
    assert done.returncode != 0
    assert f"node{hanging} (rank {hanging}) hangs" in done.stdout
    assert [finding["hosts"] for finding in report()["findings"]] == [["node1"], [f"node{hanging}"]]
    assert not report()["completed"]


def test_a_short_queue_among_deep_ones_is_found(on, blame):
    cluster = {"nodes": 5, "link_mbit": 50, "port_queue": ["4M", "4M", "4M", "16K", "4M"]}
    on("lab", cluster, "check", "--faults-only", "--json", "c.json")
    # A busy machine may add a slow link.
    assert [ranks for what, ranks in blame() if what == "loss"] == [[3]]


@pytest.mark.parametrize(
    ("fault", "expected"),
    [
        ({}, []),
        ({"link_mbit": [1000, 250, 1000, 250, 880, 250]}, [("link", [8, 9])]),
        ({"send_overhead_us": [1, 1, 1, 5, 1, 1]}, [("cpu", [6, 7])]),
        ({"latency_us": [40, 10, 10, 10, 10, 10]}, [("latency", [0, 1])]),
        (
            {"link_mbit": 1000, "rack": [0, 1, 2], "uplink_mbit": [500, 200, 500]},
            [("uplink", [2, 3, 8, 9])],
        ),
    ],
)
def test_a_simulated_fault_is_found_alone(on, blame, fault, expected):
    cluster = {"nodes": 6, "ranks_per_node": 2, "link_mbit": [1000, 250]} | fault
    done = on("sim", cluster, "check", "--faults-only", "--json", "c.json")
    assert (done.returncode, blame()) == (len(expected), expected)


def test_a_drop_into_a_slower_class_shows_against_a_good_day(on, blame, report):
    good = {"nodes": 6, "link_mbit": [1000, 250]}
    assert on("sim", good, "calibrate", "-o", "p.json").returncode == 0
    assert on("sim", good, "check", "--faults-only", "--expect", "p.json").returncode == 0
    dropped = good | {"link_mbit": [1000, 250, 1000, 250, 250, 250]}
    assert on("sim", dropped, "check", "--faults-only").returncode == 0
    done = on("sim", dropped, "check", "--expect", "p.json", "--json", "c.json")
    assert (done.returncode, blame()) == (1, [("link", [4])])
    (finding,) = report()["findings"]
    assert (finding["measured"], finding["expected"]) == pytest.approx((250, 1000), rel=0.02)
    assert all(timed["native_us"] > 0.95 * timed["bound_us"] for timed in report()["collectives"])

    other = on("sim", good | {"nodes": 4}, "check", "--expect", "p.json")
    assert (other.returncode, other.stderr.count("p.json")) == (2, 1)
    kept = on("sim", good, "check", "--expect", "p.json", "--json", "p.json", "--force")
    assert (kept.returncode, kept.stderr.count("is an input too")) == (2, 1)
