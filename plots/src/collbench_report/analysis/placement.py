"""Which cases differ only in their rank count."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable

from collbench_report.case import Case


def placement_key(cases: Iterable[Case]) -> Callable[[Case, Collection[str]], Hashable]:
    """A key that ignores the rank count, what follows from it, and any fields given to it.

    The node count grows with the ranks, so it is ignored too. But where one rank count
    was placed in two ways, the ranks per node tell the sweeps apart.
    """

    def setting(case: Case) -> Hashable:
        return case.source, case.cluster, case.collective

    placements: dict[tuple[Hashable, int], set[int | None]] = defaultdict(set)
    for case in cases:
        placements[setting(case), case.ranks].add(case.nodes)
    ambiguous = {of for (of, _), nodes in placements.items() if len(nodes) > 1}

    def key(case: Case, ignored: Collection[str]) -> Hashable:
        per_node: int | str | None = None
        if setting(case) in ambiguous and case.nodes:
            per_node = "all" if case.nodes == 1 else -(-case.ranks // case.nodes)
        derived_fields = ("nodes", "speeds") if case.cluster else ("nodes",)
        return per_node, case.without(("ranks", *derived_fields, *ignored))

    return key
