"""Cliffs and broken expectations: times that the same results show to be needlessly long.

Noise is allowed for twice. The slow side counts with the lower end of its interval and the
other with the upper end, and the two must still differ by a margin, since cells take no turns.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from collbench_report.analysis import sweeps
from collbench_report.analysis.cells import Cell
from collbench_report.analysis.grouping import grouped
from collbench_report.analysis.guidelines import Substitute, substitutes_of
from collbench_report.files.results import Timing
from collbench_report.kind import Kind
from collbench_report.text import counted, format_bytes

_MARGIN = 1.15
_CLIFF_MARGIN = 1.5
_MARGIN_WITHOUT_INTERVAL = 1.25
_EXACT_SOURCES = ("simulated", "predicted")
# Elsewhere two launches differ by more than any margin.
_REPEATABLE_SOURCES = ("lab", *_EXACT_SOURCES)


@dataclass(frozen=True)
class Finding:
    what: str
    cell: Cell
    slow: Timing
    against: str
    expected_us: float  # the most that the other rows lead one to expect

    @property
    def excess(self) -> float:
        return self.slow.time_us.value / self.expected_us


def find_all(cells: Sequence[Cell]) -> list[Finding]:
    findings = [f for substitute in substitutes_of(cells) for f in _against_substitute(substitute)]
    findings += _auto_against_native(cells)
    for sweep in sweeps.sweeps_along(sweeps.SIZE, cells):
        findings += _cliffs(sweep)
        findings += _inversions(sweep.cells)
    for sweep in sweeps.sweeps_along(sweeps.RANKS, cells):
        findings += _cliffs(sweep)
    return findings


def collectives_across_launches(cells: Sequence[Cell]) -> list[str]:
    """Those with a curve that joins launches, as after --resume, and so may step for no reason."""
    noisy = [cell for cell in cells if cell.case.source not in _REPEATABLE_SOURCES]
    curves = (s.cells for a in (sweeps.SIZE, sweeps.RANKS) for s in sweeps.sweeps_along(a, noisy))
    joined = (curve for curve in curves if len({cell.launch_id for cell in curve}) > 1)
    return list(dict.fromkeys(curve[0].case.collective for curve in joined))


def _clearly_slower(slow: Timing, others: Sequence[Timing], margin: float) -> bool:
    source = slow.case.source
    if source not in _REPEATABLE_SOURCES and any(t.launch_id != slow.launch_id for t in others):
        return False
    timings = (slow, *others)
    if source not in _EXACT_SOURCES and any(t.time_us.low == t.time_us.high for t in timings):
        margin *= _MARGIN_WITHOUT_INTERVAL
    min_us = min(timing.time_us.value for timing in others)
    return min_us > 0 and slow.time_us.low > margin * sum(t.time_us.high for t in others)


def _cliffs(sweep: sweeps.Sweep) -> Iterator[Finding]:
    """The time should grow no faster than the size, or than the number of peers."""
    for before, after in pairwise(sweep.cells):
        if sweep.axis is sweeps.SIZE:
            old, new, against = before.case.bytes, after.case.bytes, format_bytes(before.case.bytes)
        else:
            old, new = before.case.communicator_ranks - 1, after.case.communicator_ranks - 1
            against = counted(before.case.ranks, "rank")
        for slow in after.timings if old > 0 else ():
            other = before.by_variant.get(slow.variant)
            if other and _clearly_slower(slow, [other], _CLIFF_MARGIN * new / old):
                expected_us = other.time_us.value * new / old
                yield Finding("cliff", after, slow, f"scaled up from {against}", expected_us)


def _inversions(cells: Sequence[Cell]) -> Iterator[Finding]:
    """Each variant's worst case of a smaller message that takes longer than a larger one."""
    fastest_larger: dict[str, Timing] = {}
    found = []
    for cell in reversed(cells):
        for slow in cell.timings:
            other = fastest_larger.setdefault(slow.variant, slow)
            if _clearly_slower(slow, [other], _MARGIN):
                against = f"at {format_bytes(other.case.bytes)}"
                what = "a larger message is faster"
                found.append(Finding(what, cell, slow, against, other.time_us.value))
            elif slow.time_us.high < other.time_us.high:
                fastest_larger[slow.variant] = slow
    for of_variant in grouped(found, lambda finding: finding.slow.variant):
        yield max(of_variant, key=lambda finding: finding.excess)


def _against_substitute(substitute: Substitute) -> Iterator[Finding]:
    """A variant against its namesakes, and the winner against the winners."""
    cell, parts = substitute.cell, substitute.parts
    names = substitute.parts_name + substitute.note
    for slow in cell.timings:
        alternatives = {f"by {names}": [part.by_variant.get(slow.variant) for part in parts]}
        if slow is cell.winner:
            alternatives[f"by the fastest {names}"] = [part.winner for part in parts]
        for against, candidates in alternatives.items():
            others = [timing for timing in candidates if timing]
            if len(others) == len(parts) and _clearly_slower(slow, others, _MARGIN):
                what = f"{substitute.name} is slower than {substitute.parts_name}"
                yield Finding(what, cell, slow, against, sum(t.time_us.value for t in others))
                break


def _auto_against_native(cells: Sequence[Cell]) -> Iterator[Finding]:
    for cell in cells:
        auto, native = cell.best_of(Kind.AUTOMATIC), cell.native
        if auto and native and _clearly_slower(auto, [native], _MARGIN):
            what = "auto is slower than native"
            yield Finding(what, cell, auto, "by native", native.time_us.value)
