"""A job's output: tables of numbers among whatever else the launcher printed."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from collbench_report.errors import InputError
from collbench_report.files.table import read_text
from collbench_report.importing.prefixes import without_prefixes
from collbench_report.text import printable, shorten

_STARTS_AS_A_ROW = re.compile(r"\d[\d.,]*[,;]?(\s+(-?\d|-?nan|inf|[a-z-]+\.;|int-overflow;)|$)")
_ENDS_AS_A_ROW = re.compile(r"\d \d+\.\d+$")
_DECIMAL = re.compile(r"\d{1,15}\.\d+")
_COUNT = re.compile(r"\d{1,15}")


class Line(NamedTuple):
    where: str
    text: str

    def starts_as_a_row(self) -> bool:
        return bool(_STARTS_AS_A_ROW.match(self.text))

    def cells(self, columns: Sequence[str]) -> dict[str, str]:
        words = self.text.split()
        if len(words) != len(columns):
            raise self.fault(f"{len(words)} cells, but the header has {len(columns)}")
        return dict(zip(columns, words, strict=True))

    def whole(self, word: str) -> str:
        if not _COUNT.fullmatch(word):
            raise self.fault(f"'{shorten(word)}' is not a whole number")
        return word

    def time_us(self, word: str) -> str:
        return self._decimal(word, "time")

    def rate(self, word: str) -> float:
        return float(self._decimal(word, "bandwidth"))

    def percent(self, word: str) -> str:
        if float(self._decimal(word, "percentage")) > 100:
            raise self.fault(f"'{word}' is over 100 percent")
        return word

    def _decimal(self, word: str, meaning: str) -> str:
        """Both suites always print decimals, so a figure without them was cut off."""
        if not _DECIMAL.fullmatch(word):
            raise self.fault(f"'{shorten(word)}' is not a {meaning} such as 8.33")
        return word

    def fault(self, complaint: str) -> InputError:
        return InputError(f"{self.where}: {complaint}; is the line cut off or edited?")


class Section(NamedTuple):
    """A title, and the lines up to the next."""

    title: Line
    body: list[Line]


@dataclass
class Imported:
    """Result rows by column name, and what the user should know about the rest."""

    rows: list[dict[str, str]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def note(self, line: Line, text: str) -> None:
        self.notes.append(f"{line.where}: {text}")

    def note_unsupported(self, line: Line, benchmark: str) -> None:
        self.note(line, f"left out {benchmark}, which collbench has no match for")

    def note_noise(self, line: Line) -> None:
        """Noise inside a table is only worth a word if it might have been a row."""
        if line.text[:1].isdigit() or _ENDS_AS_A_ROW.search(line.text):
            self.note(line, f"not read as a row: {shorten(line.text)}")


def read_lines(path: Path) -> Iterator[Line]:
    # The tables are ASCII, but the noise around them may be in any encoding.
    for number, raw in enumerate(read_text(path, errors="replace").split("\n"), start=1):
        if text := " ".join(printable(without_prefixes(raw)).split()):
            yield Line(f"{path}, line {number}", text)
