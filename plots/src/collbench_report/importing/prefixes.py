"""What launchers and loggers put before each line of a program's output."""

import re

_CLOCK = r"\d\d:\d\d:\d\d(?:[.,]\d+)?"
_TIME_STAMP = (
    rf"(?:(?:[A-Z][a-z]{{2}} ){{1,2}} ?\d\d? {_CLOCK}(?: \d{{4}})?"  # ctime(3) and ts(1)
    rf"|(?:\d{{4}}-\d\d-\d\d[T ])?{_CLOCK}(?:Z|[-+]\d\d:?\d\d)?)"  # ISO 8601
)
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
# Open MPI tags each piece that it receives, so a tag may also stand within a line.
_OPEN_MPI_TAG = re.compile(rf"{_TIME_STAMP}?(?:\[[^][]{{1,200}}\]){{0,4}}<std(?:out|err|diag)>:")
# `mpiexec -prepend-rank`, `srun --label` and time stamps, in any order.
_PREFIXES = re.compile(rf"(?:\s*(?:\[\d+\]|\d+:|\[{_TIME_STAMP}\]|{_TIME_STAMP}:?)(?=\s|#|$))*")
# A title that went unseen would give its rows to the benchmark above it.
_BEFORE_A_TITLE = re.compile(r"^.*?(?=# ?(?:OSU|Benchmarking) )")


def without_prefixes(line: str) -> str:
    text = _COLOUR.sub("", line)
    if "<std" in text:
        text = _OPEN_MPI_TAG.sub("", text)
    return _BEFORE_A_TITLE.sub("", _PREFIXES.sub("", text, count=1))
