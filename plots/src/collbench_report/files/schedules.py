"""Files that list messages: `run --timeline` and `explain --json`."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from collbench_report.case import BLOCKING, Case
from collbench_report.files.document import JsonValue, read_document, split_of
from collbench_report.files.networks import Network, optional_network

MAX_RANKS = 2**20

# A timeline names its case without these.
FIELDS_NOT_IN_TIMELINES = ("nodes", "type", "op", "root", "start", "buffers", "repeat")


class Message(NamedTuple):
    sender: int
    receiver: int
    bytes: int
    start_us: float
    end_us: float


@dataclass(frozen=True)
class Timeline:
    case: Case
    variant: str
    planned: list[Message]
    measured: list[Message]
    network: Network | None  # with the loads of the measured call


@dataclass(frozen=True)
class Explanation:
    case: Case
    variant: str
    root: int | None
    detail: str
    predicted_us: float | None
    bound_us: float | None
    speeds: list[float]  # one per rank, relative to the fastest
    messages: list[Message]
    network: Network | None


def read_timelines(path: Path) -> list[Timeline]:
    return [_timeline(node) for node in read_document(path, "collbench-timeline")["timelines"]]


def read_explanation(path: Path) -> Explanation:
    node = read_document(path, "collbench-explain")
    ranks = node["ranks"].count(1, MAX_RANKS)
    speeds = [speed.number() for speed in node["speeds"]] or [1.0] * ranks
    if len(speeds) != ranks or min(speeds) <= 0:
        raise node["speeds"].fault("one positive number per rank")
    fastest = max(speeds)
    return Explanation(
        case=Case(node["collective"].text(), ranks, node["bytes"].count(), source="predicted"),
        variant=node["variant"].text(),
        root=None if node["root"].value is None else node["root"].count(0, ranks - 1),
        detail=node["detail"].text(),
        predicted_us=node["predicted_us"].optional_number(),
        bound_us=node["bound_us"].optional_number(),
        speeds=[speed / fastest for speed in speeds],
        messages=_messages(node["messages"], ranks),
        network=optional_network(node["network"]),
    )


def _timeline(node: JsonValue) -> Timeline:
    case = Case(
        collective=node["collective"].text(),
        ranks=node["ranks"].count(1, MAX_RANKS),
        bytes=node["bytes"].count(),
        pattern=node["pattern"].text(),
        speeds=node["speeds"].text().replace(" ", ""),
        arrival=node["arrival"].text(),
        cluster=node["cluster"].text(),
        slow_factor=node["slow_factor"].optional_number(),
        uplink_mbit=node["uplink_mbit"].optional_number(),
        mode=node["mode"].text() or BLOCKING,
        split=split_of(node["split"]),
        source=node["source"].text(),
    )
    planned, measured = (_messages(node[key], case.ranks) for key in ("planned", "measured"))
    return Timeline(
        case, node["variant"].text(), planned, measured, optional_network(node["network"])
    )


def _messages(nodes: JsonValue, ranks: int) -> list[Message]:
    return [
        Message(
            sender=node["from"].count(0, ranks - 1),
            receiver=node["to"].count(0, ranks - 1),
            bytes=node["bytes"].count(),
            start_us=node["start_us"].number(),
            end_us=node["end_us"].number(),
        )
        for node in nodes
    ]
