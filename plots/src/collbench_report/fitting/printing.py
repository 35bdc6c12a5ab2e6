"""Fits for a terminal and as JSON."""

from collections.abc import Callable, Iterator, Sequence
from statistics import fmean, median

from collbench_report.analysis.grouping import grouped
from collbench_report.fitting.formula import CONSTANT, Piece, Span, Term
from collbench_report.fitting.validation import Errors, Fit
from collbench_report.text import counted, format_bytes, format_number, format_time

LEGEND = "T in µs, n in bytes, P ranks. r_inf and n_1/2 refer to n, the block per rank."
_POOR_MEAN_ERROR = 0.1


def expression(piece: Piece) -> str:
    per_byte = _sum(piece.per_byte_terms)
    if per_byte:
        per_byte = f"({per_byte}) n" if len(piece.per_byte_terms) > 1 else f"{per_byte} n"
    return " + ".join(filter(None, (_sum(piece.start_up_terms), per_byte)))


def _sum(terms: Sequence[Term]) -> str:
    def words(term: Term) -> str:
        number = f"{float(f'{term.coefficient:.4g}'):.10g}"
        return number if term.factor is CONSTANT else f"{number} {term.factor.name}"

    return " + ".join(map(words, terms)).replace("+ -", "- ")


def warnings_of(fit: Fit) -> Iterator[str]:
    if lossy := fit.series.lossy_points():
        yield f"packet loss at {counted(lossy, 'point')}; no formula covers TCP's stalls"
    if beyond := fit.series.extrapolated_points():
        yield f"`predict` extrapolated {counted(beyond, 'point')} beyond its platform"
    if fmean((fit.checked or fit.held_out).relative) > _POOR_MEAN_ERROR:
        yield "a poor fit: the times are noisy, or switch more often than these points can show"


def describe_fit(fit: Fit, wanted: Sequence[tuple[int, int]]) -> Iterator[str]:
    series, formula = fit.series, fit.formula
    yield f"{series.title} ({' · '.join(filter(None, (series.source, series.conditions)))})"
    yield f"  range: {_sizes(formula.sizes, formula.sizes)}, P = {_span(formula.ranks, str)}"
    for piece in formula.pieces:
        where = f"P = {_span(piece.ranks, str)}, {_sizes(piece.sizes, formula.sizes)}"
        yield f"  {where}:  T = {expression(piece)}"
        yield f"      {_hockney(piece)}"
    for label, errors in _kinds_of_error(fit):
        yield (
            f"  {label} error: mean {fmean(errors.relative):.1%}, "
            f"median {median(errors.relative):.1%}, worst {max(errors.relative):.1%}"
            f" ({counted(len(errors.relative), 'point')} at unseen {errors.unseen})"
        )
    for size, ranks in wanted:
        yield f"  at {format_bytes(size)} on {counted(ranks, 'rank')}: {_answer(fit, size, ranks)}"
    yield from (f"  warning: {warning}" for warning in warnings_of(fit))


def _answer(fit: Fit, size: int, ranks: int) -> str:
    """One size or rank count shows no growth, so the formula would repeat the time there."""
    formula = fit.formula
    if fit.series.timings[0].case.collective == "barrier":
        size = formula.sizes.min
    if formula.sizes.min == formula.sizes.max != size:
        return f"no answer from n = {format_bytes(formula.sizes.min)} alone; measure more sizes"
    band = formula.piece_for(size, ranks).ranks
    counts = {point.ranks for point in fit.series.points() if band.distance(point.ranks) == 0}
    if len(counts) == 1 and formula.ranks.distance(ranks) > 0:
        return f"no answer from P = {min(counts)} alone; measure more rank counts"
    time_us = formula.time_us(size, ranks)
    answer = format_time(time_us) if time_us > 0 else "no positive time"
    return answer if formula.covers(size, ranks) else f"{answer} (extrapolated: outside the range)"


def summary(fits: Sequence[Fit]) -> Iterator[str]:
    for group in grouped(fits, lambda fit: fit.series.source):
        kinds = [kind for fit in group for kind in _kinds_of_error(fit)]
        for same in grouped(kinds, lambda kind: kind[0]):
            relative = [error for _, errors in same for error in errors.relative]
            yield (
                f"{group[0].series.source}: mean {same[0][0]} error {fmean(relative):.1%} "
                f"(median {median(relative):.1%}) over "
                f"{counted(len(relative), 'point')} of {counted(len(same), 'formula')}"
            )


def as_document(fits: Sequence[Fit]) -> dict[str, object]:
    return {"format": "collbench-fit", "format_version": 1, "fits": [_entry(fit) for fit in fits]}


def _entry(fit: Fit) -> dict[str, object]:
    first = fit.series.timings[0]
    return {
        "collective": first.case.collective,
        "variant": first.variant,
        "mode": first.case.mode,
        "split": first.case.split,
        "source": fit.series.source,
        "conditions": fit.series.conditions,
        "pieces": [_piece_entry(piece) for piece in fit.formula.pieces],
        "errors": {
            label.replace("-", "_"): {
                "mean": fmean(errors.relative),
                "median": median(errors.relative),
                "worst": max(errors.relative),
                "points": len(errors.relative),
                "unseen": errors.unseen,
            }
            for label, errors in _kinds_of_error(fit)
        },
        "warnings": list(warnings_of(fit)),
    }


def _piece_entry(piece: Piece) -> dict[str, object]:
    return {
        "bytes": piece.sizes,
        "ranks": piece.ranks,
        "formula": expression(piece),
        "start_up_us": {term.factor.name: term.coefficient for term in piece.start_up_terms},
        "per_byte_us": {term.factor.name: term.coefficient for term in piece.per_byte_terms},
        "r_inf_mb_per_s": piece.rate_mb_per_s(piece.ranks.max),
        "n_half_bytes": piece.half_rate_bytes(piece.ranks.max),
    }


def _kinds_of_error(fit: Fit) -> list[tuple[str, Errors]]:
    kinds = {"held-out": fit.held_out, "check": fit.checked, "extrapolation": fit.extrapolated}
    return [(label, errors) for label, errors in kinds.items() if errors]


def _hockney(piece: Piece) -> str:
    ranks = piece.ranks.max
    rate, half = piece.rate_mb_per_s(ranks), piece.half_rate_bytes(ranks)
    return (
        f"at P = {ranks}: start-up {format_time(piece.start_up_us(ranks))}, "
        f"r_inf {f'{format_number(rate)} MB/s' if rate else 'none'}, "
        f"n_1/2 {format_bytes(half) if half else 'none'}"
    )


def _span(span: Span, words: Callable[[int], str]) -> str:
    return " to ".join(dict.fromkeys(map(words, span)))


def _sizes(span: Span, whole: Span) -> str:
    """A switch just past a round size reads as `<=` that size, since sizes are shown rounded."""
    if span.min == span.max:
        return f"n = {format_bytes(span.min)}"
    low, high = f"{format_bytes(span.min)} <=", f"<= {format_bytes(span.max)}"
    if span.min > whole.min and span.min % 2:
        low = f"{format_bytes(span.min - 1)} <"
    if span.max < whole.max and span.max % 2:
        high = f"< {format_bytes(span.max + 1)}"
    return f"{low} n {high}"
