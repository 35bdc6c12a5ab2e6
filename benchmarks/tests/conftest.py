import csv
import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
MPI_ENVIRONMENT = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
    # After a failure Open MPI would wait a second before each signal.
    "OMPI_MCA_odls_base_sigkill_timeout": "0",
}


@pytest.fixture(scope="session")
def build():
    return Path(os.environ.get("COLLBENCH_BUILD", ROOT / "build")).resolve()


@pytest.fixture
def launch(tmp_path):
    """Runs a command in the test's folder, under mpirun if given ranks; `env` is for the ranks."""

    def run(*words, ranks=None, env=None, outer_env=None, timeout=120):
        command = ["env", *(f"{name}={value}" for name, value in (env or {}).items()), *words]
        if ranks:
            command = ["mpirun", "-np", ranks, *command]
        return subprocess.run(
            [str(word) for word in command],
            capture_output=True,
            text=True,
            timeout=timeout,
            cwd=tmp_path,
            env=os.environ | MPI_ENVIRONMENT | (outer_env or {}),
            stdin=subprocess.DEVNULL,
        )

    return run


@pytest.fixture
def collbench(build, launch):
    return lambda *words, **options: launch(build / "bin" / "collbench", *words, **options)


@pytest.fixture
def rows(tmp_path):
    return lambda name: list(csv.DictReader((tmp_path / name).read_text().splitlines()))


@pytest.fixture
def measure(collbench, rows):
    """The rows of a `collbench run` that must succeed."""

    def run(*words, ranks=2, **options):
        done = collbench("run", *words, "-o", "out.csv", "--force", ranks=ranks, **options)
        assert done.returncode == 0, done.stdout + done.stderr
        return rows("out.csv")

    return run
