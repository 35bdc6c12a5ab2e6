"""Finds protocol switches: the cheapest tiling by bands of rank counts, each cut by size."""

import itertools
import math
from bisect import bisect_right
from collections.abc import Mapping, Sequence

from collbench_report.fitting.formula import Formula, Piece, Point, Span
from collbench_report.fitting.regression import SizeRanges

_PIECE_PRICE = 6.0
# The search is quadratic in both, so a dense sweep may switch only at its roundest values.
_MAX_SIZE_CUTS = 24
_MAX_RANK_CUTS = 7


def fit_formula(points: Sequence[Point], noise: float) -> Formula:
    """`noise` is the relative error of a measurement."""
    counts = [point.ranks for point in points]
    sizes, ranks = Span.of([point.bytes for point in points]), Span.of(counts)
    edges = _edges(counts, _MAX_RANK_CUTS)
    costs, pieces = {}, {}
    for first, end in itertools.combinations(range(len(edges)), 2):
        band = Span(edges[first], edges[end] - 1)
        inside = [point for point in points if band.distance(point.ranks) == 0]
        costs[first, end], pieces[first, end] = _fit_band(inside, sizes, band, noise)
    _, bands = _cheapest_cover(costs, len(edges) - 1)
    return Formula([piece for band in bands for piece in pieces[band]], sizes, ranks)


def _fit_band(
    points: Sequence[Point], sizes: Span, band: Span, noise: float
) -> tuple[float, list[Piece]]:
    edges = _edges([point.bytes for point in points], _MAX_SIZE_CUTS)
    if len({point.bytes for point in points}) == 1 and sizes.min < sizes.max:
        return math.inf, []
    edges[0], edges[-1] = sizes.min, sizes.max + 1
    groups: list[list[Point]] = [[] for _ in edges[1:]]
    for point in points:
        groups[bisect_right(edges, point.bytes) - 1].append(point)
    ranges = SizeRanges(groups, noise)
    cost, chosen = _cheapest_cover(ranges.costs, len(groups))
    return cost, [
        Piece(Span(edges[first], edges[end] - 1), band, *ranges.terms(first, end))
        for first, end in chosen
    ]


def _edges(values: Sequence[int], max_cuts: int) -> list[int]:
    """Where a piece may start, and one past the last value."""
    distinct = sorted(set(values))
    cuts = [switch_between(low, high) for low, high in itertools.pairwise(distinct)]
    cuts.sort(key=lambda cut: (min(cut.bit_count(), (cut - 1).bit_count() + 1), -cut))
    return [distinct[0], *sorted(cuts[:max_cuts]), distinct[-1] + 1]


def switch_between(low: int, high: int) -> int:
    """Where to switch, above `low` and up to `high`: at or just past a power of two, as libraries
    and trees do, or else at the value with most trailing zero bits."""
    shift = (low ^ high).bit_length() - 1
    cut = high >> shift << shift
    return low + 1 if low.bit_count() == 1 and cut.bit_count() > 1 else cut


def _cheapest_cover(
    costs: Mapping[tuple[int, int], float], length: int
) -> tuple[float, list[tuple[int, int]]]:
    """Ranges (first, end) that cover 0 to `length`, by dynamic programming."""
    best: list[tuple[float, list[tuple[int, int]]]] = [(0, [])]
    for end in range(1, length + 1):
        totals = [best[first][0] + costs[first, end] + _PIECE_PRICE for first in range(end)]
        first = totals.index(min(totals))
        best.append((totals[first], [*best[first][1], (first, end)]))
    return best[length]
