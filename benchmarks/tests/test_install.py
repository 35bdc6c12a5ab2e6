"""The packages do the main job away from the checkout. test_library.py covers find_package."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

PLOTS = Path(__file__).parents[2] / "plots"
BCAST = ("run", "bcast", "-a", "native,binomial", "-m", "1K", "-i", 2, "-x", 0, "-o", "r.csv")


def output_of(*words, cwd=None):
    done = subprocess.run(words, capture_output=True, text=True, timeout=120, cwd=cwd)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def package(build, generator, folder, suffix):
    output_of("cpack", "-G", generator, "-B", folder, cwd=build)
    (made,) = folder.glob(f"collbench*{suffix}")
    return made


@pytest.fixture(scope="module")
def prefix(build, tmp_path_factory):
    folder = tmp_path_factory.mktemp("archive") / "unpacked here"
    folder.mkdir()
    archive = package(build, "TGZ", folder.parent, ".tar.gz")
    output_of("tar", "--strip-components=1", "-xf", archive, cwd=folder)
    return folder


@pytest.mark.parametrize(("testbed", "source"), [("lab", "lab"), ("sim", "simulated")])
def test_the_archive_runs_the_testbeds(prefix, build, launch, rows, testbed, source):
    if testbed == "sim" and not (build / "lib" / "collbench_sim.so").exists():
        pytest.skip("built without SimGrid")
    done = launch(
        prefix / "bin/collbench", testbed, "--cluster=uniform8", "--ranks=2", "--", *BCAST
    )
    if "the lab cannot run" in done.stderr or "the lab needs" in done.stderr:
        pytest.skip(done.stderr.splitlines()[-1])
    assert done.returncode == 0, done.stderr
    assert [(row["source"], row["status"]) for row in rows("r.csv")] == [(source, "ok")] * 2


def test_the_archives_preload_handles_calls(prefix, launch):
    # LD_PRELOAD splits at spaces, so the library is found by name.
    env = {"LD_LIBRARY_PATH": prefix / "lib", "LD_PRELOAD": "libcollbench_preload.so"}
    env |= {"COLLBENCH_FORCE": "bcast=chain", "COLLBENCH_REPORT": 1}
    done = launch(prefix / "bin/collbench-application", "-m", 8, "-i", 2, ranks=2, env=env)
    assert done.returncode == 0, done.stderr
    assert "collbench: bcast: 6 handled" in done.stderr


def test_the_report_from_a_git_url_plots_the_archives_results(prefix, launch, tmp_path):
    if not shutil.which("git"):
        pytest.skip("needs git")
    pytest.importorskip("setuptools", minversion="70.1")
    # A repository of the working files, which need not be committed or even be in git.
    repository, site = tmp_path / "repository", tmp_path / "site"
    leftovers = shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "build")
    shutil.copytree(PLOTS, repository / "plots", ignore=leftovers)
    git = ("git", "-c", "user.name=test", "-c", "user.email=", "-c", "commit.gpgsign=false")
    for words in (["init"], ["add", "."], ["commit", "--no-verify", "-m", "Add plots"]):
        output_of(*git, *words, cwd=repository)
    offline = ("--no-index", "--no-deps", "--no-build-isolation", "--no-compile")
    url = f"git+{repository.as_uri()}#subdirectory=plots"
    output_of(sys.executable, "-m", "pip", "install", *offline, "--target", site, url)

    def files_in(folder):
        return {path.relative_to(folder) for path in (folder / "collbench_report").rglob("*")}

    assert files_in(site) == files_in(repository / "plots/src")
    assert launch(prefix / "bin/collbench", *BCAST, ranks=2).returncode == 0
    words = ("plot", "r.csv", "-o", "report", "--max-figures", 1)
    done = launch(site / "bin/collbench-report", *words, env={"PYTHONPATH": site})
    assert done.returncode == 0, done.stderr
    assert "binomial" in (tmp_path / "report/index.html").read_text()


def test_the_debian_package_names_what_it_needs(build, tmp_path):
    if not all(map(shutil.which, ["dpkg-shlibdeps", "file"])):
        pytest.skip("needs dpkg-dev and file")
    linked = output_of("ldd", build / "bin/collbench").splitlines()
    paths = [line.split()[2] for line in linked if "=>" in line]
    if not all(path.startswith(("/lib", "/usr/lib")) for path in paths):
        pytest.skip("built with libraries that are not the distribution's")
    made = package(build, "DEB", tmp_path, ".deb")
    needs = output_of("dpkg-deb", "--field", made, "Depends")
    assert all(name in needs for name in ("libbenchmark", "libstdc++", "libc6")), needs
    assert {"openmpi-bin", "mpich"} & set(needs.strip().split(", "))
    if (build / "lib" / "collbench_sim.so").exists():
        assert "libsimgrid" in needs
        assert "libsimgrid-dev" in output_of("dpkg-deb", "--field", made, "Recommends")
