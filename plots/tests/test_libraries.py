import json
import re

import pytest
from builders import cell, drawings, saved, timing

from collbench_report.analysis.advice import advise
from collbench_report.cli import main
from collbench_report.files.metadata import library_name
from collbench_report.report.tables import winner_tables


@pytest.mark.parametrize(
    ("version", "name"),
    [
        ("Open MPI v4.1.4, package: Debian OpenMPI, ident: 4.1.4", "Open MPI 4.1.4"),
        ("MPICH Version:      5.0.2", "MPICH 5.0.2"),
        ("SMPI Version 3.32. Copyright The Simgrid Team", "SMPI 3.32"),
        ("Intel(R) MPI Library 2021.11 for Linux* OS", "Intel(R) MPI Library 2021.11"),
        ("Ours", "Ours"),
    ],
)
def test_a_library_is_named_with_its_version(version, name):
    assert library_name(version) == name


def launch_under(folder, name, version, native_us, **case):
    rows = [
        timing(variant, time_us * size, bytes=size, launch_id=name, **case)
        for size in (1, 2)
        for variant, time_us in (("native", native_us), ("native-ring", 20), ("pipeline", 10))
    ]
    meta = {"format": "collbench-results", "format_version": 1, "launch_id": name}
    meta |= {"mpi_version": version, "hosts": ["alpha", "beta", "gamma"]}
    (folder / f"{name}.meta.json").write_text(json.dumps(meta))
    return saved(folder / f"{name}.csv", rows)


def test_libraries_stand_side_by_side_and_are_no_repeated_launch(tmp_path, page):
    html = page(
        launch_under(tmp_path, "a", "Open MPI v5.0.1, x", 70),
        launch_under(tmp_path, "b", "MPICH Version: 5.0.2", 30),
    )
    table = html[html.index('id="libraries"') : html.index('id="findings"')]
    assert re.findall(r">(Open MPI 5.0.1|MPICH 5.0.2|[37]0 µs)<", table)[:4] == [
        *("Open MPI 5.0.1", "70 µs"),
        *("MPICH 5.0.2", "30 µs"),
    ]
    assert "launch 2" not in html


@pytest.mark.parametrize(
    ("case", "cluster"), [({"cluster": "racks16"}, "racks16"), ({"source": "measured"}, "alpha")]
)
def test_every_figure_names_its_mpi_and_cluster(tmp_path, case, cluster):
    files = [launch_under(tmp_path, n, f"MPICH Version: {n}.0", 50, **case) for n in ("4", "5")]
    words = ["plot", *map(str, files), "-o", str(tmp_path / "r"), "--max-figures", "3"]
    assert main(words) == 0
    figures = {path.name: path.read_text() for path in (tmp_path / "r").glob("*.svg")}
    assert sum("mpi-libraries" in name for name in figures) == 2
    assert all(re.search(r"MPICH [45]\.0", svg) and cluster in svg for svg in figures.values())


def test_a_time_under_the_bound_is_explained():
    def notes(time_us):
        return {drawing.heading.note for drawing in drawings([timing("a", time_us, bound_us=100)])}

    assert notes(101) == {""}
    assert all("16 KiB at once" in note for note in notes(99))


def test_a_win_of_auto_goes_to_the_variant_that_ran():
    auto = timing("auto", 9.9, detail="chain by model: 4 segments", verdict="winner")
    both = cell(auto, timing("chain", 10, verdict="tie"), timing("native", 30))
    assert (both.winner.variant, both.ties) == ("chain", [auto])
    assert [advice.variant for advice in advise([both])] == ["chain"]
    (row,) = winner_tables([cell(auto, timing("native", 30))], 10)[0].rows
    assert row["Winner"].value == "chain (auto)"
