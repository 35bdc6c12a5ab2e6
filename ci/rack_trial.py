#!/usr/bin/env python3
"""Calibrates seeded random clusters, and compares what is found with what was built.

    ci/rack_trial.py build/bin/collbench [--testbed sim] [--clusters 20] [--one-switch 4] [--seed 1]

It passes if 19 of 20 clusters with racks come out right (racks, rates within 10%, under 30 s) and
no rack is found on one switch. The lab needs a machine that does nothing else.

An uplink can be found only if it can limit: if it is thinner than the nodes of its rack together,
and than all that the rest can take. Each uplink here has at most 60% of that, or is wider than it.
Two racks have one link between them in effect, with the lower of their rates.
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

TOLERANCE = 0.1
MAX_SECONDS = 30
PAYLOAD_SHARE = {"lab": 0.956, "sim": 1.0}

# The rate of each uplink, by the nodes on the side of it that is without node 0.
Uplinks = dict[frozenset[int], float]


@dataclass(frozen=True)
class Cluster:
    link_mbit: list[int]
    rack: list[int]
    uplink_mbit: list[int]
    ranks_per_node: int
    port_queue: str

    def nodes_in(self, rack: int) -> list[int]:
        return [node for node, own in enumerate(self.rack) if own == rack]

    def offered(self, rack: int) -> float:
        """The most that the other links can bring to this rack's uplink."""
        sums = [
            sum(self.link_mbit[n] for n in self.nodes_in(r)) for r in range(len(self.uplink_mbit))
        ]
        rest = sum(min(sums[r], mbit) for r, mbit in enumerate(self.uplink_mbit) if r != rack)
        return min(sums[rack], rest)

    def limiting(self) -> list[int]:
        return [r for r, mbit in enumerate(self.uplink_mbit) if mbit < self.offered(r)]

    def is_clear_cut(self) -> bool:
        limiting = self.limiting()
        return bool(limiting) and all(
            self.uplink_mbit[r] <= 0.6 * self.offered(r) for r in limiting
        )

    def as_file(self) -> str:
        fields = {name: value for name, value in vars(self).items() if value}
        return json.dumps({"format": "collbench-cluster", "format_version": 1, **fields})


def random_cluster(draw: random.Random, racks: int) -> Cluster:
    """Each rack has two of the fastest nodes, or their rates could not be measured."""
    fast = draw.choice([60, 100, 200])
    rates = draw.choice([[fast], [fast, fast // 2], [fast, fast // 4]])
    is_dealt = draw.random() < 0.5
    nodes = sorted(
        (place if is_dealt else 0, rack, fast if place < 2 else draw.choice(rates))
        for rack in range(max(racks, 1))
        for place in range(draw.randint(2, 5) if racks else draw.randint(6, 16))
    )
    return Cluster(
        link_mbit=[mbit for _, _, mbit in nodes],
        rack=[rack for _, rack, _ in nodes] if racks else [],
        uplink_mbit=[round(fast * draw.uniform(0.25, 2)) for _ in range(racks)],
        ranks_per_node=2 if len(nodes) <= 10 and draw.random() < 0.4 else 1,
        port_queue=draw.choice(["64K", "256K", "4M"]),
    )


def cluster_with_racks(draw: random.Random) -> Cluster:
    racks = draw.randint(2, 4)
    candidates = (random_cluster(draw, racks) for _ in range(10_000))
    return next(cluster for cluster in candidates if cluster.is_clear_cut())


def by_side(nodes: int, racks: list[tuple[list[int], float]]) -> Uplinks:
    uplinks: Uplinks = {}
    for members, mbit in racks:
        side = frozenset(set(range(nodes)) - set(members) if 0 in members else members)
        uplinks[side] = min(mbit, uplinks.get(side, mbit))
    return uplinks


def found_uplinks(platform: dict[str, Any], nodes: int) -> Uplinks:
    racks = {line["rack"]: line for line in platform.get("racks", [])}
    members: dict[int, list[int]] = {number: [] for number in racks}
    for line in platform["ranks"]:
        rack = line.get("rack")
        while rack is not None:
            members[rack].append(line["node"])
            rack = racks[rack].get("parent")
    return by_side(nodes, [(members[n], line["uplink_mbit_s"]) for n, line in racks.items()])


def judge(cluster: Cluster, platform: dict[str, Any], share: float) -> tuple[list[str], float]:
    """What is wrong, and the largest error in a rate."""
    nodes = len(cluster.link_mbit)
    found = found_uplinks(platform, nodes)
    built = by_side(
        nodes, [(cluster.nodes_in(r), cluster.uplink_mbit[r]) for r in cluster.limiting()]
    )
    faults = [] if platform.get("fits_a_tree", True) else ["fits no tree"]
    if found.keys() != built.keys():
        faults.append(f"racks {[sorted(side) for side in found]}")
    rates = [(line["link_mbit_s"], cluster.link_mbit[line["node"]]) for line in platform["ranks"]]
    rates += [(found[side], built[side]) for side in found.keys() & built.keys()]
    errors = [abs(measured / (share * true) - 1) for measured, true in rates]
    if max(errors) > TOLERANCE:
        measured, true = rates[errors.index(max(errors))]
        faults.append(f"{measured:.1f} Mbit/s for {share * true:.1f}")
    return faults, max(errors)


def calibrates_right(cluster: Cluster, program: str, testbed: str) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        given, found = Path(folder, "cluster.json"), Path(folder, "platform.json")
        given.write_text(cluster.as_file())
        command = [program, testbed, "--cluster", str(given), "--", "calibrate", "-o", str(found)]
        start = time.monotonic()
        try:
            subprocess.run(command, capture_output=True, check=True, timeout=MAX_SECONDS)
            faults, error = judge(cluster, json.loads(found.read_text()), PAYLOAD_SHARE[testbed])
        except subprocess.SubprocessError as failure:
            faults, error = [str(failure)], 1
    print(
        f"{len(cluster.link_mbit)} nodes, uplinks {cluster.uplink_mbit}, of which "
        f"{cluster.limiting()} can limit: {time.monotonic() - start:.1f} s,",
        f"rates within {error:.1%}:",
        f"WRONG: {'; '.join(faults)}\n  {cluster.as_file()}" if faults else "right",
        flush=True,
    )
    return not faults


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("program")
    parser.add_argument("--testbed", choices=list(PAYLOAD_SHARE), default="lab")
    parser.add_argument("--clusters", type=int, default=20)
    parser.add_argument("--one-switch", type=int, default=4)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    draw = random.Random(options.seed)
    racked = [cluster_with_racks(draw) for _ in range(options.clusters)]
    flat = [random_cluster(draw, 0) for _ in range(options.one_switch)]
    right, flat_right = (
        sum(calibrates_right(cluster, options.program, options.testbed) for cluster in clusters)
        for clusters in (racked, flat)
    )
    print(f"right: {right} of {len(racked)} with racks, {flat_right} of {len(flat)} on one switch")
    return 0 if 20 * right >= 19 * len(racked) and flat_right == len(flat) else 1


if __name__ == "__main__":
    sys.exit(main())
