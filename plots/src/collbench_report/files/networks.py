"""The network that metadata, timelines and explanations describe."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from collbench_report.files.document import JsonValue

Value = TypeVar("Value")


@dataclass(frozen=True)
class Link:
    """From a node or a rack's switch up to the next switch."""

    is_uplink: bool
    number: int  # of its node or rack
    parent: int | None  # the place of the next link up; None below the top switch
    mbit_s: float
    up_bytes: float = 0
    down_bytes: float = 0

    @property
    def name(self) -> str:
        return f"{'rack' if self.is_uplink else 'node'} {self.number}"

    def time_us(self, size: float) -> float:
        return 8 * size / self.mbit_s


@dataclass(frozen=True)
class Network:
    origin: str
    fits_a_tree: bool
    ranks: int
    links: tuple[Link, ...]  # the nodes' come first, and each uplink follows all links below it

    @property
    def node_links(self) -> list[Link]:
        return [link for link in self.links if not link.is_uplink]

    @property
    def uplinks(self) -> list[Link]:
        return [link for link in self.links if link.is_uplink]


def read_network(node: JsonValue) -> Network:
    rates_mbit_s = [rate.number() for rate in node["rates_mbit_s"]]
    racks = [rack.count() for rack in node["racks"]]
    count, nodes = len(rates_mbit_s), len(rates_mbit_s) - len(racks)
    if nodes < 1 or min(rates_mbit_s) <= 0:
        raise node["rates_mbit_s"].fault("one positive number per node and rack")

    def per_link(key: str, read: Callable[[int, JsonValue], Value]) -> list[Value]:
        entries = list(node[key])
        if len(entries) != count:
            raise node[key].fault("a list with one entry per link")
        return [read(place, entry) for place, entry in enumerate(entries)]

    def parent(place: int, entry: JsonValue) -> int | None:
        return None if entry.value is None else entry.count(max(nodes, place + 1), count - 1)

    def loads(key: str) -> list[int]:
        return [0] * count if node[key].value is None else per_link(key, lambda _, e: e.count())

    parents = per_link("parents", parent)
    if not set(range(nodes, count)) <= set(parents):
        raise node["parents"].fault("such that no rack is empty")
    columns = (
        [*range(nodes), *racks],
        parents,
        rates_mbit_s,
        loads("up_bytes"),
        loads("down_bytes"),
    )
    return Network(
        origin=node["origin"].text(),
        fits_a_tree=node["fits_a_tree"].value is not False,
        ranks=node["ranks"].count(1),
        links=tuple(
            Link(place >= nodes, *fields) for place, fields in enumerate(zip(*columns, strict=True))
        ),
    )


def optional_network(node: JsonValue) -> Network | None:
    return None if node.value is None else read_network(node)
