#!/usr/bin/env python3
"""Checks seeded random clusters, with one planted fault each or none, and judges the findings.

    ci/check_trial.py build [--faulty 20] [--healthy 20] [--seed 1]

It passes if 19 of 20 faults are found, with the right ranks and nothing else blamed, and the
healthy clusters have at most 1 finding in 20. The lab needs a machine that does nothing else.
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

MAX_SECONDS = 70

Blame = list[tuple[str, list[int]]]


@dataclass
class Trial:
    testbed: str
    cluster: dict[str, Any]
    expected: Blame = field(default_factory=list)
    corrupting_rank: int | None = None

    @property
    def nodes(self) -> int:
        return len(self.cluster["link_mbit"])

    def plant(self, what: str, nodes: list[int]) -> None:
        each = self.cluster["ranks_per_node"]
        self.expected = [(what, [each * node + place for node in nodes for place in range(each)])]


def healthy(draw: random.Random, testbed: str, racks: int) -> Trial:
    """Each rack has two of the fastest nodes, and each class at least three in all."""
    fast = draw.choice([60, 100, 200]) * (50 if testbed == "sim" else 1)
    slow = draw.choice([fast, fast // 2, fast // 4])
    places = draw.randint(3, 4) if racks else draw.randint(6, 12)
    is_dealt = draw.random() < 0.5
    nodes = sorted(
        (place if is_dealt else 0, rack, slow if (place > 1 if racks else place % 2) else fast)
        for rack in range(max(racks, 1))
        for place in range(places)
    )
    cluster: dict[str, Any] = {
        "link_mbit": [mbit for _, _, mbit in nodes],
        "ranks_per_node": 2 if len(nodes) <= 8 and draw.random() < 0.4 else 1,
    }
    if racks:
        cluster["rack"] = [rack for _, rack, _ in nodes]
        cluster["uplink_mbit"] = [round(fast * draw.choice([0.25, 0.5, 1, 5]))] * racks
    if testbed == "lab":
        cluster["port_queue"] = draw.choice(["64K", "1M", "4M"])
    else:
        overheads = [1 if mbit == fast else 3 for mbit in cluster["link_mbit"]]
        cluster |= {"send_overhead_us": overheads, "receive_overhead_us": list(overheads)}
    return Trial(testbed, cluster)


def any_healthy(draw: random.Random, testbed: str) -> Trial:
    return healthy(draw, testbed, draw.choice([0, 0, 3, 4]))


def slow_link(draw: random.Random) -> Trial:
    trial = any_healthy(draw, "lab")
    node = draw.randrange(trial.nodes)
    trial.cluster["link_mbit"][node] *= 0.85
    trial.plant("link", [node])
    return trial


def slow_direction(draw: random.Random) -> Trial:
    trial = any_healthy(draw, "lab")
    node = draw.randrange(trial.nodes)
    trial.cluster["receive_mbit"] = list(trial.cluster["link_mbit"])
    trial.cluster[draw.choice(["link_mbit", "receive_mbit"])][node] *= 0.6
    trial.plant("link", [node])
    return trial


def thin_uplink(draw: random.Random) -> Trial:
    racks = draw.randint(3, 4)
    trial = healthy(draw, "lab", racks)
    rack, uplinks = draw.randrange(racks), trial.cluster["uplink_mbit"]
    uplinks[rack] = min(uplinks[rack], 2 * max(trial.cluster["link_mbit"])) / 2
    trial.plant("uplink", [n for n, own in enumerate(trial.cluster["rack"]) if own == rack])
    return trial


def short_queue(draw: random.Random) -> Trial:
    trial = any_healthy(draw, "lab")
    node = draw.randrange(trial.nodes)
    trial.cluster["port_queue"] = ["16K" if n == node else "4M" for n in range(trial.nodes)]
    trial.plant("loss", [node])
    return trial


def slow_cpu(draw: random.Random) -> Trial:
    trial = any_healthy(draw, "sim")
    node = draw.randrange(trial.nodes)
    for overheads in ("send_overhead_us", "receive_overhead_us"):
        trial.cluster[overheads][node] *= 2
    trial.plant("cpu", [node])
    return trial


def long_latency(draw: random.Random) -> Trial:
    trial = any_healthy(draw, "sim")
    node = draw.randrange(trial.nodes)
    trial.cluster["latency_us"] = [50 if n == node else 10 for n in range(trial.nodes)]
    trial.plant("latency", [node])
    return trial


def wrong_data(draw: random.Random) -> Trial:
    trial = any_healthy(draw, "lab")
    trial.corrupting_rank = draw.randrange(trial.nodes * trial.cluster["ranks_per_node"])
    trial.expected = [("wrong-data", [trial.corrupting_rank])]
    return trial


FAULTS: list[Callable[[random.Random], Trial]] = [
    *(slow_link, slow_direction, thin_uplink, short_queue),
    *(slow_cpu, long_latency, wrong_data),
]


def findings_of(trial: Trial, build: Path, folder: Path) -> list[dict[str, Any]]:
    given, found = folder / "cluster.json", folder / "check.json"
    given.write_text(
        json.dumps({"format": "collbench-cluster", "format_version": 1} | trial.cluster)
    )
    program = build / "bin" / "collbench"
    command: list[str | Path] = [program, trial.testbed, "--cluster", given, "--"]
    if trial.corrupting_rank is not None:
        library = build / "lib" / "libfaulty_rank.so"
        command += ["env", f"LD_PRELOAD={library}", f"CORRUPTING_RANK={trial.corrupting_rank}"]
        command.append(program)
    command += ["check", "--faults-only", "--json", found]
    subprocess.run(command, capture_output=True, check=False, timeout=MAX_SECONDS)
    report = json.loads(found.read_text())
    return [*report["findings"], *[{"what": "unfinished", "ranks": []}] * (not report["completed"])]


def blame_in(trial: Trial, build: Path) -> Blame:
    start = time.monotonic()
    with tempfile.TemporaryDirectory() as folder:
        findings = findings_of(trial, build, Path(folder))
    blame = [(finding["what"], finding["ranks"]) for finding in findings]
    wrong = f"WRONG: {findings}\n  {json.dumps(trial.cluster)}"
    print(
        f"{trial.testbed}, {trial.nodes} nodes, {len(trial.cluster.get('uplink_mbit', []))} racks,",
        f"{trial.expected or 'healthy'}: {time.monotonic() - start:.1f} s,",
        "right" if blame == trial.expected else wrong,
        flush=True,
    )
    return blame


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("build", type=lambda text: Path(text).resolve())
    parser.add_argument("--faulty", type=int, default=20)
    parser.add_argument("--healthy", type=int, default=20)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    draw = random.Random(options.seed)
    faulty = [FAULTS[number % len(FAULTS)](draw) for number in range(options.faulty)]
    sound = [any_healthy(draw, "sim" if n % 4 == 3 else "lab") for n in range(options.healthy)]
    found = sum(blame_in(trial, options.build) == trial.expected for trial in faulty)
    alarms = sum(len(blame_in(trial, options.build)) for trial in sound)
    print(
        f"found {found} of {len(faulty)} faults; {alarms} findings in {len(sound)} healthy clusters"
    )
    return 0 if 20 * found >= 19 * len(faulty) and 20 * alarms <= len(sound) else 1


if __name__ == "__main__":
    sys.exit(main())
