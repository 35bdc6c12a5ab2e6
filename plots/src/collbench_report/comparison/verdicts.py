"""What a comparison can say of a case, and of the whole."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from statistics import median

from collbench_report.comparison.conditions import is_deterministic
from collbench_report.comparison.launches import Benchmark
from collbench_report.comparison.statistics import MIN_LAUNCHES
from collbench_report.files.results import Estimate
from collbench_report.text import counted


class Verdict(Enum):
    """In the order of a report."""

    WRONG = "wrong"
    FAILED = "failed"
    MISSING = "missing"
    SLOWER = "slower"
    FASTER = "faster"
    NOT_COMPARABLE = "not comparable"
    INCONCLUSIVE = "inconclusive"
    NEW = "new"
    SAME = "same"

    @property
    def alarms(self) -> bool:
        return self in (Verdict.WRONG, Verdict.FAILED, Verdict.MISSING, Verdict.SLOWER)


@dataclass(frozen=True)
class Thresholds:
    """What counts as a change. Effects are fractions: 0.05 is 5%."""

    min_effect: float = 0.05
    min_effect_simulated: float = 0.005
    alpha: float = 0.05  # the chance of any false alarm among all cases

    def limit(self, benchmark: Benchmark) -> float:
        is_exact = is_deterministic(benchmark.case.source)
        return 1 + (self.min_effect_simulated if is_exact else self.min_effect)

    def half_limit(self, benchmark: Benchmark) -> float:
        return math.sqrt(self.limit(benchmark))

    def verdict(
        self, benchmark: Benchmark, ratio: Estimate, alone: Estimate | None = None
    ) -> Verdict:
        """`alone` is the interval without allowance for other cases, which `same` does not need."""
        # To ask the whole interval to clear the limit would miss noisy changes of twice its size.
        limit, half = self.limit(benchmark), self.half_limit(benchmark)
        if ratio.value > limit and ratio.low > half:
            return Verdict.SLOWER
        if ratio.value < 1 / limit and ratio.high < 1 / half:
            return Verdict.FASTER
        _, low, high = alone or ratio
        return Verdict.SAME if 1 / limit <= low and high <= limit else Verdict.INCONCLUSIVE

    def drift_verdict(
        self, benchmark: Benchmark, drift: Estimate, by_code: Estimate | None
    ) -> Verdict:
        """`drift` is that of the times, and `by_code` the product of the nightly ratios.

        The ratios count only if the times agree, since a small bias between the builds adds up.
        The times alone must clear the limit with their whole interval, since they hold the machine.
        """
        limit, half = self.limit(benchmark), self.half_limit(benchmark)
        if by_code and by_code.value > limit and by_code.low > 1 and drift.value > half:
            return Verdict.SLOWER
        if by_code and by_code.value < 1 / limit and by_code.high < 1 and drift.value < 1 / half:
            return Verdict.FASTER
        if drift.low < limit < drift.high or drift.low < 1 / limit < drift.high:
            return Verdict.INCONCLUSIVE
        return self.verdict(benchmark, drift)


@dataclass(frozen=True)
class Finding:
    benchmark: Benchmark
    verdict: Verdict
    base_us: tuple[float, ...] = ()
    new_us: tuple[float, ...] = ()
    ratio: Estimate | None = None
    note: str = ""
    is_on_both_sides: bool = True
    lacks_launches: bool = False
    was_retested: bool = False

    def is_suspect(self, thresholds: Thresholds) -> bool:
        """Worth measuring again. One disturbed base launch can hide a change from the mean."""
        if self.ratio is None or is_deterministic(self.benchmark.case.source):
            return False
        if self.verdict is not Verdict.INCONCLUSIVE:
            return self.verdict is Verdict.SLOWER and not self.was_retested
        half = thresholds.half_limit(self.benchmark)
        return self.ratio.value > half or median(self.new_us) > half * median(self.base_us)


@dataclass(frozen=True)
class Comparison:
    findings: list[Finding]
    thresholds: Thresholds
    base_commit: str
    new_commit: str
    warnings: list[str]
    # The sweeps in which a build crashed or left no result.
    unfinished_by_base: Sequence[str] = ()
    unfinished_by_new: Sequence[str] = ()

    def conclusion(self) -> tuple[int, str]:
        """The exit status, and the reason for it."""
        status, reason = self._conclusion_from_cases()
        if self.unfinished_by_new:
            status = 1
        elif self.unfinished_by_base and status == 0:
            status = 2
        for side, sweeps in (("base", self.unfinished_by_base), ("new", self.unfinished_by_new)):
            if sweeps:
                reason = f"The {side} build did not finish {', '.join(sweeps)}. {reason}"
        return status, reason

    def _conclusion_from_cases(self) -> tuple[int, str]:
        verdicts = {finding.verdict for finding in self.findings}
        is_broken = bool(verdicts & {Verdict.WRONG, Verdict.FAILED})
        if not is_broken and not any(finding.is_on_both_sides for finding in self.findings):
            return 2, "Nothing is comparable: no case was run on both sides under like conditions."
        if alarms := sum(finding.verdict.alarms for finding in self.findings):
            return 1, f"Regression in {counted(alarms, 'case')}."
        if lacking := sum(finding.lacks_launches for finding in self.findings):
            return 2, (
                f"Too few launches to tell for {counted(lacking, 'case')}: give each side a "
                f"folder of {MIN_LAUNCHES} launches or more."
            )
        undecided = (found for found in self.findings if found.verdict is Verdict.INCONCLUSIVE)
        if suspects := sum(finding.is_suspect(self.thresholds) for finding in undecided):
            return 0, (
                f"No regression shown, but one is suspected in {counted(suspects, 'case')}: "
                "more launches would tell."
            )
        if not verdicts & {Verdict.SAME, Verdict.FASTER}:
            return 0, "No regression shown, but none ruled out: more launches would tell more."
        if verdicts & {Verdict.INCONCLUSIVE, Verdict.NOT_COMPARABLE}:
            return 0, "No regression shown."
        return 0, "No regression."
