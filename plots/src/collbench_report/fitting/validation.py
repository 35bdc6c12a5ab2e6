"""A formula's error on sizes and rank counts that it has not seen."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

from collbench_report.fitting.formula import Formula, Point
from collbench_report.fitting.series import Series
from collbench_report.fitting.switches import fit_formula
from collbench_report.text import counted

MIN_VALUES = 4
_SIZE_FOLDS = 4
_RANK_FOLDS = 3


class TooFewPoints(Exception):
    pass


@dataclass(frozen=True)
class Errors:
    relative: list[float]
    unseen: str  # "sizes", "rank counts" or both


@dataclass(frozen=True)
class Fit:
    series: Series
    formula: Formula
    held_out: Errors
    checked: Errors | None
    extrapolated: Errors | None


def fit_series(series: Series, check: Series | None = None) -> Fit:
    points, noise = series.points(), series.noise()
    held_out = _cross_validate(points, noise)
    formula = fit_formula(points, noise)
    unseen = _unseen(check.points(), points) if check else []

    def errors(covered: bool) -> Errors | None:
        chosen = [p for p in unseen if formula.covers(p.bytes, p.ranks) == covered]
        return (
            Errors([formula.error(p) for p in chosen], _unseen_axes(chosen, points))
            if chosen
            else None
        )

    return Fit(series, formula, held_out, errors(covered=True), errors(covered=False))


def _cross_validate(points: Sequence[Point], noise: float) -> Errors:
    """Hides whole sizes and whole rank counts, fits afresh, and predicts where the two cross."""
    sizes, ranks = {point.bytes for point in points}, {point.ranks for point in points}
    errors: list[float] = []
    size_folds, rank_folds = _folds(sizes, _SIZE_FOLDS), _folds(ranks, _RANK_FOLDS)
    if size_folds or rank_folds:
        for no_sizes, no_ranks in itertools.product(size_folds or [set()], rank_folds or [set()]):
            kept = [p for p in points if p.bytes not in no_sizes and p.ranks not in no_ranks]
            hidden = [
                p
                for p in points
                if p.bytes in (no_sizes or sizes) and p.ranks in (no_ranks or ranks)
            ]
            if hidden and len(kept) >= MIN_VALUES - 1:
                errors += map(fit_formula(kept, noise).error, hidden)
    if not errors:
        raise TooFewPoints(
            f"too few points: {counted(len(points), 'point')} at {counted(len(sizes), 'size')} and "
            f"{counted(len(ranks), 'rank count')}; a fit needs {MIN_VALUES} sizes or "
            f"{MIN_VALUES} rank counts, and the same sizes at each count"
        )
    return Errors(errors, _name(bool(size_folds), bool(rank_folds)))


def _folds(values: set[int], max_folds: int) -> list[set[int]]:
    """The ends are never hidden: without them the fit would extrapolate."""
    inner = sorted(values)[1:-1] if len(values) >= MIN_VALUES else []
    return [set(inner[first::max_folds]) for first in range(min(max_folds, len(inner)))]


def _unseen(candidates: Sequence[Point], fitted: Sequence[Point]) -> list[Point]:
    seen = {(point.bytes, point.ranks) for point in fitted}
    return [point for point in candidates if (point.bytes, point.ranks) not in seen]


def _unseen_axes(points: Sequence[Point], fitted: Sequence[Point]) -> str:
    sizes = {point.bytes for point in fitted}.isdisjoint(point.bytes for point in points)
    ranks = {point.ranks for point in fitted}.isdisjoint(point.ranks for point in points)
    return _name(sizes, ranks)


def _name(sizes: bool, ranks: bool) -> str:
    return " and ".join(["sizes"] * sizes + ["rank counts"] * ranks) or "cases"
