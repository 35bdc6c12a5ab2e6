"""The preload and the library beside a program's own communicators, callbacks and memory."""

import pytest
from conftest import ROOT
from programs import APPLICATIONS, FORTRAN_BINDINGS, compile_fortran, compile_with, report_in

MESSAGES = "bcast=binomial,allreduce=ring,reduce=binomial,gather=linear"
SHARED = "bcast=shared,allreduce=shared,reduce=shared,gather=shared"


def forcing(variants):
    return {"COLLBENCH_FORCE": variants, "COLLBENCH_REPORT": 1}


def calls(done):
    """How many were handled, and how many passed on."""
    lines = report_in(done.stderr).values()
    return sum(line[0] for line in lines), sum(line[1] for line in lines)


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return compile_with("mpicc", tmp_path_factory.mktemp("c") / "a", APPLICATIONS / "life_cycle.c")


@pytest.fixture(scope="module")
def linked_program(tmp_path_factory, build):
    words = ["-x", "c++", APPLICATIONS / "life_cycle.c", "-DOMPI_SKIP_MPICXX", "-lcollbench"]
    folders = [f"-I{ROOT}/collectives/api/include", f"-L{build}/lib", f"-Wl,-rpath,{build}/lib"]
    return compile_with("mpicxx", tmp_path_factory.mktemp("c") / "a", *words, *folders)


@pytest.mark.parametrize(
    ("case", "variants", "ranks"),
    [
        ("handle-used-again", MESSAGES, 2),
        ("attribute-order", MESSAGES, 2),
        ("free-order", SHARED, 2),
        ("idup", MESSAGES, 3),
        ("idup", SHARED, 5),
        ("finalize", SHARED, 2),
        ("contexts", MESSAGES, 2),
        ("contexts", SHARED, 2),
        ("memory", MESSAGES, 2),
    ],
    ids=lambda value: {MESSAGES: "messages", SHARED: "shared"}.get(value),
)
def test_a_legal_program_is_served(preloaded, program, case, variants, ranks):
    done = preloaded(program, case, ranks=ranks, **forcing(variants))
    assert done.stdout.count("ok") == ranks
    assert calls(done)[0] > 0


@pytest.mark.parametrize("case", ["freed-unseen", "random"])
def test_communicators_that_wait_for_an_engine_keep_to_the_life_cycle(preloaded, program, case):
    done = preloaded(program, case, ranks=3, COLLBENCH_AUTO=1, COLLBENCH_REPORT=1)
    assert done.stdout.count("ok") == 3
    assert calls(done)[0] > 0
    assert "passed on because too few have come to pay" in done.stderr


@pytest.mark.parametrize("binding", FORTRAN_BINDINGS)
def test_a_fortran_delete_callback_may_make_a_collective_call(preloaded, tmp_path, binding):
    program = compile_fortran(tmp_path / "a", "life_cycle.F90", binding)
    # Calls in the callbacks, and those on a communicator of one rank, go to the library.
    for case, handled in {"free": 2, "disconnect": 2, "idup": 6}.items():
        assert calls(preloaded(program, case, **forcing(MESSAGES)))[0] == 2 * handled, case


@pytest.mark.usefixtures("needs_open_mpi")
@pytest.mark.parametrize("case", ["idup", "finalize"])
def test_forced_library_algorithms_keep_to_the_life_cycle(preloaded, program, case):
    forced = "bcast=native-binomial,allreduce=native-ring"
    assert preloaded(program, case, ranks=3, **forcing(forced)).stdout.count("ok") == 3


@pytest.mark.parametrize(("seed", "ranks"), [(1, 2), (2, 3), (3, 4)])
@pytest.mark.parametrize("variants", [MESSAGES, SHARED], ids=["messages", "shared"])
def test_a_random_mix_of_calls_and_communicators(preloaded, program, seed, ranks, variants):
    done = preloaded(program, "random", seed, ranks=ranks, **forcing(variants))
    handled, passed_on = calls(done)
    assert handled > passed_on


@pytest.mark.parametrize(
    "case", ["handle-used-again", "free-order", "idup", "finalize", "contexts", "memory"]
)
def test_the_library_serves_them_without_the_preload(launch, linked_program, case):
    variants = SHARED if case == "free-order" else MESSAGES
    done = launch(linked_program, case, ranks=3, env=forcing(variants), timeout=60)
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("ok") == 3


@pytest.mark.parametrize("on_device", [[], [0], [1], [0, 1]], ids=str)
def test_all_ranks_pass_on_a_call_with_a_device_buffer(preloaded, build, tmp_path, on_device):
    source = APPLICATIONS / "device_buffers.c"
    mock = compile_with("mpicc", tmp_path / "mock.so", source, "-DMOCK_MPI", "-shared", "-fPIC")
    libraries = {"LD_PRELOAD": f"{build}/lib/libcollbench_preload.so:{mock}"}
    program = compile_with("mpicc", tmp_path / "a", source)
    done = preloaded(program, *on_device, **forcing(SHARED), **libraries)
    assert calls(done) == ((0, 8) if on_device else (8, 0))
