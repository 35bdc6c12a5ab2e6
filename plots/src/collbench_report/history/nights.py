"""The history folder: a file for each night, and one that pins the baseline."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from datetime import datetime, timezone
from pathlib import Path

from collbench_report.case import BLOCKING, CLUSTER_SETTINGS, FIELDS, HOST_MEMORY, Case
from collbench_report.comparison.conditions import ASPECTS, Conditions
from collbench_report.comparison.launches import Benchmark, LaunchSet
from collbench_report.comparison.verdicts import Comparison, Finding, Verdict
from collbench_report.errors import InputError
from collbench_report.files.document import JsonValue, read_document, split_of
from collbench_report.files.results import Estimate

_NIGHT_FORMAT = "collbench-night"
_BASELINE_FORMAT = "collbench-baseline"
_TIME_FORMAT = "%Y-%m-%dT%H:%M:%SZ"


@dataclass(frozen=True)
class Night:
    name: str
    started: datetime
    commit: str
    base_commit: str
    findings: list[tuple[Finding, Conditions]]


def record_night(folder: Path, comparison: Comparison, new: LaunchSet) -> None:
    """Recording the same launches again replaces their night."""
    starts = filter(None, (_time(info.started) for info in new.launch_infos.values()))
    started = min(starts, default=datetime.now(timezone.utc))
    commit = re.sub(r"[^\w.-]", "_", comparison.new_commit)[:40]
    night = {
        "started": f"{started:{_TIME_FORMAT}}",
        "commit": comparison.new_commit,
        "base_commit": comparison.base_commit,
        "cases": [_entry(finding, new) for finding in comparison.findings],
    }
    _write(folder / "nights" / f"{started:%Y%m%dT%H%M%SZ}-{commit}.json", _NIGHT_FORMAT, night)


def read_nights(folder: Path) -> list[Night]:
    """Oldest first."""
    nights = [_night(path) for path in sorted((folder / "nights").glob("*.json"))]
    if not nights:
        raise InputError(f"{folder}: no nights here; `compare --history` records them")
    return sorted(nights, key=lambda night: night.started)


def pin_baseline(folder: Path, nights: Sequence[Night], wanted: str) -> None:
    """`wanted` is `latest`, a commit's hash, or how a night's name or commit starts."""
    matches = [night for night in nights if _is_commit(wanted, night.commit)] or [
        night
        for night in nights
        if night.name.startswith(wanted) or night.commit.startswith(wanted)
    ]
    if wanted == "latest":
        matches = [nights[-1]]
    commits = {night.commit for night in matches}
    if len(commits) != 1:
        found = f"{len(commits)} commits match" if commits else "no night or commit matches"
        raise InputError(f"--pin {wanted}: {found}; the nights are in {folder / 'nights'}")
    _write(folder / "baseline.json", _BASELINE_FORMAT, {"night": matches[0].name})


def _is_commit(wanted: str, recorded: str) -> bool:
    """A build records `git describe`: 12 digits of the hash, perhaps after a tag."""
    digits = recorded.rpartition("-g")[2]
    if re.fullmatch(r"[0-9a-f]{7,}", wanted) and re.fullmatch(r"[0-9a-f]{12,}", digits):
        return wanted.startswith(digits) or digits.startswith(wanted)
    return wanted == recorded


def read_baseline(folder: Path, nights: Sequence[Night]) -> Night:
    """The first night, until another is pinned."""
    path = folder / "baseline.json"
    if not path.exists():
        return nights[0]
    name = read_document(path, _BASELINE_FORMAT)["night"].text()
    for night in nights:
        if night.name == name:
            return night
    raise InputError(f"{path}: the pinned night '{name}' is gone; choose another with --pin")


def _write(path: Path, format_name: str, fields: Mapping[str, object]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(".partial")
    document = {"format": format_name, "format_version": 1, **fields}
    partial.write_text(json.dumps(document) + "\n", encoding="utf-8")
    partial.replace(path)


def _time(text: str) -> datetime | None:
    try:
        return datetime.strptime(text, _TIME_FORMAT).replace(tzinfo=timezone.utc)
    except ValueError:
        return None


def _entry(finding: Finding, new: LaunchSet) -> dict[str, object]:
    case = asdict(finding.benchmark.case)
    conditions = next(iter(new.conditions(finding.benchmark)), Conditions())
    entry = {
        **{name: value for name, value in case.items() if name not in ("repeat", "library")},
        "variant": finding.benchmark.variant,
        **asdict(conditions),
        "verdict": finding.verdict.value,
        "note": finding.note,
        "base_us": finding.base_us,
        "new_us": finding.new_us,
        "ratio": finding.ratio and [float(f"{end:.6g}") for end in finding.ratio],
    }
    return {name: value for name, value in entry.items() if value not in ("", None, ())}


def _night(path: Path) -> Night:
    document = read_document(path, _NIGHT_FORMAT)
    started = _time(document["started"].text())
    if started is None:
        raise document["started"].fault("a time such as 2025-01-31T02:00:00Z")
    findings = [
        (_finding(entry), Conditions(**{aspect: entry[aspect].text() for aspect in ASPECTS}))
        for entry in document["cases"]
    ]
    commits = document["commit"].text(), document["base_commit"].text()
    return Night(path.stem, started, *commits, findings)


def _finding(entry: JsonValue) -> Finding:
    parsed = {
        "ranks": entry["ranks"].count(),
        "bytes": entry["bytes"].count(),
        "nodes": None if entry["nodes"].value is None else entry["nodes"].count(),
        **{name: entry[name].optional_number() for name in CLUSTER_SETTINGS},
        "memory": entry["memory"].text() or HOST_MEMORY,
        "mode": entry["mode"].text() or BLOCKING,
        "split": split_of(entry["split"]),
        "repeat": 1,
    }
    case = Case(**{name: entry[name].text() for name in FIELDS} | parsed)  # type: ignore[arg-type]
    verdict = next((v for v in Verdict if v.value == entry["verdict"].text()), None)
    if verdict is None:
        raise entry["verdict"].fault("a verdict")
    base_us, new_us, ratio = (
        tuple(item.number() for item in entry[name]) for name in ("base_us", "new_us", "ratio")
    )
    if ratio and (len(ratio) != 3 or min(ratio) <= 0):
        raise entry["ratio"].fault("three positive numbers")
    benchmark = Benchmark(case, entry["variant"].text())
    estimate = Estimate(*ratio) if ratio else None
    return Finding(benchmark, verdict, base_us, new_us, estimate, entry["note"].text())
