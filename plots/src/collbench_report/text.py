"""Quantities and labels as a reader sees them."""

from collections.abc import Sequence


def format_number(value: float) -> str:
    """Three significant digits, and no exponent for large values."""
    return f"{value:,.0f}" if abs(value) >= 999.5 else f"{value:.3g}"


def format_time(time_us: float) -> str:
    for unit, unit_us in (("s", 1e6), ("ms", 1e3), ("µs", 1.0)):
        if abs(time_us) >= 0.9995 * unit_us:
            return f"{format_number(time_us / unit_us)} {unit}"
    return f"{format_number(time_us * 1e3)} ns" if time_us else "0"


def format_bytes(size: float) -> str:
    for unit, unit_bytes in (("GiB", 2**30), ("MiB", 2**20), ("KiB", 2**10)):
        if size >= unit_bytes:
            return f"{size / unit_bytes:.4g} {unit}"
    return f"{size:.0f} B"


def format_bandwidth(mb_s: float) -> str:
    for unit, unit_mb_s in (("GB/s", 1e3), ("MB/s", 1.0)):
        if mb_s >= 0.9995 * unit_mb_s:
            return f"{format_number(mb_s / unit_mb_s)} {unit}"
    return f"{format_number(mb_s * 1e3)} kB/s"


def format_percent(percent: float) -> str:
    return f"{percent:.2g}%" if 0 < percent < 1 else f"{percent:.0f}%"


def format_ratio(ratio: float) -> str:
    return f"{ratio:.2f}×" if 0.1 <= ratio < 10 else f"{format_number(ratio)}×"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def printable(text: str) -> str:
    """Control characters become spaces: SVG forbids them and terminals obey them."""
    if text.isprintable():
        return text.strip()
    return "".join(char if char.isprintable() else " " for char in text).strip()


def shorten(text: str, width: int = 44) -> str:
    """Cuts the middle, since variants differ in their last parameter and paths in their name."""
    if len(text) <= width:
        return text
    head = width // 2
    return f"{text[:head]}…{text[head + 1 - width :]}"


def some_of(names: Sequence[str], limit: int) -> str:
    rest = f" and {len(names) - limit} more" if len(names) > limit else ""
    return ", ".join(names[:limit]) + rest
