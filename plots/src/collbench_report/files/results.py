"""The result CSV and the samples CSV."""

import math
import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from collbench_report.case import BLOCKING, FIELDS, HOST_MEMORY, MODES, Case, parse_split
from collbench_report.errors import InputError
from collbench_report.files.released_kinds import released_kind
from collbench_report.files.table import Record, read_table
from collbench_report.kind import Kind

KEY_COLUMNS = (
    *("collective", "variant", "ranks", "nodes", "bytes", "type", "op", "root", "pattern"),
    *("speeds", "arrival", "cluster", "slow_factor", "start", "buffers", "source"),
)
# Also part of the case, but files of the first release lack them.
LATER_KEY_COLUMNS = ("memory", "mode", "split")
RESULT_COLUMNS = (
    *("launch_id", "status", "reason", "samples", "median_us", "ci_low_us", "ci_high_us"),
    *("min_us", "p95_us", "rank_mean_us", "setup_us", "predicted_us", "bound_us"),
)
STATUSES = ("wrong", "failed", "skipped", "ok")
_TIME_WITHOUT_SAMPLES = {"imported": "rank_mean_us", "predicted": "predicted_us"}


class Estimate(NamedTuple):
    """A value and its 95% interval, which is the value itself where none is known."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Row:
    """One line of a result file, whatever its status."""

    case: Case
    variant: str
    kind: Kind
    launch_id: str
    status: str
    reason: str


@dataclass(frozen=True)
class Timing(Row):
    """A row of status `ok`. Only these have times, so no other row can win."""

    time_us: Estimate
    verdict: str
    speedup: Estimate | None
    from_last_us: float | None
    setup_us: float | None
    bound_us: float | None
    payback_calls: float | None  # infinite for never, None if the file does not say
    switch_drops: float | None
    detail: str
    predicted_us: float | None = None
    model: str = ""  # the one behind predicted_us
    busbw_mb_s: float | None = None
    overlap_pct: float | None = None
    overlap_tested_pct: float | None = None  # with test calls during the computation

    @property
    def bound_share_pct(self) -> float | None:
        """Worked out here, so that files without that column have it too."""
        time_us = self.time_us.value
        return 100 * self.bound_us / time_us if self.bound_us and time_us else None

    @property
    def variant_that_ran(self) -> str:
        """`auto` names its choice first in its detail."""
        if self.kind is Kind.AUTOMATIC and (choice := re.match(r"[^ ,]+", self.detail)):
            return choice[0]
        return self.variant

    @property
    def label(self) -> str:
        ran = self.variant_that_ran
        return ran if ran == self.variant else f"{ran} ({self.variant})"

    @property
    def has_overlap(self) -> bool:
        return self.overlap_pct is not None or self.overlap_tested_pct is not None


# Sample times in microseconds, by case, launch and variant.
Samples = dict[tuple[Case, str, str], list[float]]
_Cases = dict[tuple[str | None, ...], Case]


def read_results(path: Path) -> list[Row]:
    cases: _Cases = {}
    records = read_table(path, "result", KEY_COLUMNS + RESULT_COLUMNS)
    rows = [_row(record, _known_case(record, cases)) for record in records]
    if not rows:
        raise InputError(f"{path}: a header but no result rows")
    return rows


def read_samples(path: Path) -> Samples:
    samples: Samples = defaultdict(list)
    cases: _Cases = {}
    for record in read_table(path, "samples", (*KEY_COLUMNS, "launch_id", "time_us")):
        key = (_known_case(record, cases), record.text("launch_id"), record.text("variant"))
        samples[key].append(_time_us(record, "time_us"))
    return dict(samples)


def _known_case(record: Record, cases: _Cases) -> Case:
    """Many rows share a case, so it is read once."""
    for column in ("collective", "variant"):
        if not record.text(column):
            raise record.fault(column, "is empty")
    key = tuple(map(record.cells.get, FIELDS))
    if key not in cases:
        cases[key] = _case(record)
    return cases[key]


def _case(record: Record) -> Case:
    source = record.keyword("source")
    mode = record.keyword("mode").replace("-", "") or BLOCKING
    if mode not in MODES:
        raise record.fault("mode", f"is not one of {', '.join(MODES)}")
    split = parse_split(record.keyword("split"))
    if split is None:
        raise record.fault("split", "is not a split such as 4 or 4:block")
    return Case(
        collective=record.keyword("collective"),
        ranks=record.count("ranks"),
        nodes=record.count("nodes") if record.text("nodes") else None,
        bytes=record.count("bytes"),
        type=record.keyword("type"),
        op=record.keyword("op"),
        # pandas and spreadsheets write 0 as 0.0 in a column that has gaps.
        root=re.sub(r"[.,]0+$", "", record.text("root")),
        pattern=record.text("pattern"),
        speeds=re.sub(r"^1\.0+$", "1", record.text("speeds")),
        arrival=record.text("arrival"),
        cluster=record.text("cluster"),
        slow_factor=record.number("slow_factor"),
        uplink_mbit=record.number("uplink_mbit"),
        start=record.keyword("start"),
        buffers=record.keyword("buffers"),
        memory=record.keyword("memory") or HOST_MEMORY,
        mode=mode,
        split=split,
        source=source,
        model=record.text("model") if source == "predicted" else "",
    )


def _row(record: Record, case: Case) -> Row:
    status = record.keyword("status")
    if status not in STATUSES:
        raise record.fault("status", f"is not one of {', '.join(STATUSES)}")
    variant, launch_id = record.text("variant"), record.text("launch_id")
    common = (case, variant, _kind(record), launch_id, status, record.text("reason"))
    if status != "ok":
        return Row(*common)
    speedup = record.number("speedup")
    payback_calls = record.number("payback_calls")
    if payback_calls is None and "payback_calls" in record.cells:
        payback_calls = math.inf
    time_column = "median_us"
    if not record.text(time_column):
        time_column = _TIME_WITHOUT_SAMPLES.get(case.source, time_column)
    return Timing(
        *common,
        time_us=_estimate(record, _time_us(record, time_column), "ci_low_us", "ci_high_us"),
        verdict=record.keyword("verdict"),
        speedup=_estimate(record, speedup, "speedup_low", "speedup_high") if speedup else None,
        from_last_us=record.number("from_last_us"),
        setup_us=record.number("setup_us"),
        bound_us=record.number("bound_us"),
        payback_calls=payback_calls,
        switch_drops=record.number("switch_drops"),
        detail=record.text("detail"),
        predicted_us=record.number("predicted_us"),
        model=record.text("model"),
        busbw_mb_s=record.number("busbw_mb_s"),
        overlap_pct=record.number("overlap_pct"),
        overlap_tested_pct=record.number("overlap_tested_pct"),
    )


def _kind(record: Record) -> Kind:
    """Old rows have an empty cell where they were joined with new ones."""
    if not record.text("kind"):
        return released_kind(record.text("variant"))
    try:
        return Kind(record.keyword("kind"))
    except ValueError:
        known = ", ".join(kind.value for kind in Kind)
        raise record.fault("kind", f"is not one of {known}") from None


def _time_us(record: Record, column: str) -> float:
    time_us = record.number(column)
    if time_us is None or time_us < 0:
        raise record.fault(column, "is not a time")
    return time_us


def _estimate(record: Record, value: float, low_column: str, high_column: str) -> Estimate:
    low, high = record.number(low_column), record.number(high_column)
    return Estimate(value, value if low is None else low, value if high is None else high)
