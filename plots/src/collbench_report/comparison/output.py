"""A comparison for a terminal, as Markdown and as JUnit XML."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from xml.etree import ElementTree

from collbench_report.analysis.grouping import grouped
from collbench_report.case import describe, describe_shared, varying_fields
from collbench_report.comparison.statistics import typical_time
from collbench_report.comparison.verdicts import Comparison, Finding, Verdict
from collbench_report.files.results import Estimate
from collbench_report.text import format_time, printable

_COLUMNS = ("verdict", "case", "base", "new", "change", "launches", "note")
_UNDECIDED = (Verdict.NOT_COMPARABLE, Verdict.INCONCLUSIVE, Verdict.NEW)

Table = list[Sequence[str]]


def format_change(ratio: Estimate | None) -> str:
    if ratio is None:
        return ""
    value, low, high = (f"{r - 1:+.1%}" if r < 100 else "over 100×" for r in ratio)
    return value if ratio.low == ratio.high else f"{value} ({low} to {high})"


def tally(verdicts: Iterable[Verdict]) -> str:
    counts = Counter(verdicts)
    return ", ".join(f"{counts[v]} {v.value}" for v in Verdict if counts[v]) or "no cases"


def aligned(table: Table) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in table]


def as_text(comparison: Comparison, show_all: bool) -> str:
    lines = []
    for title, table in _tables(comparison, show_all):
        lines += [title, *aligned(table), ""]
    lines += [f"warning: {printable(warning)}" for warning in comparison.warnings]
    return "\n".join([*lines, _method(comparison), _headline(comparison)])


def as_markdown(comparison: Comparison, show_all: bool) -> str:
    lines = [f"## {_escaped(_headline(comparison))}", "", _escaped(_method(comparison)), ""]
    for warning in comparison.warnings:
        lines += [f"> {_escaped(warning)}", ""]
    for title, (header, *body) in _tables(comparison, show_all):
        rows = (header, ["---"] * len(header), *(map(_escaped, row) for row in body))
        lines += [f"### {_escaped(title)}", "", *(f"| {' | '.join(row)} |" for row in rows), ""]
    return "\n".join(lines)


def as_junit(comparison: Comparison) -> str:
    root = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(root, "testsuite", name="collbench compare")
    for finding in comparison.findings:
        case = finding.benchmark.case
        group = f"{case.source}.{case.collective}"
        test = ElementTree.SubElement(
            suite, "testcase", classname=group, name=finding.benchmark.full_name
        )
        words = " ".join((finding.verdict.value, format_change(finding.ratio), finding.note))
        message = " ".join(words.split())
        if finding.verdict.alarms:
            ElementTree.SubElement(test, "failure", type=finding.verdict.value, message=message)
        elif finding.verdict in _UNDECIDED:
            ElementTree.SubElement(test, "skipped", message=message)
        else:
            ElementTree.SubElement(test, "system-out").text = message
    for side, sweeps, tag in (
        ("base", comparison.unfinished_by_base, "error"),
        ("new", comparison.unfinished_by_new, "failure"),
    ):
        for sweep in map(printable, sweeps):
            test = ElementTree.SubElement(suite, "testcase", classname=f"{side} build", name=sweep)
            ElementTree.SubElement(test, tag, message=f"The {side} build did not finish {sweep}.")
    status, reason = comparison.conclusion()
    if status == 2 and not comparison.unfinished_by_base:
        # Or a comparison that could tell nothing would show green.
        test = ElementTree.SubElement(suite, "testcase", classname="compare", name="evidence")
        ElementTree.SubElement(test, "error", message=reason)
    suite.set("tests", str(len(suite)))
    for total, tag in (("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
        suite.set(total, str(len(suite.findall(f"testcase/{tag}"))))
    ElementTree.indent(root)
    return ElementTree.tostring(root, encoding="unicode") + "\n"


def _headline(comparison: Comparison) -> str:
    verdicts = (finding.verdict for finding in comparison.findings)
    return f"{comparison.conclusion()[1]} Cases: {tally(verdicts)}."


def _method(comparison: Comparison) -> str:
    thresholds = comparison.thresholds
    return (
        f"{comparison.new_commit} against {comparison.base_commit}. A change counts from "
        f"{100 * thresholds.min_effect:g}% "
        f"({100 * thresholds.min_effect_simulated:g}% if simulated); "
        f"false alarms are held to {100 * thresholds.alpha:g}% of comparisons."
    )


def _tables(comparison: Comparison, show_all: bool) -> list[tuple[str, Table]]:
    """One for each source."""
    shown = [f for f in comparison.findings if show_all or f.verdict is not Verdict.SAME]
    tables: list[tuple[str, Table]] = []
    for findings in grouped(shown, lambda finding: finding.benchmark.case.source):
        cases = [finding.benchmark.case for finding in findings]
        varying = varying_fields(cases)
        title = f"{cases[0].source}: {describe_shared(cases)}"
        tables.append((title, [_COLUMNS, *(_row(finding, varying) for finding in findings)]))
    return tables


def _row(finding: Finding, varying: set[str]) -> Sequence[str]:
    sides = (finding.base_us, finding.new_us)
    return (
        finding.verdict.value,
        " · ".join(
            filter(None, (finding.benchmark.name, describe(finding.benchmark.case, varying)))
        ),
        *(format_time(typical_time(times)) if times else "" for times in sides),
        format_change(finding.ratio),
        f"{len(finding.base_us)}, {len(finding.new_us)}",
        finding.note,
    )


def _escaped(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~$#@]", r"\\\g<0>", printable(text))
