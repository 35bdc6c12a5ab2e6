"""Colours: cool for collbench's variants, warm for the library's, black for `native`."""

import zlib
from collections import Counter
from collections.abc import Iterable

from matplotlib.artist import Artist
from matplotlib.patches import Patch

from collbench_report.figures.canvas import INK
from collbench_report.variants import Family, family_of

FAMILY_COLOURS = {
    Family.TUNED: "#0b66c3",
    Family.TEXTBOOK: "#8fb8d9",
    Family.FORCED: "#e8952f",
    Family.NATIVE: INK,
}
_COOL = ("#0b66c3", "#12965a", "#8445c9", "#17b4d4", "#d457b0", "#7cad1c", "#27358a", "#0b6a6b")
_WARM = ("#e8820c", "#94501c", "#d4ac0d", "#f26b5b", "#a89060")
# For things other than variants, such as models and collectives.
CATEGORY_COLOURS = ("#0b66c3", "#e8820c", "#12965a", "#8445c9", "#d457b0", "#94501c", "#17b4d4")

Palette = dict[str, str]


def assign_colours(variants: Iterable[str]) -> Palette:
    """A colour for each variant, most important first.

    The name picks the colour, so it is the same from one report to the next
    unless a more important variant has taken it.
    """
    palette = {}
    uses: Counter[str] = Counter()
    for variant in dict.fromkeys(variants):
        choices = {Family.NATIVE: (INK,), Family.FORCED: _WARM}.get(family_of(variant), _COOL)
        first = zlib.crc32(variant.encode()) % len(choices)
        palette[variant] = min(choices[first:] + choices[:first], key=lambda colour: uses[colour])
        uses[palette[variant]] += 1
    return palette


def family_colour(variant: str) -> str:
    return FAMILY_COLOURS[family_of(variant)]


def family_legend(variants: Iterable[str]) -> list[tuple[Artist, str]]:
    present = {family_of(variant) for variant in variants}
    return [(Patch(color=FAMILY_COLOURS[f]), f.value) for f in Family if f in present]
