"""What was measured, apart from the variant."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, fields
from functools import partial
from pathlib import PurePosixPath

from collbench_report.text import counted, format_bytes, shorten

HOST_MEMORY = "host"
MODES = BLOCKING, NONBLOCKING, PERSISTENT = "blocking", "nonblocking", "persistent"
NO_SPLIT = "1"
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
    mode: str = BLOCKING
    split: str = NO_SPLIT  # as `run --split` takes it: 4 or 4:block
    model: str = ""  # of a predicted row
    library: str = ""  # the MPI and its version, which `plot` takes from the metadata
    repeat: int = 1  # 2 for the second launch that measured this case, and so on

    @property
    def communicators(self) -> int:
        return int(self.split.partition(":")[0])

    @property
    def communicator_ranks(self) -> int:
        """Of the largest communicator. `ranks` counts those of all of them."""
        return -(-self.ranks // self.communicators)

    def without(self, ignored: Collection[str]) -> tuple[object, ...]:
        """A key that is equal for cases that differ only in the ignored fields."""
        return tuple([value if name not in ignored else None for name, value in vars(self).items()])


FIELDS = tuple(field.name for field in fields(Case))
# How the collective is called. Titles name these, and figures set their values side by side.
MODE_FIELDS = frozenset({"mode", "split"})


def parse_split(text: str) -> str | None:
    """In the one spelling that Case has, or None if it is no split. Spreadsheets write 4.0."""
    match = re.fullmatch(r"([1-9][0-9]{0,8})(?:[.,]0+)?(:block)?", text or NO_SPLIT)
    return match and (NO_SPLIT if match[1] == NO_SPLIT else match[1] + (match[2] or ""))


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
    "mode": lambda c: c.mode != BLOCKING and shorten(c.mode),
    "split": lambda c: c.split != NO_SPLIT and f"split {c.split}",
    "pattern": lambda c: file_or_name(c.pattern),
    "cluster": lambda c: file_or_name(c.cluster),
    "library": lambda c: shorten(c.library),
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


def describe_shared(cases: Sequence[Case], already_said: Collection[str] = ()) -> str:
    """What all cases have in common. That all nodes have speed 1 goes without saying."""
    obvious = {"speeds"} if cases[0].speeds == "1" else set()
    return describe(cases[0], set(FIELDS) - varying_fields(cases) - obvious - set(already_said))


def with_mode(name: str, cases: Sequence[Case]) -> str:
    """A title such as `bcast (persistent · split 4)`, from what all cases have in common."""
    words = describe(cases[0], MODE_FIELDS - varying_fields(cases))
    return f"{name} ({words})" if words else name


def sources_of(cases: Iterable[Case]) -> str:
    return " and ".join(sorted({case.source or "unknown" for case in cases}))
