"""Whose algorithm a variant is."""

from enum import Enum
from functools import cache

# The algorithms of any textbook or MPI library, which ignore speeds and traffic.
_TEXTBOOK = frozenset(
    {
        "binary",
        "binomial",
        "blocking",
        "bruck",
        "chain",
        "dissemination",
        "gather-bcast",
        "knomial",
        "linear",
        "pairwise",
        "rabenseifner",
        "recursive-doubling",
        "reduce-bcast",
        "ring",
        "rotated",
        "scatter-allgather",
        "tree",
        "windowed",
    }
)


class Family(Enum):
    TUNED = "collbench"
    TEXTBOOK = "collbench, textbook"
    FORCED = "MPI library, forced (native-*)"
    NATIVE = "MPI library's choice (native)"


def without_parameters(variant: str) -> str:
    return variant.partition(":")[0]


@cache
def family_of(variant: str) -> Family:
    name = without_parameters(variant)
    if name == "native":
        return Family.NATIVE
    if name.startswith("native-"):
        return Family.FORCED
    return Family.TEXTBOOK if name in _TEXTBOOK else Family.TUNED
