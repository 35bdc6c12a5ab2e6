"""The kinds of variants where a file gives none: in old results, and for the choice of `auto`.

This is the only place that reads a meaning into a variant's name. No new variant belongs here.
"""

from collbench_report.kind import Kind

_OTHER_KINDS = {
    "native": Kind.LIBRARY,
    "auto": Kind.AUTOMATIC,
    "shared": Kind.SHARED_MEMORY,
    "two-level-shared": Kind.SHARED_MEMORY,
}
# The algorithms of any textbook or MPI library, which ignore speeds and traffic.
_TEXTBOOK = frozenset(
    {
        "binary",
        "binomial",
        "blocking",
        "both",
        "bruck",
        "chain",
        "dissemination",
        "gather-bcast",
        "knomial",
        "linear",
        "pairwise",
        "rabenseifner",
        "receiver",
        "recursive-doubling",
        "reduce-bcast",
        "ring",
        "rotated",
        "scatter-allgather",
        "sender",
        "tree",
        "windowed",
    }
)


def released_kind(variant: str) -> Kind:
    name = variant.partition(":")[0]
    if name.startswith("native-"):
        return Kind.LIBRARY_FORCED
    return Kind.TEXTBOOK if name in _TEXTBOOK else _OTHER_KINDS.get(name, Kind.SPEED_AWARE)


def names_the_library(variant: str) -> bool:
    return released_kind(variant) in (Kind.LIBRARY, Kind.LIBRARY_FORCED)
