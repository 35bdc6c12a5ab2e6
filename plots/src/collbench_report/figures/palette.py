"""Colours: cool for collbench's variants, warm for the library's, black for `native`."""

import zlib
from collections import Counter
from collections.abc import Iterable, Mapping

from matplotlib.artist import Artist
from matplotlib.patches import Patch

from collbench_report.figures.canvas import INK
from collbench_report.files.results import Timing
from collbench_report.kind import Kind

KIND_COLOURS = {
    Kind.SPEED_AWARE: "#0b66c3",
    Kind.SHARED_MEMORY: "#12965a",
    Kind.AUTOMATIC: "#8445c9",
    Kind.TEXTBOOK: "#8fb8d9",
    Kind.LIBRARY_FORCED: "#e8952f",
    Kind.LIBRARY: INK,
}
_KIND_LABELS = {
    Kind.LIBRARY_FORCED: "MPI library, forced",
    Kind.LIBRARY: "MPI library's choice",
}
_COOL = ("#0b66c3", "#12965a", "#8445c9", "#17b4d4", "#d457b0", "#7cad1c", "#27358a", "#0b6a6b")
_WARM = ("#e8820c", "#94501c", "#d4ac0d", "#f26b5b", "#a89060")
# For things other than variants, such as models and collectives.
CATEGORY_COLOURS = ("#0b66c3", "#e8820c", "#12965a", "#8445c9", "#d457b0", "#94501c", "#17b4d4")

Palette = dict[str, str]


def assign_colours(kinds: Mapping[str, Kind]) -> Palette:
    """A colour for each variant, most important first.

    The name picks the colour, so it is the same from one report to the next
    unless a more important variant has taken it.
    """
    palette = {}
    uses: Counter[str] = Counter()
    for variant, kind in kinds.items():
        choices: tuple[str, ...] = _WARM if kind is Kind.LIBRARY_FORCED else _COOL
        if kind is Kind.LIBRARY:
            choices = CATEGORY_COLOURS if uses[INK] else (INK,)
        first = zlib.crc32(variant.encode()) % len(choices)
        palette[variant] = min(choices[first:] + choices[:first], key=lambda colour: uses[colour])
        uses[palette[variant]] += 1
    return palette


def kind_legend(timings: Iterable[Timing]) -> list[tuple[Artist, str]]:
    present = {timing.kind for timing in timings}
    return [
        (Patch(color=KIND_COLOURS[kind]), _KIND_LABELS.get(kind, kind.value))
        for kind in Kind
        if kind in present
    ]
