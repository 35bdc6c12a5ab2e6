"""One side of a comparison: each case's row from every launch."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from collbench_report.case import Case, describe
from collbench_report.comparison.conditions import Conditions, conditions_of
from collbench_report.errors import InputError
from collbench_report.files.document import JsonValue, read_document
from collbench_report.files.metadata import metadata_path, read_launches
from collbench_report.files.results import Row, Timing, read_results

# They change what a case does, and its key does not show it. Files count by their content.
_METHOD_SETTINGS = ("--pattern", "--arrival", "--platform", "--tuning", "--seed", "cluster")


class Benchmark(NamedTuple):
    case: Case
    variant: str

    @property
    def name(self) -> str:
        return f"{self.case.collective} {self.variant}"

    @property
    def full_name(self) -> str:
        return f"{self.name} · {describe(self.case)}"


@dataclass(frozen=True)
class LaunchInfo:
    conditions: Conditions = field(default_factory=Conditions)
    commit: str = ""
    started: str = ""
    settings: Mapping[str, str] = field(default_factory=dict)


@dataclass
class LaunchSet:
    # By launch, so that a file copied twice is no more evidence than before.
    rows: dict[Benchmark, dict[str, Row]] = field(default_factory=dict)
    launch_infos: dict[str, LaunchInfo] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)

    def rows_of(self, benchmark: Benchmark) -> list[Row]:
        return list(self.rows.get(benchmark, {}).values())

    def times_us(self, benchmark: Benchmark) -> tuple[float, ...]:
        return tuple(
            row.time_us.value for row in self.rows_of(benchmark) if isinstance(row, Timing)
        )

    def conditions(self, benchmark: Benchmark) -> list[Conditions]:
        launch_infos = (
            self.launch_infos.get(launch, LaunchInfo()) for launch in self.rows.get(benchmark, ())
        )
        return [info.conditions.relevant_to(benchmark.case.source) for info in launch_infos]

    def settings(self, launches: Iterable[str]) -> dict[str, set[str]]:
        values = defaultdict(set)
        for launch in launches:
            for name, value in self.launch_infos.get(launch, LaunchInfo()).settings.items():
                values[name].add(value)
        return values

    @property
    def commit(self) -> str:
        commits = {info.commit for info in self.launch_infos.values() if info.commit}
        return "+".join(sorted(commits)) or "unknown"


def read_launch_set(path: Path, may_be_empty: bool = False) -> LaunchSet:
    """A result file, or all those in a folder and below it."""
    launch_set = LaunchSet()
    files = _result_files(path) if path.is_dir() else [path]
    if not files and not may_be_empty:
        raise InputError(f"{path}: no result files (*.csv) in this folder")
    for file in files:
        _add_rows(launch_set, file)
        _add_launch_infos(launch_set, file)
    if "+" in launch_set.commit:
        launch_set.warnings.append(f"{path} mixes launches of several commits.")
    return launch_set


def _result_files(folder: Path) -> list[Path]:
    files = sorted(file for file in folder.rglob("*.[cC][sS][vV]") if file.is_file())
    samples = {
        launch.samples_file.resolve()
        for file in files
        if metadata_path(file).exists()
        for launch in read_launches(file)
        if launch.samples_file
    }
    return [file for file in files if file.resolve() not in samples]


def _add_rows(launch_set: LaunchSet, file: Path) -> None:
    repeats = 0
    for row in read_results(file):
        launches = launch_set.rows.setdefault(Benchmark(row.case, row.variant), {})
        launch = row.launch_id or str(file)
        repeats += launch in launches
        if launch not in launches or row.status in ("wrong", "failed"):
            launches[launch] = row
    if repeats:
        launch_set.warnings.append(f"{file} repeats rows of a launch, which count once.")


def _add_launch_infos(launch_set: LaunchSet, file: Path) -> None:
    if not metadata_path(file).exists():
        launch_set.warnings.append(
            f"{file} has no {metadata_path(file).name}, so its nodes and MPI are not checked."
        )
        return
    document = read_document(metadata_path(file), "collbench-results")
    if False in (document["completed"].value, document["sweep_completed"].value):
        launch_set.warnings.append(f"{file} is from a sweep that did not complete.")
    for launch in (*document["earlier_launches"], document):
        launch_set.launch_infos[launch["launch_id"].text()] = LaunchInfo(
            conditions_of(launch),
            commit=launch["commit"].text(),
            started=launch["started"].text(),
            settings=_settings(launch),
        )


def _settings(launch: JsonValue) -> dict[str, str]:
    recorded = launch["settings"]
    settings = {name: recorded[name].text() for name in _METHOD_SETTINGS if recorded.value}
    return {"MPI settings": launch["mpi_settings"].text()} | settings
