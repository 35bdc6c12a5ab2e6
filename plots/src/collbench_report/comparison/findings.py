"""From two sides' launches to a verdict on each case."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, replace

from collbench_report.case import CLUSTER_SETTINGS
from collbench_report.comparison.conditions import difference, is_deterministic
from collbench_report.comparison.launches import Benchmark, LaunchSet
from collbench_report.comparison.statistics import MIN_LAUNCHES, exact_ratio, ratio_of_launches
from collbench_report.comparison.verdicts import Comparison, Finding, Thresholds, Verdict

# A case that moves to another source changes these with it.
_SOURCE_FIELDS = ("source", "nodes", "cluster", "speeds", *CLUSTER_SETTINGS, "model")


@dataclass(frozen=True)
class Sides:
    base: LaunchSet
    new: LaunchSet


def compare(
    sides: Sides, thresholds: Thresholds, retest: Sides | None = None, ignored: Collection[str] = ()
) -> Comparison:
    benchmarks = list(dict.fromkeys((*sides.base.rows, *sides.new.rows)))
    findings = _test_all(sides, benchmarks, thresholds, ignored)
    warnings = sides.base.warnings + sides.new.warnings
    if retest:
        findings |= _retest_findings(findings, retest, thresholds, ignored)
        warnings += retest.base.warnings + retest.new.warnings
    if names := ", ".join(_differing_settings(sides)):
        warnings.append(f"The two sides ran with different {names}; see their metadata.")
    ordered = sorted(findings.values(), key=lambda finding: list(Verdict).index(finding.verdict))
    return Comparison(
        ordered, thresholds, sides.base.commit, sides.new.commit, list(dict.fromkeys(warnings))
    )


def _differing_settings(sides: Sides) -> list[str]:
    """Of the launches that timed the same cases."""
    names: dict[str, None] = {}
    launches = {
        (tuple(rows), tuple(sides.new.rows[benchmark]))
        for benchmark, rows in sides.base.rows.items()
        if benchmark in sides.new.rows
    }
    for of_base, of_new in sorted(launches):
        base, new = sides.base.settings(of_base), sides.new.settings(of_new)
        names |= dict.fromkeys(name for name in base if name in new and base[name] != new[name])
    return list(names)


def _retest_findings(
    first: dict[Benchmark, Finding], retest: Sides, thresholds: Thresholds, ignored: Collection[str]
) -> dict[Benchmark, Finding]:
    """Only the fresh launches count: the first ones were picked for looking bad."""
    suspects = [
        benchmark
        for benchmark, finding in first.items()
        if finding.is_suspect(thresholds) and benchmark in retest.base.rows
    ]
    retested = {}
    for benchmark, finding in _test_all(retest, suspects, thresholds, ignored).items():
        if finding.ratio and (ratio := first[benchmark].ratio):
            note = f"measured again after {ratio.value - 1:+.1%}"
            retested[benchmark] = replace(finding, note=note, was_retested=True)
    faults = (_wrong_or_failed(retest, benchmark) for benchmark in retest.new.rows)
    return retested | {fault.benchmark: fault for fault in faults if fault}


def _test_all(
    sides: Sides, benchmarks: list[Benchmark], thresholds: Thresholds, ignored: Collection[str]
) -> dict[Benchmark, Finding]:
    moved = _moved_cases(sides)
    findings = {
        benchmark: _wrong_or_failed(sides, benchmark)
        or _untestable(sides, benchmark, moved, ignored)
        for benchmark in benchmarks
        if any(row.status != "skipped" for row in sides.new.rows_of(benchmark))
        or sides.base.times_us(benchmark)
    }
    # Bonferroni: each noisy case is one more chance of a false alarm. The sources get equal
    # shares, so that the many cases of one do not blunt the test of another.
    sources = (benchmark.case.source for benchmark, found in findings.items() if not found)
    tests = Counter(source for source in sources if not is_deterministic(source))
    risks = {source: thresholds.alpha / len(tests) / count for source, count in tests.items()}
    return {
        benchmark: found
        or _test_times(sides, benchmark, thresholds, risks.get(benchmark.case.source, 0))
        for benchmark, found in findings.items()
    }


def _test_times(sides: Sides, benchmark: Benchmark, thresholds: Thresholds, risk: float) -> Finding:
    times = sides.base.times_us(benchmark), sides.new.times_us(benchmark)
    if is_deterministic(benchmark.case.source):
        ratio = alone = exact_ratio(*times)
    else:
        ratio, alone = ratio_of_launches(*times, risk), ratio_of_launches(*times, thresholds.alpha)
    verdict = thresholds.verdict(benchmark, ratio, alone)
    return Finding(benchmark, verdict, *times, alone if verdict is Verdict.SAME else ratio)


def _wrong_or_failed(sides: Sides, benchmark: Benchmark) -> Finding | None:
    for verdict in (Verdict.WRONG, Verdict.FAILED):
        for row in sides.new.rows_of(benchmark):
            if row.status == verdict.value:
                return Finding(benchmark, verdict, sides.base.times_us(benchmark), note=row.reason)
    return None


def _untestable(
    sides: Sides, benchmark: Benchmark, moved: dict[Benchmark, str], ignored: Collection[str]
) -> Finding | None:
    """Why the case's times cannot be tested, if they cannot."""
    base, new = sides.base, sides.new
    base_us, new_us = base.times_us(benchmark), new.times_us(benchmark)
    finding = Finding(benchmark, Verdict.INCONCLUSIVE, base_us, new_us)
    apart = replace(finding, is_on_both_sides=False)
    conditions = base.conditions(benchmark) + new.conditions(benchmark)
    if reason := moved.get(benchmark) or difference(conditions, ignored):
        return replace(apart, verdict=Verdict.NOT_COMPARABLE, note=reason)
    if benchmark not in new.rows:
        return replace(apart, verdict=Verdict.MISSING)
    if benchmark not in base.rows:
        return replace(apart, verdict=Verdict.NEW)
    if not new_us:
        note = f"now skipped: {new.rows_of(benchmark)[0].reason}"
        return replace(finding, verdict=Verdict.MISSING, note=note)
    if not base_us:
        return replace(
            finding, verdict=Verdict.NEW, note=f"was {base.rows_of(benchmark)[0].status}"
        )
    if is_deterministic(benchmark.case.source) or min(len(base_us), len(new_us)) >= MIN_LAUNCHES:
        return None
    if min(len(base.rows[benchmark]), len(new_us)) >= MIN_LAUNCHES:
        return replace(finding, note="too few of the base's launches were ok")
    return replace(finding, note="too few launches", lacks_launches=True)


def _moved_cases(sides: Sides) -> dict[Benchmark, str]:
    """Cases that only one side has, because the other ran them on other nodes."""
    moved = {}
    for here, there in ((sides.base, sides.new), (sides.new, sides.base)):
        others = [benchmark for benchmark in there.rows if benchmark not in here.rows]
        sources = {(s.variant, s.case.without(_SOURCE_FIELDS)): s.case.source for s in others}
        nodes = {(s.variant, s.case.without(["nodes"])): s.case.nodes for s in others}
        for benchmark in here.rows.keys() - there.rows.keys():
            case, variant = benchmark
            source = sources.get((variant, case.without(_SOURCE_FIELDS)), case.source)
            count = nodes.get((variant, case.without(["nodes"])), case.nodes)
            if count != case.nodes:
                moved[benchmark] = f"another placement: {case.nodes} and {count} nodes"
            elif source != case.source:
                moved[benchmark] = f"another source: {case.source} and {source}"
    return moved
