"""What was measured, apart from the variant."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, fields
from functools import partial
from pathlib import PurePosixPath

from collbench_report.text import counted, format_bytes, shorten

HOST_MEMORY = "host"
# The numbers that `lab` and `sim` sweep, each with its name and its unit. Each is a column of the
# results, a field of Case and an axis of the report.
CLUSTER_SETTINGS = {"slow_factor": ("slow factor", ""), "uplink_mbit": ("uplink rate", " Mbit/s")}


@dataclass(frozen=True)
class Case:
    collective: str
    ranks: int
    bytes: int
    source: str
    nodes: int | None = None
    type: str = ""
    op: str = ""
    root: str = ""
    pattern: str = ""
    speeds: str = ""
    arrival: str = ""
    cluster: str = ""
    slow_factor: float | None = None
    uplink_mbit: float | None = None
    start: str = ""
    buffers: str = ""
    memory: str = HOST_MEMORY
    model: str = ""  # of a predicted row
    repeat: int = 1  # 2 for the second launch that measured this case, and so on

    def without(self, ignored: Collection[str]) -> tuple[object, ...]:
        """A key that is equal for cases that differ only in the ignored fields."""
        return tuple([value if name not in ignored else None for name, value in vars(self).items()])


FIELDS = tuple(field.name for field in fields(Case))


def shortest_period(speeds: str) -> str:
    """Speeds repeat over the ranks, so `1,0.5,1,0.5` says no more than `1,0.5`."""
    values = speeds.split(",")
    period = next(n for n in range(1, len(values) + 1) if values[n:] == values[:-n])
    return ",".join(values[:period])


def file_or_name(text: str) -> str:
    return shorten(PurePosixPath(text).name or text)


def setting_value(name: str, case: Case) -> str:
    return f"{getattr(case, name):g}{CLUSTER_SETTINGS[name][1]}"


def _setting_phrase(name: str, case: Case) -> object:
    return getattr(case, name) and f"{CLUSTER_SETTINGS[name][0]} {setting_value(name, case)}"


# Each field in words, in reading order; a default or an empty field says nothing.
_PHRASES: dict[str, Callable[[Case], object]] = {
    "bytes": lambda c: format_bytes(c.bytes),
    "pattern": lambda c: file_or_name(c.pattern),
    "cluster": lambda c: file_or_name(c.cluster),
    "ranks": lambda c: counted(c.ranks, "rank"),
    "nodes": lambda c: c.nodes and c.nodes != c.ranks and counted(c.nodes, "node"),
    **{name: partial(_setting_phrase, name) for name in CLUSTER_SETTINGS},
    "speeds": lambda c: c.speeds and f"speeds {shorten(shortest_period(c.speeds), 32)}",
    "root": lambda c: c.root and f"root {c.root}",
    "type": lambda c: c.type,
    "op": lambda c: c.op,
    "arrival": lambda c: c.arrival not in ("", "together") and f"arrival {file_or_name(c.arrival)}",
    "start": lambda c: c.start not in ("", "clock") and f"{c.start} start",
    "buffers": lambda c: c.buffers not in ("", "fresh") and f"{c.buffers} buffers",
    "memory": lambda c: c.memory != HOST_MEMORY and f"{shorten(c.memory)} memory",
    "model": lambda c: c.model and f"model {shorten(c.model)}",
    "repeat": lambda c: c.repeat > 1 and f"launch {c.repeat}",
}


def describe(case: Case, names: Collection[str] = FIELDS) -> str:
    phrases = (phrase(case) for name, phrase in _PHRASES.items() if name in names)
    return " · ".join(str(phrase) for phrase in phrases if phrase)


def varying_fields(cases: Sequence[Case]) -> set[str]:
    return {name for name in FIELDS if len({getattr(case, name) for case in cases}) > 1}


def describe_shared(cases: Sequence[Case]) -> str:
    """What all cases have in common. That all nodes have speed 1 goes without saying."""
    obvious = {"speeds"} if cases[0].speeds == "1" else set()
    return describe(cases[0], set(FIELDS) - varying_fields(cases) - obvious)


def sources_of(cases: Iterable[Case]) -> str:
    return " and ".join(sorted({case.source or "unknown" for case in cases}))
