"""The file of `collbench check --json`."""

from dataclasses import dataclass
from pathlib import Path

from collbench_report.files.document import JsonValue, read_document
from collbench_report.files.metadata import library_name

Matrix = tuple[tuple[float, ...], ...]


@dataclass(frozen=True)
class CheckFinding:
    what: str
    text: str
    ranks: frozenset[int]


@dataclass(frozen=True)
class CheckedNode:
    host: str
    ranks: frozenset[int]


@dataclass(frozen=True)
class CheckedCollective:
    name: str
    bytes: int
    native_us: float
    auto_us: float
    bound_us: float | None
    variant: str


@dataclass(frozen=True)
class Check:
    source: str
    cluster: str
    library: str
    started: str
    completed: bool
    findings: list[CheckFinding]
    not_tested: list[str]
    nodes: list[CheckedNode]
    collectives: list[CheckedCollective]
    # From row to column. Empty if they were not measured.
    one_way_us: Matrix
    mbit_s: Matrix


def read_check(path: Path) -> Check:
    document = read_document(path, "collbench-check")
    nodes = [CheckedNode(node["host"].text(), _ranks(node)) for node in document["nodes"]]
    return Check(
        source=document["source"].text(),
        cluster=document["cluster"].text(),
        library=library_name(document["mpi_version"].text()),
        started=document["started"].text(),
        completed=document["completed"].value is not False,
        findings=[
            CheckFinding(entry["what"].text(), entry["text"].text(), _ranks(entry))
            for entry in document["findings"]
        ],
        not_tested=[entry.text() for entry in document["not_tested"]],
        nodes=nodes,
        collectives=[_collective(entry) for entry in document["collectives"]],
        one_way_us=_matrix(document["pair_one_way_us"], len(nodes)),
        mbit_s=_matrix(document["pair_mbit_s"], len(nodes)),
    )


def _ranks(entry: JsonValue) -> frozenset[int]:
    return frozenset(rank.count() for rank in entry["ranks"])


def _collective(entry: JsonValue) -> CheckedCollective:
    if entry["auto_us"].number() <= 0:
        raise entry["auto_us"].fault("a time")
    return CheckedCollective(
        name=entry["collective"].text(),
        bytes=entry["bytes"].count(),
        native_us=entry["native_us"].number(),
        auto_us=entry["auto_us"].number(),
        bound_us=entry["bound_us"].optional_number(),
        variant=entry["variant"].text(),
    )


def _matrix(field: JsonValue, nodes: int) -> Matrix:
    matrix = tuple(tuple(cell.number() for cell in row) for row in field)
    if matrix and {len(matrix), *map(len, matrix)} != {nodes}:
        raise field.fault("a row and a column for each node")
    return matrix
