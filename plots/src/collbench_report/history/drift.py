"""Intervals for a slow change over many nights. All values are logarithms of times or ratios."""

import math
from collections.abc import Sequence
from statistics import fmean, stdev

import numpy as np

from collbench_report.comparison.statistics import ratio_with_error
from collbench_report.files.results import Estimate

MIN_DIFFERENCES = 4
# At 1 the machine would be a random walk, which the formulas only approach.
_MAX_CORRELATION = 0.99


def drift_of_times(
    change: float, levels: Sequence[float], first: range, last: range, risk: float
) -> Estimate:
    """The interval of `change`, the mean of the nights `last` less that of the nights `first`.

    `levels` has each night's time without the code's steps. About a straight line, the machine
    is taken as an AR(1) process: nights k apart have the correlation r^k.
    """
    correlation = _correlation(levels)
    differences = np.diff(levels)
    variance = float(np.mean(differences**2)) / (2 * (1 - correlation))
    nights = np.array([*first, *last])
    weights = np.array([-1 / len(first)] * len(first) + [1 / len(last)] * len(last))
    covariances = variance * correlation ** np.abs(np.subtract.outer(nights, nights))
    error = math.sqrt(weights @ covariances @ weights)
    # Neighbouring differences share a night, which leaves two thirds of their freedom.
    return ratio_with_error(change, error, 2 * len(differences) / 3, risk)


def drift_of_ratios(log_ratios: Sequence[float], risk: float) -> Estimate | None:
    """Both builds of a night meet the same machine, so its wander is in none of these ratios."""
    count = len(log_ratios)
    if count < MIN_DIFFERENCES:
        return None
    error = stdev(log_ratios) * math.sqrt(count)
    return ratio_with_error(count * fmean(log_ratios), error, count - 1, risk)


def _correlation(levels: Sequence[float]) -> float:
    nights = np.arange(len(levels))
    residuals = levels - np.polyval(np.polyfit(nights, levels, 1), nights)
    squares = float(residuals @ residuals)
    sample = float(residuals[1:] @ residuals[:-1]) / squares if squares else 0.0
    # The line takes up part of the wander, so that n nights show about r - (2 + 5r) / n.
    unbiased = (sample * len(levels) + 2) / max(len(levels) - 5, 1)
    return min(max(unbiased, 0.0), _MAX_CORRELATION)
