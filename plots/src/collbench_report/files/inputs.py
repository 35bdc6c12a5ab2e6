"""Result files together with the side files that belong to them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from collbench_report.case import Case
from collbench_report.files.checks import Check, read_check
from collbench_report.files.document import read_document
from collbench_report.files.metadata import Launch, metadata_path, read_launches
from collbench_report.files.results import Row, Samples, read_results, read_samples
from collbench_report.files.schedules import Timeline, read_timelines


@dataclass
class Inputs:
    rows: list[Row] = field(default_factory=list)
    launches: list[Launch] = field(default_factory=list)
    samples: Samples = field(default_factory=dict)
    timelines: list[Timeline] = field(default_factory=list)
    checks: list[Check] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def read_inputs(
    results: Sequence[Path], samples: Sequence[Path] = (), timelines: Sequence[Path] = ()
) -> Inputs:
    """Side files that are given must exist; those that metadata names may have been left behind."""
    inputs = Inputs()
    for path in _distinct(results):
        if path.suffix.lower() == ".json":
            inputs.checks.append(read_check(path))
            continue
        inputs.rows += read_results(path)
        if metadata_path(path).exists():
            inputs.launches += read_launches(path)
        else:
            inputs.warnings.append(f"{path.name} has no {metadata_path(path).name} beside it.")

    named_samples = (launch.samples_file for launch in inputs.launches)
    for path in _distinct(samples) or _existing(named_samples, inputs.warnings):
        found = read_samples(path)
        if not {(row.case, row.launch_id, row.variant) for row in inputs.rows} & found.keys():
            inputs.warnings.append(f"{path.name} holds no samples of these results.")
        inputs.samples |= found

    named_timelines = (launch.timeline_file for launch in inputs.launches)
    for path in _distinct(timelines) or _existing(named_timelines, inputs.warnings):
        library = _library_of_timelines(path, inputs.launches)
        inputs.timelines += [
            replace(timeline, case=replace(timeline.case, library=library))
            for timeline in read_timelines(path)
        ]
    _name_libraries(inputs)
    return inputs


def _library_of_timelines(path: Path, launches: Sequence[Launch]) -> str:
    """Of the launches that name the file, or else of the first."""
    own = (launch for launch in launches if launch.timeline_file == path)
    return next((launch.library for launch in (*own, *launches)), "")


def _name_libraries(inputs: Inputs) -> None:
    libraries = {launch.launch_id: launch.library for launch in inputs.launches}

    @cache
    def named(case: Case, launch_id: str) -> Case:
        return replace(case, library=libraries.get(launch_id, ""))

    inputs.rows = [replace(row, case=named(row.case, row.launch_id)) for row in inputs.rows]
    inputs.samples = {
        (named(case, launch_id), launch_id, variant): times_us
        for (case, launch_id, variant), times_us in inputs.samples.items()
    }


def read_rows(results: Path) -> list[Row]:
    """The rows alone. Only the metadata can tell that they are of a newer format."""
    rows = read_results(results)
    if metadata_path(results).exists():
        read_document(metadata_path(results), "collbench-results")
    return rows


def _distinct(paths: Iterable[Path]) -> list[Path]:
    return list({path.absolute(): path for path in paths}.values())


def _existing(paths: Iterable[Path | None], warnings: list[str]) -> list[Path]:
    named = _distinct(path for path in paths if path)
    missing = [path for path in named if not path.is_file()]
    warnings += [f"{path.name} is named in the metadata but is missing." for path in missing]
    return [path for path in named if path not in missing]
