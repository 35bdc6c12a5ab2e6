"""The shape that a schedule's messages make."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from collbench_report.files.schedules import Message

Edge = tuple[int, int]


@dataclass(frozen=True)
class Tree:
    root: int
    children: dict[int, list[int]]  # for every rank, depth first, in order of first message
    depth: dict[int, int]


def payload(messages: Sequence[Message]) -> list[Message]:
    """Messages between ranks in order of start, without pacing tokens unless nothing else moves."""
    remote = [message for message in messages if message.sender != message.receiver]
    return sorted([m for m in remote if m.bytes] or remote, key=lambda m: m.start_us)


def edge_bytes(messages: Sequence[Message]) -> dict[Edge, int]:
    """Bytes from sender to receiver, the pairs in order of first use."""
    edges: dict[Edge, int] = defaultdict(int)
    for message in payload(messages):
        edges[message.sender, message.receiver] += message.bytes
    return dict(edges)


def derive_tree(edges: Iterable[Edge], ranks: int, root: int | None) -> Tree | None:
    """The tree that the edges form, or None for a ring, a butterfly or an exchange.

    Without a root, data goes up before it comes down, so the top is the rank that
    is never the first to use one of its edges.
    """
    links: dict[frozenset[int], Edge] = {}
    for edge in edges:
        links.setdefault(frozenset(edge), edge)
    if len(links) != ranks - 1:
        return None
    neighbours: dict[int, list[int]] = defaultdict(list)
    for sender, receiver in links.values():
        neighbours[sender].append(receiver)
        neighbours[receiver].append(sender)
    if root is None:
        root = min(set(range(ranks)) - {sender for sender, _ in links.values()})

    tree = Tree(root, children={}, depth={root: 0})
    pending = [root]
    while pending:
        rank = pending.pop()
        tree.children[rank] = [peer for peer in neighbours[rank] if peer not in tree.depth]
        tree.depth.update(dict.fromkeys(tree.children[rank], tree.depth[rank] + 1))
        pending += reversed(tree.children[rank])
    return tree if len(tree.depth) == ranks else None


def lanes(intervals: Sequence[tuple[float, float]]) -> list[int]:
    """A lane for each interval, given in order of start, so that none in a lane overlap."""
    free_from: list[float] = []
    chosen = []
    for start, end in intervals:
        lane = next((i for i, free in enumerate(free_from) if free <= start), len(free_from))
        free_from[lane : lane + 1] = [end]
        chosen.append(lane)
    return chosen
