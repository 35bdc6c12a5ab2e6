"""ci/layers.py, on small trees that each have one include."""

import subprocess
import sys
from pathlib import Path

import pytest

LAYERS = Path(__file__).parents[2] / "ci/layers.py"
HEADERS = {
    "collectives/base/units.hpp": "",
    "collectives/runtime/clock.hpp": "#include <mpi.h>\n",
    "collectives/api/include/collbench/collbench.hpp": "",
    "harness/row.hpp": "",
    "benchmarks/table.hpp": "",
}


@pytest.fixture
def check(tmp_path):
    def run(source, include):
        for name, text in {**HEADERS, source: f"// A file.\n#include {include}\n"}.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)
        command = [sys.executable, LAYERS, tmp_path]
        return subprocess.run(command, capture_output=True, text=True, check=False, timeout=60)

    return run


@pytest.mark.parametrize(
    ("source", "include"),
    [
        ("collectives/model/a.cpp", '"collectives/base/units.hpp"'),
        ("collectives/trace/record/a.cpp", "<mpi.h>"),
        ("collectives/base/tests/a.cpp", '"harness/row.hpp"'),
        ("benchmarks/a.cpp", '"harness/row.hpp"'),
    ],
)
def test_allowed(check, source, include):
    done = check(source, include)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize(
    ("source", "include", "message"),
    [
        ("collectives/model/a.cpp", '"collectives/runtime/clock.hpp"', ":2: collectives/model may"),
        ("harness/a.hpp", '"../benchmarks/table.hpp"', ":2: harness may not"),
        ("collectives/preload/a.cpp", "<collbench/collbench.hpp>", ":2: collectives/preload may"),
        ("collectives/algorithms/a.cpp", "<mpi.h>", ":2: this folder builds without MPI"),
        ("collectives/trace/read/a.cpp", '"collectives/runtime/clock.hpp"', ":2: this folder"),
        ("collectives/new/a.cpp", "<vector>", ": its folder is in no layer"),
    ],
)
def test_refused(check, source, include, message):
    done = check(source, include)
    assert done.returncode == 1
    assert done.stdout.startswith(source + message)
