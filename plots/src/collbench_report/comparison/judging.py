"""From two sides' launches to a verdict on each case."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, replace

from collbench_report.comparison.conditions import difference, is_deterministic
from collbench_report.comparison.evidence import Evidence, Subject
from collbench_report.comparison.statistics import FEWEST_LAUNCHES, exact_ratio, ratio_of_launches
from collbench_report.comparison.verdicts import Comparison, Finding, Standard, Verdict

# A case that moves to another source changes these with it.
_SOURCE_FIELDS = ("source", "nodes", "cluster", "speeds", "slow_factor", "model")


@dataclass(frozen=True)
class Sides:
    base: Evidence
    new: Evidence


def compare(
    sides: Sides, standard: Standard, retest: Sides | None = None, ignored: Collection[str] = ()
) -> Comparison:
    subjects = list(dict.fromkeys((*sides.base.rows, *sides.new.rows)))
    findings = _judge_together(sides, subjects, standard, ignored)
    warnings = sides.base.warnings + sides.new.warnings
    if retest:
        findings |= _second_opinions(findings, retest, standard, ignored)
        warnings += retest.base.warnings + retest.new.warnings
    if names := ", ".join(_unlike_settings(sides)):
        warnings.append(f"The two sides ran with different {names}; see their metadata.")
    ordered = sorted(findings.values(), key=lambda finding: list(Verdict).index(finding.verdict))
    return Comparison(
        ordered, standard, sides.base.commit, sides.new.commit, list(dict.fromkeys(warnings))
    )


def _unlike_settings(sides: Sides) -> list[str]:
    """Of the launches that timed the same cases."""
    names: dict[str, None] = {}
    launches = {
        (tuple(rows), tuple(sides.new.rows[subject]))
        for subject, rows in sides.base.rows.items()
        if subject in sides.new.rows
    }
    for of_base, of_new in sorted(launches):
        base, new = sides.base.settings(of_base), sides.new.settings(of_new)
        names |= dict.fromkeys(name for name in base if name in new and base[name] != new[name])
    return list(names)


def _second_opinions(
    first: dict[Subject, Finding], retest: Sides, standard: Standard, ignored: Collection[str]
) -> dict[Subject, Finding]:
    """Only the fresh launches count: the first ones were picked for looking bad."""
    suspects = [
        subject
        for subject, finding in first.items()
        if finding.is_suspect(standard) and subject in retest.base.rows
    ]
    opinions = {}
    for subject, finding in _judge_together(retest, suspects, standard, ignored).items():
        if finding.ratio and (ratio := first[subject].ratio):
            note = f"measured again after {ratio.value - 1:+.1%}"
            opinions[subject] = replace(finding, note=note, was_retested=True)
    faults = (_fault(retest, subject) for subject in retest.new.rows)
    return opinions | {fault.subject: fault for fault in faults if fault}


def _judge_together(
    sides: Sides, subjects: list[Subject], standard: Standard, ignored: Collection[str]
) -> dict[Subject, Finding]:
    moved = _moved_cases(sides)
    findings = {
        subject: _fault(sides, subject) or _obstacle(sides, subject, moved, ignored)
        for subject in subjects
        if any(row.status != "skipped" for row in sides.new.rows_of(subject))
        or sides.base.times_us(subject)
    }
    # Bonferroni: each noisy case is one more chance of a false alarm. The sources get equal
    # shares, so that the many cases of one do not blunt the test of another.
    sources = (subject.case.source for subject, found in findings.items() if not found)
    tests = Counter(source for source in sources if not is_deterministic(source))
    risks = {source: standard.alpha / len(tests) / count for source, count in tests.items()}
    return {
        subject: found or _timed(sides, subject, standard, risks.get(subject.case.source, 0))
        for subject, found in findings.items()
    }


def _timed(sides: Sides, subject: Subject, standard: Standard, risk: float) -> Finding:
    times = sides.base.times_us(subject), sides.new.times_us(subject)
    if is_deterministic(subject.case.source):
        ratio = alone = exact_ratio(*times)
    else:
        ratio, alone = ratio_of_launches(*times, risk), ratio_of_launches(*times, standard.alpha)
    verdict = standard.verdict(subject, ratio, alone)
    return Finding(subject, verdict, *times, alone if verdict is Verdict.SAME else ratio)


def _fault(sides: Sides, subject: Subject) -> Finding | None:
    for verdict in (Verdict.WRONG, Verdict.FAILED):
        for row in sides.new.rows_of(subject):
            if row.status == verdict.value:
                return Finding(subject, verdict, sides.base.times_us(subject), note=row.reason)
    return None


def _obstacle(
    sides: Sides, subject: Subject, moved: dict[Subject, str], ignored: Collection[str]
) -> Finding | None:
    """Why the case's times cannot be tested, if they cannot."""
    base, new = sides.base, sides.new
    base_us, new_us = base.times_us(subject), new.times_us(subject)
    finding = Finding(subject, Verdict.INCONCLUSIVE, base_us, new_us)
    apart = replace(finding, is_on_both_sides=False)
    conditions = base.conditions(subject) + new.conditions(subject)
    if reason := moved.get(subject) or difference(conditions, ignored):
        return replace(apart, verdict=Verdict.NOT_COMPARABLE, note=reason)
    if subject not in new.rows:
        return replace(apart, verdict=Verdict.MISSING)
    if subject not in base.rows:
        return replace(apart, verdict=Verdict.NEW)
    if not new_us:
        note = f"now skipped: {new.rows_of(subject)[0].reason}"
        return replace(finding, verdict=Verdict.MISSING, note=note)
    if not base_us:
        return replace(finding, verdict=Verdict.NEW, note=f"was {base.rows_of(subject)[0].status}")
    if is_deterministic(subject.case.source) or min(len(base_us), len(new_us)) >= FEWEST_LAUNCHES:
        return None
    if min(len(base.rows[subject]), len(new_us)) >= FEWEST_LAUNCHES:
        return replace(finding, note="too few of the base's launches were ok")
    return replace(finding, note="too few launches", lacks_launches=True)


def _moved_cases(sides: Sides) -> dict[Subject, str]:
    """Cases that only one side has, because the other ran them on other nodes."""
    moved = {}
    for here, there in ((sides.base, sides.new), (sides.new, sides.base)):
        others = [subject for subject in there.rows if subject not in here.rows]
        sources = {(s.variant, s.case.without(_SOURCE_FIELDS)): s.case.source for s in others}
        nodes = {(s.variant, s.case.without(["nodes"])): s.case.nodes for s in others}
        for subject in here.rows.keys() - there.rows.keys():
            case, variant = subject
            source = sources.get((variant, case.without(_SOURCE_FIELDS)), case.source)
            count = nodes.get((variant, case.without(["nodes"])), case.nodes)
            if count != case.nodes:
                moved[subject] = f"another placement: {case.nodes} and {count} nodes"
            elif source != case.source:
                moved[subject] = f"another source: {case.source} and {source}"
    return moved
