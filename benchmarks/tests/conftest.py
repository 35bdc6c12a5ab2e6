import contextlib
import csv
import os
import shutil
import signal
import subprocess
import time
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
    # It would end with this one anyway, after 0.2 s of looking for fabrics in each launch.
    "OMPI_MCA_pml": "ob1",
    # Open MPI 5 can spend a second of each launch on the other transports.
    "OMPI_MCA_btl": "self,vader",
}


@pytest.fixture(scope="session")
def build():
    return Path(os.environ.get("COLLBENCH_BUILD", ROOT / "build")).resolve()


@pytest.fixture(scope="session")
def is_open_mpi():
    version = subprocess.run(["mpirun", "--version"], capture_output=True, text=True, timeout=30)
    return "Open MPI" in version.stdout or "OpenRTE" in version.stdout


@pytest.fixture
def needs_open_mpi(is_open_mpi):
    if not is_open_mpi:
        pytest.skip("needs Open MPI's forced algorithms, rules or settings")


@pytest.fixture
def launch(tmp_path, build, is_open_mpi):
    """Runs a command in the test's folder, under mpirun if given ranks; `env` is for the ranks."""

    def run(*words, ranks=None, env=None, outer_env=None, timeout=120):
        env = env or {}
        if ranks and ranks > 2 and not is_open_mpi:
            # MPICH's waiting ranks keep their cores, unless they poll a socket under this library.
            preloads = (env.get("LD_PRELOAD", ""), build / "lib" / "libcollbench_yield.so")
            env = env | {"UCX_TLS": "tcp,self", "UCX_NET_DEVICES": "lo"}
            env["LD_PRELOAD"] = ":".join(map(str, filter(None, preloads)))
        command = ["env", *(f"{name}={value}" for name, value in env.items()), *words]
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
def preloaded(build, launch):
    """Runs a program that must succeed under the preload, and returns the finished process."""

    def run(*words, ranks=2, **variables):
        env = {"LD_PRELOAD": build / "lib" / "libcollbench_preload.so"} | variables
        done = launch(*words, ranks=ranks, env=env, timeout=60)
        assert done.returncode == 0, done.stdout + done.stderr
        return done

    return run


@pytest.fixture
def mpi4py_program(launch):
    # An mpi4py from elsewhere would be built for another MPI.
    python = Path(shutil.which("mpirun")).with_name("python3")
    if not python.exists() or launch(python, "-c", "import mpi4py").returncode != 0:
        pytest.skip(f"needs mpi4py in {python}")
    return [python, "-m", "mpi4py", Path(__file__).parent / "applications" / "collectives.py"]


class Job:
    """A `collbench run` on 2 ranks in the background, which leaves nothing outside its folder."""

    def __init__(self, program, words, folder, command="run"):
        self.folder = folder
        for stale in folder.glob("rank.*"):
            stale.unlink()
        signed = ["sh", "-c", 'echo $$ > "rank.${OMPI_COMM_WORLD_RANK:-$PMI_RANK}"; exec "$@"', "-"]
        scratch = {"TMPDIR": str(folder), "OMPI_MCA_btl_vader_backing_directory": str(folder)}
        self.mpirun = subprocess.Popen(
            [str(word) for word in ("mpirun", "-np", 2, *signed, program, command, *words)],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
            cwd=folder,
            env=os.environ
            | MPI_ENVIRONMENT
            | scratch
            | {"OMPI_MCA_odls_base_sigkill_timeout": "1"},
        )

    def wait_until(self, condition):
        deadline = time.monotonic() + 60
        while not condition():
            assert self.mpirun.poll() is None, self.mpirun.stderr.read()
            assert time.monotonic() < deadline
            time.sleep(0.002)

    def wait_for_rows(self, name, count):
        path = self.folder / name
        self.wait_until(lambda: path.exists() and path.read_bytes().count(b"\n") > count)

    def wait_for_opening(self, name):
        def is_open():
            try:
                descriptors = Path("/proc", (self.folder / "rank.0").read_text().strip(), "fd")
                return any(link.readlink().name == name for link in descriptors.iterdir())
            except OSError:
                return False

        self.wait_until(is_open)

    def send(self, number, *victims):
        """Each victim is "mpirun" or a rank."""
        files = {rank: self.folder / f"rank.{rank}" for rank in victims if rank != "mpirun"}
        self.wait_until(lambda: all(f.exists() and f.stat().st_size for f in files.values()))
        for victim in victims:
            with contextlib.suppress(ProcessLookupError):
                os.kill(
                    int(files[victim].read_text()) if victim in files else self.mpirun.pid, number
                )

    def finish(self):
        """Its exit status and what it said."""
        said = self.mpirun.communicate(timeout=60)[1]
        return self.mpirun.returncode, said


@pytest.fixture
def start(build, tmp_path):
    jobs = []

    def begin(*words, **options):
        jobs.append(Job(build / "bin" / "collbench", words, tmp_path, **options))
        return jobs[-1]

    yield begin
    for job in jobs:
        if job.mpirun.poll() is None:
            job.mpirun.send_signal(signal.SIGTERM)
            job.finish()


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
