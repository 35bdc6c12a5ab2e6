"""Versioned JSON files, read so that a fault names its field."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from collbench_report.case import parse_split
from collbench_report.errors import InputError
from collbench_report.files.table import MAX_MAGNITUDE, read_text
from collbench_report.text import printable

NEWEST_FORMAT_VERSION = 1


@dataclass(frozen=True)
class JsonValue:
    """A JSON value and its place. A missing field is null, and null is an empty list or text."""

    value: object
    path: Path
    place: str = ""

    def __getitem__(self, key: str) -> "JsonValue":
        return JsonValue(self._object().get(key), self.path, f"{self.place}.{key}".lstrip("."))

    def __iter__(self) -> Iterator["JsonValue"]:
        if self.value is None:
            return
        if not isinstance(self.value, list):
            raise self.fault("a list")
        for index, item in enumerate(self.value):
            yield JsonValue(item, self.path, f"{self.place}[{index}]")

    def text(self) -> str:
        """Any value as one line of text."""
        if isinstance(self.value, list):
            return ", ".join(item.text() for item in self)
        if isinstance(self.value, dict):
            return ", ".join(f"{printable(key)}={self[key].text()}" for key in sorted(self.value))
        return "" if self.value is None else printable(str(self.value))

    def number(self) -> float:
        if not isinstance(self.value, int | float) or not abs(self.value) < MAX_MAGNITUDE:
            raise self.fault("a number")
        return float(self.value)

    def optional_number(self) -> float | None:
        return None if self.value in (None, "") else self.number()

    def count(self, minimum: int = 0, maximum: float = MAX_MAGNITUDE) -> int:
        value = self.number()
        if not value.is_integer() or not minimum <= value <= maximum:
            limit = f" to {maximum}" if maximum < MAX_MAGNITUDE else ""
            raise self.fault(f"a whole number from {minimum}{limit}")
        return int(value)

    def fault(self, expected: str) -> InputError:
        return InputError(f"{self.path}: {self.place} must be {expected}")

    def _object(self) -> dict[str, object]:
        if not isinstance(self.value, dict):
            raise self.fault("an object")
        return self.value


def split_of(node: JsonValue) -> str:
    split = parse_split(node.text())
    if split is None:
        raise node.fault("a split such as 4 or 4:block")
    return split


def read_document(path: Path, format_name: str) -> JsonValue:
    try:
        value = json.loads(read_text(path))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: not valid JSON: {error}") from error
    if not isinstance(value, dict) or value.get("format") != format_name:
        raise InputError(f"{path}: not a {format_name} file")
    document = JsonValue(value, path)
    version = document["format_version"].count(minimum=1)
    if version > NEWEST_FORMAT_VERSION:
        raise InputError(
            f"{path}: format_version {version} is newer than this collbench-report reads "
            f"({NEWEST_FORMAT_VERSION}); install the one that came with your collbench"
        )
    return document
