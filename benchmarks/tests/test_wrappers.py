"""The preload's wrappers in each language, and beside a profiler that is loaded after it."""

import re
import sys
from collections import Counter

import pytest
from programs import APPLICATIONS, FORTRAN_BINDINGS, compile_fortran, compile_with, report_in

SETTINGS = {"COLLBENCH_FORCE": "allreduce=ring", "COLLBENCH_REPORT": 1, "COLLBENCH_TRACE": "trace"}
# Rank 0's lines for traced.F90, without their times.
FORTRAN_TRACE = """\
receive 0 -1 -1 1
send 0 1 11 4 1 0
received 1 1 11
receive 0 1 12 3
send 0 1 12 8 0 0
received 3 1 12
send 0 1 13 12 0 4
probe 0 1 13
receive 0 1 13 6
received 6 1 13
sent 4
communicator 2 0 -1 1 1 -1 2
new_communicator 0 0 0 1 1
barrier 2 0 0 1 1
bcast 2 1 16 1 1
allreduce 2 0 12 4 1
alltoallw 0 0 0 1 1 0 8 1 8
unmodelled MPI_File_open
unmodelled MPI_File_close
""".splitlines()


def traced_calls(folder):
    lines = (folder / "trace" / "rank-0.trace").read_text().splitlines()
    first = [line.split()[0] for line in lines].index("start") + 1
    return [line.rsplit(maxsplit=2)[0] for line in lines[first:-1]]


def profiled_calls(done):
    return Counter(re.findall(r"^saw (\w+)$", done.stdout, re.M))


@pytest.fixture(scope="module")
def profiler(tmp_path_factory):
    library = tmp_path_factory.mktemp("profiler") / "profiler.so"
    return compile_with("mpicc", library, APPLICATIONS / "profiler.c", "-shared", "-fPIC")


@pytest.fixture
def before_profiler(build, profiler):
    return {"LD_PRELOAD": f"{build}/lib/libcollbench_preload.so:{profiler}"}


def test_a_profiler_sees_what_is_passed_on_and_nothing_else(
    preloaded, profiler, before_profiler, tmp_path
):
    program = compile_with("mpicc", tmp_path / "a", APPLICATIONS / "collectives.c")
    alone = profiled_calls(preloaded(program, LD_PRELOAD=profiler))
    assert {"Init", "Bcast", "Allreduce", "Finalize"} <= set(alone)
    assert profiled_calls(preloaded(program, **before_profiler)) == alone
    del alone["Allreduce"]
    assert profiled_calls(preloaded(program, **before_profiler, **SETTINGS)) == alone
    del alone["Bcast"]
    untraced = {"COLLBENCH_FORCE": "allreduce=ring,bcast=chain"}
    assert profiled_calls(preloaded(program, **before_profiler, **untraced)) == alone


def test_a_profiler_sees_mpi4py_calls_in_their_own_form(
    preloaded, profiler, before_profiler, mpi4py_program
):
    alone = profiled_calls(preloaded(*mpi4py_program, LD_PRELOAD=profiler))
    assert alone["Bcast"] + alone["Bcast_c"] >= 4
    forced = {"COLLBENCH_FORCE": "gather=linear"}
    assert profiled_calls(preloaded(*mpi4py_program, **before_profiler, **forced)) == alone


@pytest.mark.parametrize("binding", FORTRAN_BINDINGS)
def test_fortran_calls_are_traced_once_with_or_without_a_profiler(
    preloaded, before_profiler, tmp_path, binding
):
    program = compile_fortran(tmp_path / "a", "traced.F90", binding)
    preloaded(program, COLLBENCH_TRACE="plain/trace")
    assert traced_calls(tmp_path / "plain") == FORTRAN_TRACE
    assert (tmp_path / "made by fortran").exists()

    done = preloaded(program, **before_profiler, **SETTINGS)
    assert traced_calls(tmp_path) == FORTRAN_TRACE
    report = report_in(done.stderr)
    assert (report["bcast"], report["allreduce"]) == ((0, 2, 0, ""), (2, 0, 2, "ring"))
    seen = profiled_calls(done)
    assert [seen[name] for name in ("Init_thread", "Barrier", "Bcast", "Finalize")] == [1] * 4
    assert seen["Allreduce"] == 0


def test_fortran_in_a_library_that_python_opens_is_traced(preloaded, tmp_path):
    library = compile_fortran(tmp_path / "a.so", "traced.F90", "MPI_F08", "-shared", "-fPIC")
    script = "import ctypes, sys; ctypes.CDLL(sys.argv[1]).main(0, None)"
    preloaded(sys.executable, "-c", script, library, **SETTINGS)
    assert traced_calls(tmp_path) == FORTRAN_TRACE
