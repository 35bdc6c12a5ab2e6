"""The tables of what deserves a second look: broken expectations, and the models' errors."""

from collections.abc import Hashable, Sequence

from collbench_report.analysis.expectations import Finding
from collbench_report.analysis.grouping import grouped
from collbench_report.analysis.predictions import Pair
from collbench_report.case import FIELDS, describe, describe_shared, sources_of
from collbench_report.figures.predictions import by_model, error_quantiles
from collbench_report.kind import Kind
from collbench_report.report.tables import NONE, Entry, Table
from collbench_report.text import counted, format_bytes, format_ratio, format_time, some_of

_CONDITIONS = set(FIELDS) - {"bytes", "type", "op"}


def finding_rows(findings: Sequence[Finding]) -> list[dict[str, Entry]]:
    """A row for all variants that trip at one place. Those that users meet come first."""
    ordered = sorted(findings, key=lambda finding: (_display_order(finding), -finding.excess))
    return [_finding_row(same) for same in grouped(ordered, _place)]


def _place(finding: Finding) -> Hashable:
    """A cliff is at one size. The other kinds tend to hold over many, and show their worst."""
    return finding.what, finding.cell.case.without(() if finding.what == "cliff" else ("bytes",))


def _display_order(finding: Finding) -> int:
    if finding.slow is finding.cell.native:
        return 0
    return 1 if finding.slow is finding.cell.winner or finding.slow.kind is Kind.AUTOMATIC else 2


def _finding_row(same: Sequence[Finding]) -> dict[str, Entry]:
    first, case = same[0], same[0].cell.case
    others = list(dict.fromkeys(f.slow.variant for f in same))[1:]
    where = f"{sources_of([case])} · {describe(case, _CONDITIONS)}"
    sizes = {f.cell.case.bytes for f in same if f.slow.variant == first.slow.variant}
    extent = f"at {counted(len(sizes), 'size')}; this is the worst" if len(sizes) > 1 else ""
    return {
        "What": Entry(first.what, extent, "prose"),
        "Case": Entry(f"{case.collective} {format_bytes(case.bytes)}", where),
        "Variant": Entry(
            first.slow.variant,
            f"also {some_of(others, 2)}" if others else "",
            first.slow.kind.value,
        ),
        "Takes": Entry(format_time(first.slow.time_us.value)),
        "Expected at most": Entry(format_time(first.expected_us), first.against),
        "Over by": Entry(format_ratio(first.excess), style="gain"),
    }


def by_platform(pairs: Sequence[Pair]) -> list[list[Pair]]:
    return grouped(pairs, lambda pair: (pair.measured.case.source, pair.measured.case.cluster))


def model_tables(pairs: Sequence[Pair]) -> list[Table]:
    tables = []
    for group in by_platform(pairs):
        cases = list(dict.fromkeys(pair.measured.case for pair in group))
        rows = [_model_row(of_model) for of_model in by_model(group)]
        tables.append(Table(sources_of(cases), describe_shared(cases), rows, []))
    return tables


def _model_row(pairs: Sequence[Pair]) -> dict[str, Entry]:
    covered = [pair for pair in pairs if not pair.lost_packets]
    quantiles = error_quantiles(pairs)
    median, tail = (f"{error:.1%}" for error in quantiles) if quantiles else (NONE, NONE)
    worst = Entry(NONE)
    if pair := max(covered, key=lambda pair: abs(pair.error), default=None):
        case = pair.measured.case
        where = f"{case.collective} {pair.measured.variant}, {format_bytes(case.bytes)}"
        worst = Entry(f"{pair.error:+.0%}", where)
    lossy = len(pairs) - len(covered)
    left_out = f"and {lossy:,} with packet loss, which no model covers" if lossy else ""
    return {
        "Model": Entry(pairs[0].model),
        "Rows": Entry(f"{len(covered):,}", left_out),
        "Median error": Entry(median),
        "90th percentile": Entry(tail),
        "Worst": worst,
    }
