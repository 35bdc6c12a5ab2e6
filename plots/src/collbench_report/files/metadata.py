"""FILE.meta.json: how the results beside it were taken."""

import re
from dataclasses import dataclass
from pathlib import Path

from collbench_report.files.document import JsonValue, read_document
from collbench_report.files.networks import Network, read_network
from collbench_report.text import format_time, shorten, some_of

_FACTS = {
    "Command": "command",
    "Started": "started",
    "Commit": "commit",
    "MPI": "mpi_version",
    "MPI settings": "mpi_settings",
    "CPU": "cpu_model",
    "Nodes": "node_kind",
}


@dataclass(frozen=True)
class Traffic:
    pattern: str
    ranks: int
    bytes: int
    matrix: tuple[tuple[float, ...], ...]  # bytes from row to column, folded if ranks are many


@dataclass(frozen=True)
class Launch:
    launch_id: str
    results_file: str
    completed: bool
    facts: dict[str, str]
    warnings: list[str]
    traffic: list[Traffic]
    networks: list[Network]
    samples_file: Path | None
    timeline_file: Path | None
    library: str = ""
    hosts: tuple[str, ...] = ()


def library_name(mpi_version: str) -> str:
    """`MPICH 5.0.2`, from the whole line that the library gives."""
    match = re.match(r"(.*?)\s+(?:v|Version\s*:?\s*)?(\d+(?:\.\d+)+\w*)", mpi_version)
    return f"{match[1]} {match[2]}" if match else shorten(mpi_version)


def metadata_path(results: Path) -> Path:
    return results.with_suffix(".meta.json")


def read_launches(results: Path) -> list[Launch]:
    """The launches that wrote a result file, oldest first."""
    document = read_document(metadata_path(results), "collbench-results")
    launches = [_launch(node, results) for node in (*document["earlier_launches"], document)]
    # A launch that was cut short leaves no gap once the sweep has been resumed to its end.
    whole = document["sweep_completed"].value
    if whole is False or (whole is None and any(not launch.completed for launch in launches)):
        cause = document["stopped_by"].text()
        stopped = f" (stopped by {cause})" if cause else ""
        launches[-1].warnings.append(f"The run did not complete{stopped}, so cells may be missing.")
    return launches


def _launch(node: JsonValue, results: Path) -> Launch:
    def beside_results(key: str) -> Path | None:
        return results.parent / node[key].text() if node[key].text() else None

    return Launch(
        launch_id=node["launch_id"].text(),
        results_file=results.name,
        completed=node["completed"].value is not False,
        facts=_facts(node),
        warnings=_warnings(node),
        traffic=[_traffic(entry) for entry in node["traffic"]],
        networks=[read_network(entry) for entry in node["networks"]],
        samples_file=beside_results("samples_file"),
        timeline_file=beside_results("timeline_file"),
        library=library_name(node["mpi_version"].text()),
        hosts=tuple(dict.fromkeys(host.text() for host in node["hosts"])),
    )


def _facts(node: JsonValue) -> dict[str, str]:
    facts = {label: node[key].text() for label, key in _FACTS.items()}
    for label, key in (("Hosts", "hosts"), ("Binding", "binding")):
        facts[label] = some_of(list(dict.fromkeys(item.text() for item in node[key])), 16)
    clock_error_us = node["clock_error_us"].optional_number()
    if clock_error_us is not None:
        facts["Clock error"] = format_time(clock_error_us)
    return {label: fact for label, fact in facts.items() if fact}


def _warnings(node: JsonValue) -> list[str]:
    warnings = [warning.text() for warning in node["warnings"]]
    already_said = any("cores" in warning for warning in warnings)
    if node["oversubscribed"].value is True and not already_said:
        warnings.append("There were more ranks than cores: short times measure the scheduler.")
    return warnings


def _traffic(node: JsonValue) -> Traffic:
    matrix = tuple(tuple(cell.number() for cell in row) for row in node["matrix"])
    if len({len(row) for row in matrix}) != 1 or min(map(len, matrix)) == 0:
        raise node["matrix"].fault("rows of equal length")
    if min(map(min, matrix)) < 0:
        raise node["matrix"].fault("free of negative cells")
    return Traffic(node["pattern"].text(), node["ranks"].count(1), node["bytes"].count(), matrix)
