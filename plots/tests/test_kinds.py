"""The `kind` and `memory` columns decide, and no name of a variant or a collective does."""

import csv

import pytest

from collbench_report.analysis.cells import cells_of
from collbench_report.analysis.expectations import find_all
from collbench_report.cli import main
from collbench_report.files.results import KEY_COLUMNS, RESULT_COLUMNS, read_results

# Each name is one that a file without the column would take for another kind.
MISLEADING = {
    "native": ("speed-aware", 1),
    "auto": ("textbook", 2),
    "ring": ("library", 3),
    "shared": ("library-forced", 4),
    "linear": ("automatic", 5),
    "native-x": ("shared-memory", 6),
}


def write(path, rows):
    rows = [{"collective": "scan", "ranks": 4, "bytes": 8, "status": "ok"} | row for row in rows]
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, dict.fromkeys((*rows[0], *KEY_COLUMNS, *RESULT_COLUMNS)))
        writer.writeheader()
        writer.writerows(rows)
    return path


def sweep(path, sizes, slowdown=1):
    common = {"source": "simulated", "launch_id": "a", "a_later_column": "x"}
    return write(
        path,
        [
            {"variant": name, "kind": kind, "bytes": size, "median_us": slowdown * cost * size}
            | common
            for size in sizes
            for name, (kind, cost) in MISLEADING.items()
        ],
    )


def test_the_column_decides_and_not_the_name(tmp_path):
    (cell,) = cells_of(read_results(sweep(tmp_path / "r.csv", [8])))
    assert cell.baseline.variant == "ring"
    assert [finding.slow.variant for finding in find_all([cell])] == ["linear"]


def test_a_file_without_the_column_has_the_released_kinds(tmp_path):
    kinds = {
        "native": "library",
        "native-chain:segment=16K": "library-forced",
        "auto": "automatic",
        "shared": "shared-memory",
        "two-level-shared": "shared-memory",
        "knomial:radix=4": "textbook",
        "pipeline": "speed-aware",
        "delay": "speed-aware",
    }
    path = write(tmp_path / "r.csv", [{"variant": name, "median_us": 1} for name in kinds])
    assert {row.variant: row.kind.value for row in read_results(path)} == kinds


def test_an_unknown_kind_is_named(tmp_path, refusal):
    path = write(tmp_path / "r.csv", [{"variant": "a", "kind": "quick", "median_us": 1}])
    assert "line 2: kind 'quick' is not one of" in refusal("fit", path)


@pytest.mark.parametrize(("memory", "status"), [("host", 0), ("", 0), ("device", 2)])
def test_memory_is_part_of_the_case_and_host_by_default(tmp_path, memory, status):
    row = {"variant": "a", "median_us": 1, "source": "simulated"}
    base, new = (
        write(tmp_path / "a.csv", [row]),
        write(tmp_path / "b.csv", [row | {"memory": memory}]),
    )
    assert main(["compare", str(base), str(new)]) == status


def test_an_unknown_collective_is_plotted_compared_and_fitted(tmp_path, capsys):
    sizes = [8, 64, 512, 4096]
    base, new = sweep(tmp_path / "a.csv", sizes), sweep(tmp_path / "b.csv", sizes, slowdown=2)
    assert main(["plot", str(base), "-o", str(tmp_path), "--max-figures", "2"]) == 0
    assert len(list(tmp_path.glob("scan-speed-up-over-ring-*.svg"))) == 1
    assert main(["compare", str(base), str(new)]) == 1
    assert main(["fit", str(base), "-a", "ring"]) == 0
    printed = capsys.readouterr().out
    assert "Regression in 24 cases" in printed
    assert "T = 3 n" in printed
