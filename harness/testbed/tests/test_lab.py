import os
import shutil
import signal
import subprocess
import tempfile
import time
import uuid
from pathlib import Path

import pytest


@pytest.fixture(scope="module")
def lab(collbench):
    trial = collbench("lab", "--cluster", "uniform8", "--", "true")
    if "the lab cannot run" in trial.stderr or "the lab needs" in trial.stderr:
        pytest.skip(trial.stderr.splitlines()[-1])
    assert trial.returncode == 0, trial.stderr
    return lambda cluster, *words, **options: collbench(
        "lab", "--cluster", cluster, *words, **options
    )


def test_ranks_fill_the_nodes_in_order_and_inherit_the_environment(lab, cluster):
    script = 'echo "${OMPI_COMM_WORLD_RANK:-$PMI_RANK} $(uname -n) $COLLBENCH_TUNING"'
    result = lab(
        cluster(nodes=2, ranks_per_node=2, link_mbit=100),
        *("--", "sh", "-c", script),
        env={**os.environ, "COLLBENCH_TUNING": "a b.json"},
    )
    assert sorted(result.stdout.splitlines()) == [f"{r} node{r // 2} a b.json" for r in range(4)]


@pytest.mark.parametrize(
    ("given", "seen"), [({}, "-pci,-linuxio"), ({"HWLOC_COMPONENTS": "-x86"}, "-x86")]
)
def test_nodes_scan_no_pci_devices_unless_the_user_has_chosen(lab, cluster, given, seen):
    others = {name: value for name, value in os.environ.items() if name != "HWLOC_COMPONENTS"}
    result = lab(
        cluster(nodes=2, link_mbit=100), "--", "printenv", "HWLOC_COMPONENTS", env=others | given
    )
    assert result.stdout.split() == [seen, seen]


def test_nodes_have_no_route_out(lab, cluster):
    result = lab(cluster(link_mbit=100), "--", "cat", "/proc/net/route")
    routes = [line.split()[:3] for line in result.stdout.splitlines()[1:]]
    assert routes == [["eth0", "00004D0A", "00000000"]]


@pytest.mark.parametrize(("status", "launches"), [(1, 2), (2, 1), (7, 1)])
def test_the_exit_status_is_passed_on(lab, cluster, status, launches):
    result = lab(cluster(link_mbit=100), "--slow-factor", "1,2", "--", "sh", "-c", f"exit {status}")
    assert result.returncode == status
    assert result.stderr.count("lab cluster") == launches


def test_links_are_shaped_both_ways_and_can_change(lab, cluster, program):
    result = lab(
        cluster(link_mbit=[200, 40]), "--", program.with_name("lab_probe"), "rerate", 1, 10
    )
    before, after = ([float(r) for r in line.split()] for line in result.stdout.splitlines())
    # A busy machine can only lower a rate, so the lower limits are loose.
    assert all(12 < rate < 44 for rate in before)
    assert all(3 < rate < 11 for rate in after)


@pytest.mark.parametrize(("queue", "drops"), [("32K", True), ("16M", False)])
def test_drops_are_counted(lab, cluster, program, queue, drops):
    path = cluster(nodes=5, link_mbit=100, port_queue=queue)
    result = lab(path, "--", program.with_name("lab_probe"), "incast")
    seen_by_rank = int(result.stdout)
    reported = int(result.stderr.split("switch drops: ")[1].split()[0])
    assert (seen_by_rank > 0) == (reported > 0) == drops
    assert reported >= seen_by_rank


def test_uplinks_are_shaped_both_ways_and_can_change(lab, cluster, program):
    path = cluster(link_mbit=200, rack=[3, 7], uplink_mbit=[40, 200])
    result = lab(path, "--", program.with_name("lab_probe"), "rerate-uplink", 7, 10)
    before, after = ([float(r) for r in line.split()] for line in result.stdout.splitlines())
    assert all(12 < rate < 44 for rate in before)
    assert all(3 < rate < 11 for rate in after)


def test_drops_at_an_uplink_are_counted(lab, cluster, program):
    racks = {"rack": [0, 1, 1, 1, 1], "uplink_mbit": [1000, 100]}
    path = cluster(link_mbit=[1000, 100, 100, 100, 100], port_queue="32K", **racks)
    assert int(lab(path, "--", program.with_name("lab_probe"), "incast").stdout) > 0


@pytest.mark.usefixtures("lab")
def test_lost_output_is_an_error(program, cluster):
    command = [program, "lab", "--cluster", cluster(link_mbit=100), "--", "echo", "result"]
    with Path("/dev/full").open("w") as full:
        result = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True, timeout=60)
    assert result.returncode == 1
    assert "cannot write the standard output: No space left" in result.stderr


def test_a_sweep_goes_into_one_file(lab, cluster, rows, tmp_path):
    output = tmp_path / "my results.csv"
    run = ("run", "bcast", "-a", "native", "-m", "128K", "-i", 3, "-x", 1, "-o", output)
    path = cluster(nodes=2, ranks_per_node=2, link_mbit=[100, 50])
    result = lab(path, "--slow-factor", "1,4", "--", *run)
    assert result.returncode == 0, result.stderr
    columns = ("source", "cluster", "ranks", "nodes", "slow_factor", "speeds", "status")
    assert [tuple(row[c] for c in columns) for row in rows(output)] == [
        ("lab", "my cluster", "4", "2", "1", "1", "ok"),
        ("lab", "my cluster", "4", "2", "4", "1,1,0.25,0.25", "ok"),
    ]


@pytest.mark.parametrize("killer", [signal.SIGKILL, signal.SIGINT])
@pytest.mark.usefixtures("lab")
def test_nothing_is_left_after_a_kill(program, cluster, processes_with, tmp_path, killer):
    mark = str(uuid.uuid4())
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    path = cluster(nodes=2, link_mbit=100)
    with subprocess.Popen(
        [program, "lab", "--cluster", path, "--", "sh", "-c", "echo up; sleep 30"],
        stdout=subprocess.PIPE,
        env={**os.environ, "MARK": mark, "TMPDIR": str(scratch)},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as launcher:
        assert launcher.stdout.readline() == b"up\n"
        assert len(processes_with(mark)) > 4
        launcher.send_signal(killer)
    deadline = time.monotonic() + 10
    while processes_with(mark) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert processes_with(mark) == []
    assert list(scratch.iterdir()) == []


@pytest.mark.skipif(os.geteuid() != 0, reason="the other tests already run as an ordinary user")
@pytest.mark.usefixtures("lab")
def test_an_ordinary_user_in_a_folder_with_spaces(collbench, program):
    with tempfile.TemporaryDirectory(prefix="a lab ", dir="/tmp") as folder:
        os.chown(folder, 65534, 65534)
        path = ":".join(p for p in os.environ["PATH"].split(":") if "sbin" not in p)
        result = collbench(
            *("lab", "--cluster", "uniform8", "--", "run", "bcast", "-a", "native", "-m", "8"),
            *("-i", 2, "-o", "out.csv"),
            program=shutil.copy(program, folder),
            cwd=folder,
            env={**os.environ, "PATH": path, "HOME": folder},
            user=65534,
            group=65534,
            extra_groups=[],
        )
        if "the lab cannot run" in result.stderr or result.returncode == 127:
            pytest.skip(f"not open to an ordinary user: {result.stderr}")
        assert result.returncode == 0, result.stderr
        assert (Path(folder) / "out.csv").stat().st_uid == 65534


@pytest.mark.usefixtures("lab")
def test_a_machine_without_namespaces_gets_one_message(program):
    # The limit applies only inside the test's own user namespace.
    script = 'echo 0 >/proc/sys/user/max_net_namespaces && exec "$0" lab --cluster mixed16 -- true'
    result = subprocess.run(
        ["unshare", "--map-root-user", "sh", "-c", script, program],
        capture_output=True,
        text=True,
        timeout=60,
    )
    if "lab cluster" not in result.stderr:
        pytest.skip(f"cannot set a namespace limit: {result.stderr}")
    assert result.returncode == 2
    assert result.stderr.count("the lab cannot run on this machine") == 1
    assert "--speeds" in result.stderr


def test_bad_input_is_refused_before_anything_starts(collbench, cluster):
    for words, cause in [
        (("mixed16", "--", "runn"), "'runn' is not run, calibrate, check, tune, exec or"),
        ((cluster(nodes=500, link_mbit=1), "--", "true"), "over the lab's limit"),
        (("missing.json", "--", "true"), "cannot read cluster file missing.json"),
    ]:
        result = collbench("lab", "--cluster", *words)
        assert result.returncode == 2
        assert cause in result.stderr
        assert len(result.stderr.splitlines()) == 1
