import json
import re
import shutil
import signal

import pytest
from programs import APPLICATIONS, compile_fortran, compile_with, report_in


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return compile_with("mpicc", tmp_path_factory.mktemp("c") / "a", APPLICATIONS / "profiled.c")


def own_lines(done):
    return [line for line in done.stderr.splitlines() if line.startswith("collbench: ")]


def test_the_profile_holds_the_calls_as_they_were_made(collbench, program, tmp_path):
    done = collbench("exec", "--profile", "p.json", "--report", "--", program, ranks=4)
    assert done.returncode == 0, done.stderr
    profile = json.loads((tmp_path / "p.json").read_text())
    cells = {
        (cell["collective"], *profile["communicators"][cell["communicator"]]): cell
        for cell in profile["cells"]
    }
    world = (0, 1, 2, 3)
    assert {key: (cell["calls"], cell["from"], cell["bytes"]) for key, cell in cells.items()} == {
        ("allreduce", 2, 0): (3, 256, 2400),
        ("allreduce", 3, 1): (3, 256, 2400),
        ("allreduce", 3, 2, 1, 0): (3, 256, 4800),
        ("alltoallv", *world): (6, 1024, 4 * (4 * sum(range(300, 306)) + 6 * 3 * 6)),
        ("bcast", *world): (1, 32, 40),
        ("allgatherv", *world): (1, 8, 24),
        ("gatherv", *world): (1, 8, 24),
        ("scan", *world): (1, 8, 32),
        ("barrier", *world): (1, 0, 0),
    }

    def having(field, value):
        return {key[0] for key, cell in cells.items() if cell[field] == value}

    assert having("in_place", True) == {"allreduce", "gatherv"}
    assert having("contiguous", False) == {"bcast"}
    assert having("counts_change", True) == {"alltoallv"}
    assert having("element_size", 4) == {"allreduce", "scan"}
    assert cells[("bcast", *world)]["roots"] == [[3, 1]]
    assert cells[("allgatherv", *world)]["samples"][0]["shares"] == [4, 0, 12, 8]
    gathered = cells[("gatherv", *world)]["samples"][0]["transfers"]
    assert gathered == [[0, 2, 4], [2, 2, 12], [3, 2, 8]]
    assert profile["point_to_point_seconds"] > 0
    assert "better collectives" in done.stderr
    assert report_in(done.stderr)["alltoallv"] == (0, 24, 0, "")
    assert "24 passed on because nothing of ours was asked for" in done.stderr
    assert re.search(r"seconds a rank: 0\.0+ handled, [\d.]*[1-9]\d* passed on", done.stderr)


def test_without_a_file_a_short_run_between_nodes_measures_nothing(collbench, program, tmp_path):
    cluster = {"format": "collbench-cluster", "format_version": 1, "link_mbit": [1000] * 4}
    (tmp_path / "c.json").write_text(json.dumps(cluster))
    done = collbench("lab", "--cluster", "c.json", "--", "exec", "--report", "--", program)
    if "the lab cannot run" in done.stderr or "the lab needs" in done.stderr:
        pytest.skip(done.stderr.splitlines()[-1])
    assert done.returncode == 0, done.stderr
    assert report_in(done.stderr)["alltoallv"] == (0, 24, 0, "")
    assert "24 passed on because the run has been too short" in done.stderr


def test_fortran_calls_are_profiled_once(collbench, tmp_path):
    compile_fortran(tmp_path / "a", "collectives.F90", "MPI_F08")
    done = collbench("exec", "--profile", "p.json", "--", "a", ranks=2)
    assert done.returncode == 0, done.stderr
    calls = {
        c["collective"]: c["calls"] for c in json.loads((tmp_path / "p.json").read_text())["cells"]
    }
    assert (calls["bcast"], calls["alltoallw"], calls["reduce_scatter"]) == (1, 1, 1)


def test_a_script_gets_the_settings_and_keeps_its_own_preload(collbench, build, tmp_path):
    def settings(*flags):
        done = collbench("exec", *flags, "--", "env", env={"LD_PRELOAD": "libm.so.6"})
        found = dict(
            re.findall(r"^(LD_PRELOAD|COLLBENCH_(?:AUTO|TRACE|PROFILE))=(.*)", done.stdout, re.M)
        )
        assert found.pop("LD_PRELOAD") == f"{build}/lib/libcollbench_preload.so:libm.so.6"
        return found

    assert settings() == {"COLLBENCH_AUTO": "1"}
    assert settings("--trace", "t") == {"COLLBENCH_TRACE": str(tmp_path / "t")}


def test_the_status_and_signals_are_the_programs(collbench):
    assert collbench("exec", "--", "sh", "-c", "exit 7", "--help").returncode == 7
    for number in signal.SIGTERM, signal.SIGXFSZ:
        script = f"ulimit -c 0; kill -{number.value} $$"
        assert collbench("exec", "--", "sh", "-c", script).returncode == -number


def test_an_installation_whose_path_has_a_space_works(launch, build, program, tmp_path):
    for part in "bin/collbench", "lib/libcollbench_preload.so":
        (tmp_path / "my tools" / part).parent.mkdir(parents=True)
        shutil.copy(build / part, tmp_path / "my tools" / part)
    done = launch("my tools/bin/collbench", "exec", "--report", "--", program, 3, ranks=4)
    assert done.returncode == 3
    assert sum(report_in(done.stderr)["bcast"][:2]) == 4


def test_a_launch_that_cannot_start_gets_one_message(collbench):
    done = collbench("exec", "--", "./absent", ranks=3)
    assert done.returncode == 2
    assert own_lines(done) == ["collbench: cannot find the program './absent'"]


def test_a_program_with_another_mpi_gets_one_message(collbench, tmp_path):
    (tmp_path / "other.c").write_text("void MPI_Init() {} void PMPI_Get_library_version() {}")
    (tmp_path / "main.c").write_text("void MPI_Init(); int main() { MPI_Init(); }")
    other = compile_with("cc", tmp_path / "libother.so", "-shared", "-fPIC", tmp_path / "other.c")
    done = collbench(
        "exec", "--", compile_with("cc", tmp_path / "a", tmp_path / "main.c", other), ranks=2
    )
    (message,) = own_lines(done)
    assert done.returncode == 2
    assert "a uses another MPI" in message and "libother.so" in message


def test_bad_programs_and_files_are_refused_by_name(collbench, tmp_path):
    (tmp_path / "start.c").write_text("void _start() {}")
    compile_with("cc", tmp_path / "static", "-static", "-nostdlib", tmp_path / "start.c")
    (tmp_path / "own.c").write_text("void PMPI_Init() {} int main() { PMPI_Init(); }")
    compile_with("cc", tmp_path / "own", tmp_path / "own.c")
    compile_with("cc", tmp_path / "exports", "-rdynamic", "-s", tmp_path / "own.c")
    for words, cause in [
        (["--", "./static"], "./static is linked statically"),
        (["--", "./own"], "./own has its MPI linked in statically"),
        (["--", "./exports"], "./exports has its MPI linked in statically"),
        (["--", "start.c"], "'start.c' is not a program"),
        ([], "no program was given"),
        (["--tuning", "start.c", "--", "true"], "start.c: not JSON"),
        (["--platform", "absent.json", "--", "true"], "absent.json"),
        (["--profile", "start.c", "--", "true"], "start.c exists and is not a profile"),
        (["--profile", "absent/p.json", "--", "true"], "absent/p.json"),
    ]:
        done = collbench("exec", *words)
        (message,) = own_lines(done)
        assert (done.returncode, cause in message) == (2, True), message
