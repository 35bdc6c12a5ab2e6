"""What `collbench check` found, with which the page opens."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from collbench_report.figures.canvas import Heading
from collbench_report.figures.pair_matrix import draw_pair_matrix
from collbench_report.files.checks import Check, CheckedCollective
from collbench_report.files.released_kinds import names_the_library
from collbench_report.report.render import Drawing
from collbench_report.report.tables import BLANK, Entry, Table, without_empty_columns
from collbench_report.text import (
    counted,
    format_bytes,
    format_number,
    format_ratio,
    format_time,
    some_of,
)

CHECK_SECTION = "cluster check"


@dataclass(frozen=True)
class Verdict:
    check: Check
    headline: str
    collectives: Table


def verdicts(checks: Sequence[Check]) -> list[Verdict]:
    found = []
    for check in checks:
        count = counted(len(check.findings), "finding") if check.findings else "Nothing wrong found"
        ending = "." if check.completed else ", but the check did not finish."
        rows = without_empty_columns([_collective_row(timed) for timed in check.collectives])
        table = Table(check.source, _conditions(check), rows, [])
        found.append(
            Verdict(check, f"{count} on {counted(len(check.nodes), 'node')}{ending}", table)
        )
    return found


def pair_matrices(checks: Sequence[Check]) -> Iterator[Drawing]:
    for check in checks:
        ranks = {rank for finding in check.findings for rank in finding.ranks}
        draw = partial(
            draw_pair_matrix,
            hosts=[node.host for node in check.nodes],
            blamed={place for place, node in enumerate(check.nodes) if node.ranks & ranks},
        )
        heading = partial(Heading, source=check.source, conditions=_conditions(check))
        if check.mbit_s:
            note = "A pair's rate is that of the slowest link on its way, each measured alone."
            rates = partial(draw, matrix=check.mbit_s, formatter=_mbit, higher_is_better=True)
            yield Drawing(CHECK_SECTION, heading("rate between nodes", note=note), rates)
        if check.one_way_us:
            note = "Half the best round trip of an empty message."
            times = partial(
                draw, matrix=check.one_way_us, formatter=format_time, higher_is_better=False
            )
            yield Drawing(CHECK_SECTION, heading("latency between nodes", note=note), times)


def _mbit(rate: float) -> str:
    return f"{format_number(rate)} Mbit/s"


def _conditions(check: Check) -> str:
    cluster = check.cluster or some_of([node.host for node in check.nodes], 2)
    return " · ".join(filter(None, (cluster, check.library, check.started)))


def _collective_row(timed: CheckedCollective) -> dict[str, Entry]:
    gain = timed.native_us / timed.auto_us
    gains = not names_the_library(timed.variant) and gain > 1
    bound = timed.bound_us
    return {
        "Collective": Entry(f"{timed.name} {format_bytes(timed.bytes)}"),
        "MPI library": Entry(format_time(timed.native_us)),
        "Time over bound": Entry(format_ratio(timed.native_us / bound)) if bound else BLANK,
        "collbench": Entry(format_time(timed.auto_us), timed.variant),
        "Gain": Entry(format_ratio(gain), style="gain") if gains else Entry("none"),
    }
