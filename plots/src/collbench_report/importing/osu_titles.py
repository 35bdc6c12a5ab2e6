"""What an OSU benchmark is, from its title and from the lines that it prints before that."""

import math
import re
from dataclasses import dataclass

from collbench_report.case import BLOCKING, NONBLOCKING, PERSISTENT
from collbench_report.collectives import COLLECTIVES
from collbench_report.importing.log import Section

TITLE = re.compile(r"# ?OSU .*(?:Test|Benchmark).*")
_SUBJECT = re.compile(r"# ?OSU MPI(?:-[A-Za-z]+)? (.*?) ?Test\b")
_GRID = re.compile(r"Dimensions size =((?: [1-9]\d{0,5}){1,8})$")
_TOPOLOGY = "Time took to create topology graph"
_NOT_THE_NAME = {"nonblocking", "persistent", "neighborhood", "personalized", "exchange"}
_NAMES = {
    "latency": "pingpong",
    "bandwidth": "bandwidth",
    "bidirectional bandwidth": "bibandwidth",
    "broadcast latency": "bcast",
}


@dataclass(frozen=True)
class Benchmark:
    collective: str
    mode: str
    grid: tuple[int, ...]  # its sides, if the neighbours lie on one

    @property
    def stated_ranks(self) -> int | None:
        if COLLECTIVES[self.collective].is_pair:
            return 2
        return math.prod(self.grid) if self.grid else None

    @property
    def pattern(self) -> str:
        """OSU prints neither its radius, which is 1 by default, nor the name of a graph."""
        return f"grid:shape={'x'.join(map(str, self.grid))}:diagonals=1" if self.grid else "graph"

    @property
    def neighbours(self) -> int | None:
        return int(3 ** len(self.grid)) - 1 if self.grid else None


def precedes_title(text: str) -> bool:
    return text.startswith(_TOPOLOGY) or bool(_GRID.match(text))


def benchmark_of(section: Section) -> Benchmark | None:
    subject = _SUBJECT.match(section.title.text)
    if subject is None:
        return None
    words = subject[1].lower().replace("-", "").split()
    name = " ".join(word for word in words if word not in _NOT_THE_NAME)
    name = _NAMES.get(name, name.removesuffix(" latency"))
    # osu_neighbor_alltoallw has the title of osu_alltoallw.
    has_topology = any(line.text.startswith(_TOPOLOGY) for line in section.body)
    grid: tuple[int, ...] = ()
    if "neighborhood" in words or (has_topology and name == "alltoallw"):
        name = f"neighbor_{name}"
        for stated in filter(None, (_GRID.match(line.text) for line in section.body)):
            grid = tuple(map(int, stated[1].split()))
    mode = next((mode for mode in (NONBLOCKING, PERSISTENT) if mode in words), BLOCKING)
    return Benchmark(name, mode, grid) if name in COLLECTIVES else None
