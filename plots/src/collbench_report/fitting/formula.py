"""T(n, P) = start-up(P) + n × per-byte(P), with other terms either side of a protocol switch."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple


class Point(NamedTuple):
    bytes: int
    ranks: int
    time_us: float


@dataclass(frozen=True)
class Factor:
    """How a cost grows with the rank count."""

    name: str
    of: Callable[[int], float]


CONSTANT = Factor("1", lambda ranks: 1)
PEERS = Factor("(P-1)", lambda ranks: ranks - 1)
ROUNDS = Factor("ceil(log2 P)", lambda ranks: (ranks - 1).bit_length())
LEVELS = Factor("floor(log2 P)", lambda ranks: ranks.bit_length() - 1)
LOGARITHM = Factor("log2 P", math.log2)
OTHERS_SHARE = Factor("(P-1)/P", lambda ranks: (ranks - 1) / ranks)
# Halving and doubling algorithms first fold the ranks past a power of two into the others.
FOLDING = Factor("[P not 2^k]", lambda ranks: ranks.bit_count() > 1)

# Where the data cannot tell two apart, the earlier one is taken.
FACTORS = (CONSTANT, PEERS, ROUNDS, OTHERS_SHARE, LOGARITHM, LEVELS, FOLDING)


class Term(NamedTuple):
    coefficient: float
    factor: Factor


class Span(NamedTuple):
    """Both ends belong to it."""

    min: int
    max: int

    @staticmethod
    def of(values: Sequence[int]) -> "Span":
        return Span(min(values), max(values))

    def distance(self, value: int) -> int:
        return max(self.min - value, value - self.max, 0)


@dataclass(frozen=True)
class Piece:
    sizes: Span
    ranks: Span
    start_up_terms: tuple[Term, ...]  # µs
    per_byte_terms: tuple[Term, ...]  # µs per byte

    def start_up_us(self, ranks: int) -> float:
        return sum(term.coefficient * term.factor.of(ranks) for term in self.start_up_terms)

    def per_byte_us(self, ranks: int) -> float:
        return sum(term.coefficient * term.factor.of(ranks) for term in self.per_byte_terms)

    def rate_mb_per_s(self, ranks: int) -> float | None:
        """Hockney's r_inf: the rate that long messages approach."""
        per_byte_us = self.per_byte_us(ranks)
        return 1 / per_byte_us if per_byte_us > 0 else None

    def half_rate_bytes(self, ranks: int) -> float | None:
        """Hockney's n_1/2: the size that reaches half of r_inf."""
        start_up_us, rate = self.start_up_us(ranks), self.rate_mb_per_s(ranks)
        return start_up_us * rate if rate and start_up_us > 0 else None


@dataclass(frozen=True)
class Formula:
    pieces: list[Piece]  # they tile the range
    sizes: Span
    ranks: Span

    def piece_for(self, size: int, ranks: int) -> Piece:
        return min(self.pieces, key=lambda p: (p.ranks.distance(ranks), p.sizes.distance(size)))

    def time_us(self, size: int, ranks: int) -> float:
        piece = self.piece_for(size, ranks)
        return piece.start_up_us(ranks) + size * piece.per_byte_us(ranks)

    def covers(self, size: int, ranks: int) -> bool:
        return self.sizes.distance(size) == 0 and self.ranks.distance(ranks) == 0

    def error(self, point: Point) -> float:
        return abs(self.time_us(point.bytes, point.ranks) / point.time_us - 1)
