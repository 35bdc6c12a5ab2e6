"""The ratio of two builds' times, from one figure per launch."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean, variance

from scipy.special import stdtrit  # type: ignore[import-untyped]

from collbench_report.files.results import Estimate

MIN_LAUNCHES = 3
# With fewer, dropping both ends would cost more certainty than an outlier does.
_MIN_LAUNCHES_TO_TRIM = 6
# Result files give times in whole nanoseconds, so 0 stands for less than this.
_RESOLUTION_US = 0.001


@dataclass(frozen=True)
class _TrimmedMean:
    mean: float
    squared_error: float
    degrees_of_freedom: int


def log_time(time_us: float) -> float:
    return math.log(max(time_us, _RESOLUTION_US))


def typical_time(times_us: Sequence[float]) -> float:
    """The geometric mean without the fastest and the slowest fifth."""
    logs, cut = _sorted_logs(times_us)
    return math.exp(fmean(logs[cut : len(logs) - cut]))


def ratio_of_launches(base_us: Sequence[float], new_us: Sequence[float], risk: float) -> Estimate:
    """New over base, by Yuen's test: Welch's on trimmed means, here of logarithms.

    Each end of the interval is wrong with probability `risk`.
    """
    levels = base, new = _trimmed_mean(base_us), _trimmed_mean(new_us)
    squared_error = base.squared_error + new.squared_error
    spread = sum(level.squared_error**2 / level.degrees_of_freedom for level in levels)
    degrees_of_freedom = squared_error**2 / spread if spread else 1.0
    return ratio_with_error(
        new.mean - base.mean, math.sqrt(squared_error), degrees_of_freedom, risk
    )


def ratio_with_error(
    log_ratio: float, error: float, degrees_of_freedom: float, risk: float
) -> Estimate:
    # A few wild launches give margins past any meaning, or past what exp() can hold.
    margin = min(-float(stdtrit(degrees_of_freedom, risk)) * error, 20.0)
    return Estimate(*(math.exp(log_ratio + shift) for shift in (0, -margin, margin)))


def exact_ratio(base_us: Sequence[float], new_us: Sequence[float]) -> Estimate:
    """For launches that should all agree. If they do not, the interval holds every pair."""
    base, new = ([log_time(time) for time in side] for side in (base_us, new_us))
    logs = (fmean(new) - fmean(base), min(new) - max(base), max(new) - min(base))
    return Estimate(*map(math.exp, logs))


def _sorted_logs(times_us: Sequence[float]) -> tuple[list[float], int]:
    """Also how many to trim from each end."""
    cut = len(times_us) // 5 if len(times_us) >= _MIN_LAUNCHES_TO_TRIM else 0
    return sorted(map(log_time, times_us)), cut


def _trimmed_mean(times_us: Sequence[float]) -> _TrimmedMean:
    logs, cut = _sorted_logs(times_us)
    kept = logs[cut : len(logs) - cut]
    winsorised = kept[:1] * cut + kept + kept[-1:] * cut
    squared_error = variance(winsorised) * (len(logs) - 1) / (len(kept) * (len(kept) - 1))
    return _TrimmedMean(fmean(kept), squared_error, len(kept) - 1)
