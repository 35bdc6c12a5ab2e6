"""CSV files, as collbench writes them and as spreadsheets save them again."""

import csv
import io
import itertools
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from collbench_report.errors import InputError
from collbench_report.text import printable, shorten, some_of

MAX_FILE_BYTES = 2**29
MAX_MAGNITUDE = 1e18
_HEADER_WITHIN_LINES = 20
_DECIMAL_COMMA = re.compile(r"-?\d+,\d+([eE][-+]?\d+)?")
_GUARDED_FORMULA = ("'=", "'+", "'-", "'@")
_EMPTY_IN_R = "NA"
_OTHER_SUITE = re.compile(r"# (OSU MPI|Benchmarking )")
_TRUNCATED = (
    "the file ends in mid-line, as after a kill: delete that line, or `run --resume` drops it"
)
_PACKED_FILES = {
    "a gzip": rb"\x1f\x8b",
    "an xz": rb"\xfd7zXZ",
    "a bzip2": rb"BZh.1AY&SY",
    "a zstd": rb"\x28\xb5\x2f\xfd",
    "a zip": rb"PK\x03\x04",
    "a tar": rb".{257}ustar(  )?\x00",
}


def read_text(path: Path, errors: str = "strict") -> str:
    if path.stat().st_size > MAX_FILE_BYTES:
        raise InputError(f"{path}: larger than the limit of {MAX_FILE_BYTES >> 20} MiB")
    content = path.read_bytes()
    for kind, signature in _PACKED_FILES.items():
        if re.match(signature, content, re.DOTALL):
            advice = " or, if it is a spreadsheet, save it as CSV UTF-8" if kind == "a zip" else ""
            raise InputError(f"{path} is {kind} file; unpack it first{advice}")
    try:
        text = io.TextIOWrapper(io.BytesIO(content), encoding="utf-8-sig", errors=errors).read()
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: not UTF-8 text; in a spreadsheet, save as CSV UTF-8") from error
    if not text.strip():
        raise InputError(f"{path}: the file is empty")
    return text


@dataclass(frozen=True)
class Record:
    """One line of a table. A column that the file lacks reads as empty."""

    where: str
    cells: dict[str, str]
    decimal_comma: bool

    def text(self, column: str) -> str:
        cell = printable(self.cells.get(column, ""))
        if cell == _EMPTY_IN_R:
            return ""
        return cell[1:] if cell.startswith(_GUARDED_FORMULA) else cell

    def keyword(self, column: str) -> str:
        """One of a few fixed words, however it was typed."""
        return unicodedata.normalize("NFKC", self.text(column)).lower().removesuffix(".")

    def number(self, column: str) -> float | None:
        cell = self.text(column)
        if not cell:
            return None
        if self.decimal_comma and "." in cell:
            raise self.fault(column, "has a point, but this file's decimal mark is a comma")
        try:
            value = float(cell.replace(",", ".") if self.decimal_comma else cell)
        except ValueError:
            raise self.fault(column, "is not a number (no units or digit grouping)") from None
        if not abs(value) < MAX_MAGNITUDE:
            raise self.fault(column, "is out of range")
        return value

    def count(self, column: str) -> int:
        value = self.number(column)
        if value is None or value < 0 or not value.is_integer():
            raise self.fault(column, "is not a whole number (no units or digit grouping)")
        return int(value)

    def fault(self, column: str, complaint: str) -> InputError:
        return InputError(f"{self.where}: {column} '{shorten(self.text(column))}' {complaint}")


def read_table(path: Path, kind: str, required: Sequence[str]) -> Iterator[Record]:
    text = read_text(path)
    try:
        delimiter, header_line, names = _find_header(text, required)
        missing = [name for name in required if name not in names]
        if missing:
            cause = f"no {some_of(missing, 4)} column{'s' if len(missing) > 1 else ''}"
            if _OTHER_SUITE.search(text):
                cause = "it is OSU's or IMB's output, which `collbench-report import` converts"
            raise InputError(f"{path}: not a collbench {kind} file: {cause}")
        repeated = [name for name in required if names.count(name) > 1]
        if repeated:
            raise InputError(f"{path}: more than one {repeated[0]} column")
        decimal_comma = delimiter != "," and any(
            name.endswith("_us") and _DECIMAL_COMMA.fullmatch(cell.strip())
            for _, cells in _lines(text, delimiter)
            for name, cell in zip(names, cells, strict=False)
        )
        for line, cells in _lines(text, delimiter):
            # Files joined with `cat` repeat the header.
            if line <= header_line or _column_names(cells) == names:
                continue
            where = f"{path}, line {line}"
            if len(cells) < len(names) or any(cells[len(names) :]):
                is_truncated = len(cells) < len(names) and line > text.count("\n")
                hint = f"; {_TRUNCATED}" if is_truncated else ""
                raise InputError(
                    f"{where}: {len(cells)} cells, but the header has {len(names)}{hint}"
                )
            yield Record(where, dict(zip(names, cells, strict=False)), decimal_comma)
    except csv.Error as error:
        raise InputError(f"{path}: not a CSV file: {error}") from error


def _lines(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    for cells in reader:
        if any(cell.strip() for cell in cells) and not cells[0].startswith(("#", "```")):
            yield reader.line_num, cells


def _column_names(cells: Sequence[str]) -> list[str]:
    names = [cell.strip().lower().replace(" ", "_") for cell in cells]
    while names and not names[-1]:
        names.pop()
    return names


def _find_header(text: str, required: Sequence[str]) -> tuple[str, int, list[str]]:
    """The delimiter, line and names that match most required columns; a title may stand above."""
    candidates = (
        (delimiter, line, _column_names(cells))
        for delimiter in ",;\t"
        for line, cells in itertools.islice(_lines(text, delimiter), _HEADER_WITHIN_LINES)
    )
    return max(candidates, key=lambda c: len(set(c[2]) & set(required)), default=(",", 0, []))
