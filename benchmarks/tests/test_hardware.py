"""What the program finds out about nodes and links."""

import json
import os
from pathlib import Path

import pytest

TOPOLOGY = """<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE topology SYSTEM "hwloc2.dtd">
<topology version="2.0">
<object type="Machine" os_index="0" {sets} allowed_cpuset="0x1" allowed_nodeset="0x1">
<info name="Architecture" value="{architecture}"/>
<object type="NUMANode" os_index="0" {sets}/>
<object type="Package" os_index="0" {sets}>
{facts}
<object type="PU" os_index="0" {sets}/>
</object>
</object>
</topology>
"""
RUN = ("run", "bcast", "-a", "linear", "-m", 8, "-i", 2, "-o", "r.csv")


@pytest.fixture
def node(tmp_path):
    """The environment in which hwloc sees such a CPU."""

    def describe(architecture, **facts):
        text = TOPOLOGY.format(
            sets='cpuset="0x1" complete_cpuset="0x1" nodeset="0x1" complete_nodeset="0x1"',
            architecture=architecture,
            facts="\n".join(f'<info name="{k}" value="{v}"/>' for k, v in facts.items()),
        )
        (tmp_path / "node.xml").write_text(text)
        return {"HWLOC_XMLFILE": tmp_path / "node.xml"}

    return describe


def arm(node, part):
    return node("aarch64", CPUImplementer="0x41", CPUPart=part)


def test_arm_cpus_are_told_apart(collbench, node, tmp_path):
    assert collbench(*RUN, env=arm(node, "0xd40")).returncode == 0
    kind = json.loads((tmp_path / "r.meta.json").read_text())["node_kind"]
    assert kind == "aarch64: implementer 0x41 part 0xd40; shared memory"
    done = collbench(*RUN, "--resume", env=arm(node, "0xd0c"))
    assert (done.returncode, "node kind was" in done.stderr) == (2, True)


def test_files_that_say_unknown_fit_only_cpus_without_a_model_name(collbench, node, tmp_path):
    tune = ("tune", "bcast", "-m", 8, "-o", "t.json")
    for words, name in ((RUN, "r.meta.json"), (tune, "t.json")):
        done = collbench(*words, env=arm(node, "0xd40"), ranks=2)
        assert done.returncode == 0, done.stderr
        text = (tmp_path / name).read_text()
        assert "part 0xd40" in text
        (tmp_path / name).write_text(
            text.replace("aarch64: implementer 0x41 part 0xd40", "unknown")
        )
    for words in ((*RUN, "--resume"), (*RUN[:-2], "--tuning", "t.json")):
        assert collbench(*words, env=node("x86_64", CPUModel="Some CPU"), ranks=2).returncode == 2
        assert collbench(*words, env=arm(node, "0xd40"), ranks=2).returncode == 0


def test_the_model_name_and_the_binding_are_the_kernels(build, launch, tmp_path):
    core = max(os.sched_getaffinity(0))
    assert launch("taskset", "-c", core, build / "bin" / "collbench", *RUN).returncode == 0
    meta = json.loads((tmp_path / "r.meta.json").read_text())
    assert meta["binding"] == [str(core)]
    with Path("/proc/cpuinfo").open() as lines:
        names = [line.split(":", 1)[1].strip() for line in lines if line.startswith("model name")]
    assert not names or meta["cpu_model"] == names[0]


@pytest.mark.parametrize("links", [[400, 400, 10], [1000, 1, 1000, 1], [400, 400, 100, 100]])
def test_slow_nodes_do_not_drag_down_the_fast_ones_links(build, collbench, tmp_path, links):
    if not (build / "lib" / "collbench_sim.so").exists():
        pytest.skip("built without SimGrid")
    cluster = {"format": "collbench-cluster", "format_version": 1, "link_mbit": links}
    (tmp_path / "c.json").write_text(json.dumps(cluster))
    done = collbench("sim", "--cluster", "c.json", "--", "calibrate")
    assert done.returncode == 0, done.stderr
    words = done.stdout.split()
    found = [float(words[i - 1]) for i, word in enumerate(words) if word == "Mbit/s"]
    assert found == pytest.approx(sorted(set(links), reverse=True), rel=0.07)
