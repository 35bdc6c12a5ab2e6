"""How often drift alarms, in simulated histories of 27 cases on a machine that wanders."""

import math
import random
from datetime import datetime, timedelta, timezone
from statistics import geometric_mean

import pytest

from collbench_report.case import Case
from collbench_report.comparison.conditions import Conditions
from collbench_report.comparison.launches import Benchmark
from collbench_report.comparison.verdicts import Finding, Thresholds, Verdict
from collbench_report.files.results import Estimate
from collbench_report.history.nights import Night
from collbench_report.history.trends import trends_of

BENCHMARKS = [Benchmark(Case("bcast", 4, 1024, "lab"), f"v{index}") for index in range(27)]
WANDER, CORRELATION, LAUNCH_NOISE, LAUNCHES = 0.03, 0.7, 0.01, 4


def wander(noise, nights, spread):
    levels = [noise.gauss(0, spread)]
    while len(levels) < nights:
        fresh = noise.gauss(0, spread * math.sqrt(1 - CORRELATION**2))
        levels.append(CORRELATION * levels[-1] + fresh)
    return levels


def finding(noise, benchmark, base_level, new_level):
    base_us, new_us = (
        tuple(100 * math.exp(noise.gauss(level, LAUNCH_NOISE)) for _ in range(LAUNCHES))
        for level in (base_level, new_level)
    )
    ratio = geometric_mean(new_us) / geometric_mean(base_us)
    return Finding(benchmark, Verdict.SAME, base_us, new_us, Estimate(ratio, ratio, ratio))


def simulate(seed, count, cases_wander_together, growth=0.0, bias=0.0, spread=WANDER):
    """The first case's code slows by `growth` a night. `bias` favours every base."""
    noise = random.Random(seed)
    shared = wander(noise, count, spread)
    machines = [
        shared if cases_wander_together else wander(noise, count, spread) for _ in BENCHMARKS
    ]
    nights = []
    for night in range(count):
        findings = []
        for benchmark, machine in zip(BENCHMARKS, machines, strict=True):
            step = math.log1p(growth) if benchmark is BENCHMARKS[0] else 0
            level = machine[night] + night * step
            findings.append((finding(noise, benchmark, level - step - bias, level), Conditions()))
        started = datetime(2025, 1, 1, tzinfo=timezone.utc) + timedelta(days=night)
        nights.append(Night(str(night), started, f"c{night + 1}", f"c{night}", findings))
    return nights


def slower(nights):
    trends = trends_of(nights, nights[0], Thresholds())
    return [trend.benchmark for trend in trends if trend.verdict is Verdict.SLOWER]


@pytest.mark.parametrize("together", [True, False])
def test_a_wandering_machine_seldom_alarms(together):
    assert sum(bool(slower(simulate(seed, 20, together))) for seed in range(60)) <= 3


def is_found(nights):
    """As the nightly looks: once after each night."""
    return any(BENCHMARKS[0] in slower(nights[:count]) for count in range(len(nights), 4, -1))


def test_one_percent_a_night_is_found_within_15_nights():
    assert sum(is_found(simulate(seed, 15, True, growth=0.01)) for seed in range(30)) >= 27


def test_a_bias_between_the_builds_is_no_drift_while_the_times_hold():
    assert slower(simulate(0, 20, True, bias=0.01, spread=0)) == []


def test_ratios_against_a_fixed_base_do_not_add_up():
    nights = simulate(0, 15, True, bias=0.03)
    fixed = [Night(n.name, n.started, n.commit, "release", n.findings) for n in nights]
    assert {trend.ratio_by_code for trend in trends_of(fixed, fixed[0], Thresholds())} == {1}
    assert slower(fixed) == []
