import csv
import json
import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[3]


@pytest.fixture(scope="session")
def program():
    return Path(os.environ.get("COLLBENCH_BUILD", ROOT / "build")).resolve() / "bin" / "collbench"


@pytest.fixture(scope="session")
def collbench(program):
    def run(*words, program=program, **options):
        command = [program, *map(str, words)]
        return subprocess.run(command, capture_output=True, text=True, timeout=120, **options)

    return run


@pytest.fixture
def cluster(tmp_path):
    def write(**fields):
        path = tmp_path / "my cluster.json"
        path.write_text(json.dumps({"format": "collbench-cluster", "format_version": 1, **fields}))
        return path

    return write


@pytest.fixture(scope="session")
def rows():
    return lambda path: list(csv.DictReader(path.read_text().splitlines()))


@pytest.fixture(scope="session")
def processes_with():
    """The ids of the live processes that have inherited an environment variable's value."""

    def has(process, value):
        try:
            return value.encode() in (process / "environ").read_bytes()
        except OSError:
            return False

    return lambda value: [p.name for p in Path("/proc").glob("[0-9]*") if has(p, value)]
