"""The best few terms for every range of sizes, by least squares on the relative error.

All ranges and all choices of terms are solved at once, from sums of the normal equations.
A cost is -2 log likelihood plus a price per term, so the costs of pieces add up.
"""

import itertools
import math
from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from collbench_report.fitting.formula import (
    CONSTANT,
    FACTORS,
    FOLDING,
    OTHERS_SHARE,
    PEERS,
    ROUNDS,
    Factor,
    Point,
    Term,
)

Floats = NDArray[np.float64]

# What a term must gain: a little more than chance gives the best of a dozen candidates.
_TERM_PRICE = 6.0
_RARER_FACTOR_PRICE = 0.3
# Hockney's two terms are expected, and need less evidence.
_CONSTANT_PRICE = 2.5
# A link that passes its first bytes at once gives a negative start-up, but so does overfitting.
_NEGATIVE_PRICE = 2.0
_RIDGE = 1e-11

# Columns: each factor alone, each factor times n, and zeros to pad a choice to four terms.
_PER_BYTE = len(FACTORS)
_PADDING = 2 * len(FACTORS)
_FACTOR_PRICES = [_TERM_PRICE + _RARER_FACTOR_PRICE * place for place in range(1, len(FACTORS))]
_PRICES = np.array([_CONSTANT_PRICE, *_FACTOR_PRICES] * 2 + [0])
_SUMS: list[tuple[Factor, ...]] = [
    (),
    *((factor,) for factor in FACTORS),
    *((CONSTANT, factor) for factor in FACTORS[1:]),
    (PEERS, ROUNDS),
    (OTHERS_SHARE, FOLDING),
]


class SizeRanges:
    """For `groups` of points in order of size: the best fit to each groups[first:end]."""

    def __init__(self, groups: Sequence[Sequence[Point]], noise: float) -> None:
        ranks = {point.ranks for group in groups for point in group}
        sizes = [{point.bytes for point in group} for group in groups]
        several_sizes = sum(map(len, sizes)) > 1
        self._choices = _choices(len(ranks) > 1, several_sizes)
        ranges = list(itertools.combinations(range(len(groups) + 1), 2))
        self._index = {size_range: index for index, size_range in enumerate(ranges)}

        designs = [_design(group) for group in groups]
        grams = _range_sums(np.array([design.T @ design for design in designs]))
        moments = _range_sums(np.array([design.sum(axis=0) for design in designs]))
        points = _range_sums(np.array([float(len(group)) for group in groups]))
        self._coefficients, explained = _solve(grams, moments, self._choices)

        costs = self._costs(points[:, None], explained, noise)
        costs[~self._plausible(min(ranks))] = np.inf
        for first, of_group in enumerate(sizes):
            if several_sizes and len(of_group) == 1:
                # One size cannot tell start-up from cost per byte, so its neighbours decide.
                barred = self._choices < _PER_BYTE
                if not _bound_by_rate(groups[max(first - 2, 0) : first + 4]):
                    barred = ~barred & (self._choices != _PADDING)
                costs[self._index[first, first + 1], barred.any(axis=1)] = np.inf
        self._best = costs.argmin(axis=1)
        self.costs: dict[tuple[int, int], float] = dict(zip(ranges, costs.min(axis=1), strict=True))

    def terms(self, first: int, end: int) -> tuple[tuple[Term, ...], tuple[Term, ...]]:
        """The start-up terms and the per-byte terms."""
        size_range = self._index[first, end]
        best = self._best[size_range]
        sums: tuple[list[Term], list[Term]] = ([], [])
        for column, value in zip(
            self._choices[best], self._coefficients[size_range, best], strict=True
        ):
            if column != _PADDING:
                sums[column // _PER_BYTE].append(Term(float(value), FACTORS[column % _PER_BYTE]))
        return tuple(sums[0]), tuple(sums[1])

    def _costs(self, points: Floats, explained: Floats, noise: float) -> Floats:
        terms = (self._choices != _PADDING).sum(axis=1)
        spare = points - terms
        variance = np.maximum(points - explained, 0) / np.maximum(spare, 1)
        # Nothing is gained by following the points more closely than they were measured.
        costs: Floats = np.where(spare > 0, points * np.log(variance + noise**2), np.inf)
        costs += _PRICES[self._choices].sum(axis=1)
        # As in the corrected Akaike criterion: many terms can pass through few points by luck.
        costs += 2 * terms * (terms - 1) / np.maximum(spare, 1)
        costs += _NEGATIVE_PRICE * (self._coefficients < 0).sum(axis=2)
        return costs

    def _plausible(self, min_ranks: int) -> NDArray[np.bool_]:
        """No term falls with the rank count, and the time does not fall with the size."""
        of_ranks = self._choices % _PER_BYTE
        falling = (self._coefficients < 0) & (of_ranks != FACTORS.index(CONSTANT))
        factors = np.array([factor.of(min_ranks) for factor in FACTORS], dtype=float)
        per_byte = np.where(self._choices >= _PER_BYTE, self._coefficients * factors[of_ranks], 0)
        return np.asarray((per_byte.sum(axis=2) >= 0) & ~falling.any(axis=2))


@cache
def _choices(several_ranks: bool, several_sizes: bool) -> NDArray[np.int64]:
    sums = _SUMS if several_ranks else _SUMS[:2]
    choices = []
    for start_up, per_byte in itertools.product(sums, sums if several_sizes else [()]):
        columns = [FACTORS.index(factor) for factor in start_up]
        columns += [_PER_BYTE + FACTORS.index(factor) for factor in per_byte]
        if columns:
            choices.append(columns + [_PADDING] * (4 - len(columns)))
    return np.array(choices)


def _bound_by_rate(groups: Sequence[Sequence[Point]]) -> bool:
    """Whether the time, all in all, grows faster than the square root of the size."""
    points = sorted((p for group in groups for p in group), key=lambda p: (p.ranks, p.bytes))
    steepness = (
        2 * math.log(after.time_us / before.time_us) - math.log(after.bytes / max(before.bytes, 1))
        for before, after in itertools.pairwise(points)
        if before.ranks == after.ranks
    )
    return sum(steepness) > 0


def _design(points: Sequence[Point]) -> Floats:
    """Each row is divided by its time, so the target is 1 and residuals are relative."""
    design = np.zeros((len(points), _PADDING + 1))
    for row, point in zip(design, points, strict=True):
        row[:_PER_BYTE] = [factor.of(point.ranks) / point.time_us for factor in FACTORS]
        row[_PER_BYTE:_PADDING] = row[:_PER_BYTE] * point.bytes
    return design


def _range_sums(of_groups: Floats) -> Floats:
    # Differences of one running sum would cancel: the weights span a dozen decades.
    return np.concatenate([of_groups[first:].cumsum(axis=0) for first in range(len(of_groups))])


def _solve(grams: Floats, moments: Floats, choices: NDArray[np.int64]) -> tuple[Floats, Floats]:
    """Coefficients by range, choice and term, and the sum of squares that they explain."""
    norms = np.sqrt(np.einsum("rii->ri", grams))
    norms[norms == 0] = 1
    scaled = grams / norms[:, :, None] / norms[:, None, :]
    matrices = scaled[:, choices[:, :, None], choices[:, None, :]] + _RIDGE * np.eye(4)
    targets = (moments / norms)[:, choices]
    solutions = np.linalg.solve(matrices, targets[..., None])[..., 0]
    return solutions / norms[:, choices], (solutions * targets).sum(axis=2)
