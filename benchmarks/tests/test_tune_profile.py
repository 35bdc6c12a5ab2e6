import json
import re

RANKS = 3
COLLECTIVES = [
    "barrier",
    "bcast",
    "gather",
    "gatherv",
    "reduce",
    "allreduce",
    "alltoallv",
    "scatter",
    "scatterv",
    "allgather",
    "allgatherv",
    "alltoall",
    "alltoallw",
    "reduce_scatter",
    "reduce_scatter_block",
]


def cell(collective, number):
    """On the world in reverse, or on two of its ranks, alone or back to back."""
    communicator = number % 2
    ranks = range(RANKS - communicator)
    # On one node, a short call with a user's operation always stays with the library.
    size = {"barrier": 0, "reduce": 12288}.get(collective, 48)
    root = 1 if re.fullmatch("bcast|gatherv?|scatterv?|reduce", collective) else 0
    sample = {"root": root, "size": size, "arrivals_us": [10 * rank for rank in ranks]}
    senders = [root] if collective == "scatterv" else ranks
    receivers = [root] if collective == "gatherv" else ranks
    if collective in ("gatherv", "scatterv", "alltoallv", "alltoallw"):
        sample["transfers"] = [[one, other, size - one] for one in senders for other in receivers]
    if collective in ("allgatherv", "reduce_scatter"):
        sample["shares"] = [size - 16 * rank for rank in ranks]
    return {
        "collective": collective,
        "communicator": communicator,
        "from": size * 2 // 3,
        "concurrent_set": number,
        "calls": 1000,
        "bytes": 1000 * size,
        "seconds": 0.05,
        "waiting_seconds": 0.01,
        "sizes": [[size, 1000]],
        "roots": [[root, 1000]] if root else [],
        "element_size": 16 if "reduce" in collective else 1,
        "commutative": collective != "reduce",
        "in_place": collective in ("allreduce", "allgather"),
        "contiguous": True,
        "counts_change": collective == "alltoallv",
        "gap_seconds": 0,
        "back_to_back": number % 3 != 0,
        "samples": [sample],
    }


def write_profile(path, cells):
    times = ("unlisted", "point_to_point", "other_mpi", "least_wall")
    profile = {"format": "collbench-profile", "format_version": 1, "program": "a", "ranks": RANKS}
    profile |= {f"{name}_seconds": 0 for name in times} | {"wall_seconds": 1}
    path.write_text(json.dumps(profile | {"communicators": [[2, 1, 0], [0, 2]], "cells": cells}))


def test_every_collective_is_timed_and_only_fresh_winners_get_a_rule(collbench, tmp_path):
    write_profile(tmp_path / "a.json", [cell(name, i) for i, name in enumerate(COLLECTIVES)])
    words = ("--profile", "a.json", "-o", "t.json", "-a", "linear,pairwise,ring")
    done = collbench("tune", *words, ranks=RANKS)
    assert done.returncode == 0, done.stderr
    lines = re.findall(r"^(\w+) .* ranks .* (\S+) +(\d+\.\d+)x +(yes|no)$", done.stdout, re.M)
    assert sorted(name for name, *_ in lines) == sorted(COLLECTIVES)
    winners = [(name, best) for name, best, _, has_rule in lines if has_rule == "yes"]
    assert all(float(gain) >= 1.03 for *_, gain, has_rule in lines if has_rule == "yes")
    tuning = json.loads((tmp_path / "t.json").read_text())
    assert [(rule["collective"], rule["variant"]) for rule in tuning["rules"]] == winners
    assert tuning["steers"] == [name for name, _ in winners]
    assert tuning["without_rule"] == "native"
    assert tuning["communicators"] == [[[2, 1, 0]], [[0, 2]]]


def test_a_profile_of_another_rank_count_is_refused_by_name(collbench, tmp_path):
    write_profile(tmp_path / "a.json", [])
    done = collbench("tune", "--profile", "a.json", "-o", "t.json", ranks=2)
    assert (done.returncode, done.stderr.count("a.json: the profile is of 3 ranks")) == (2, 1)
    assert not (tmp_path / "t.json").exists()
