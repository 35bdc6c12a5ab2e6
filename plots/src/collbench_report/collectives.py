"""What the report must know of a collective that no result file says.

A collective without a row here is still plotted, compared and fitted. It cannot be imported.
"""

from dataclasses import dataclass
from enum import Enum, auto


class Vector(Enum):
    """The bytes that `algbw_mb_s` counts, in blocks."""

    NOTHING = auto()
    ONE_BLOCK = auto()
    BLOCK_EACH_WAY = auto()
    BLOCK_PER_RANK = auto()
    BLOCK_PER_NEIGHBOUR = auto()


@dataclass(frozen=True)
class Collective:
    vector: Vector
    has_root: bool = False
    reduces: bool = False
    has_counts: bool = False
    # Its result is the time of one message of a window, which is read as a bandwidth.
    is_windowed: bool = False
    is_pair: bool = False
    # The vector is collected and then spread, so it crosses a link twice.
    passes_twice: bool = False

    @property
    def is_neighbourhood(self) -> bool:
        return self.vector is Vector.BLOCK_PER_NEIGHBOUR

    @property
    def scatters_a_reduction(self) -> bool:
        return self.reduces and self.vector is Vector.BLOCK_PER_RANK


COLLECTIVES = {
    "barrier": Collective(Vector.NOTHING),
    "bcast": Collective(Vector.ONE_BLOCK, has_root=True),
    "reduce": Collective(Vector.ONE_BLOCK, has_root=True, reduces=True),
    "allreduce": Collective(Vector.ONE_BLOCK, reduces=True, passes_twice=True),
    "scan": Collective(Vector.ONE_BLOCK, reduces=True),
    "exscan": Collective(Vector.ONE_BLOCK, reduces=True),
    "gather": Collective(Vector.BLOCK_PER_RANK, has_root=True),
    "gatherv": Collective(Vector.BLOCK_PER_RANK, has_root=True, has_counts=True),
    "scatter": Collective(Vector.BLOCK_PER_RANK, has_root=True),
    "scatterv": Collective(Vector.BLOCK_PER_RANK, has_root=True, has_counts=True),
    "allgather": Collective(Vector.BLOCK_PER_RANK),
    "allgatherv": Collective(Vector.BLOCK_PER_RANK, has_counts=True),
    "alltoall": Collective(Vector.BLOCK_PER_RANK),
    "alltoallv": Collective(Vector.BLOCK_PER_RANK, has_counts=True),
    "alltoallw": Collective(Vector.BLOCK_PER_RANK, has_counts=True),
    "reduce_scatter": Collective(Vector.BLOCK_PER_RANK, reduces=True, has_counts=True),
    "reduce_scatter_block": Collective(Vector.BLOCK_PER_RANK, reduces=True),
    "neighbor_allgather": Collective(Vector.BLOCK_PER_NEIGHBOUR),
    "neighbor_allgatherv": Collective(Vector.BLOCK_PER_NEIGHBOUR, has_counts=True),
    "neighbor_alltoall": Collective(Vector.BLOCK_PER_NEIGHBOUR),
    "neighbor_alltoallv": Collective(Vector.BLOCK_PER_NEIGHBOUR, has_counts=True),
    "neighbor_alltoallw": Collective(Vector.BLOCK_PER_NEIGHBOUR, has_counts=True),
    "pingpong": Collective(Vector.ONE_BLOCK, has_root=True, is_pair=True),
    "bandwidth": Collective(Vector.ONE_BLOCK, has_root=True, is_pair=True, is_windowed=True),
    "bibandwidth": Collective(Vector.BLOCK_EACH_WAY, has_root=True, is_pair=True, is_windowed=True),
}


def is_windowed(name: str) -> bool:
    return name in COLLECTIVES and COLLECTIVES[name].is_windowed


def bandwidth_name(name: str) -> str:
    return "bandwidth" if is_windowed(name) else "bus bandwidth"
