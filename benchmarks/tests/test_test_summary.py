"""ci/test names what it skipped. Here it runs on a stand-in project, with the real test runners."""

import os
import re
import shutil
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
GOOGLETEST_REPORT = """<testsuites><testsuite>
<testcase classname="Trace" name="OfC" result="completed"/>
<testcase classname="Trace" name="DISABLED_Huge" result="suppressed"/>
<testcase classname="Trace" name="OfFortran" result="skipped">
<skipped message="trace_test.cpp:86&#x0A;mpifort does not work here"/></testcase>
</testsuite></testsuites>"""
NOTHING_TO_INSTALL = """
require_build_packages() { :; }
prefer() { :; }
python_environment() { :; }
configure() { :; }
build() { :; }
"""


@pytest.fixture
def ci_test(launch, tmp_path):
    shutil.copytree(ROOT / "ci", tmp_path / "ci")
    with (tmp_path / "ci/common.sh").open("a") as common:
        common.write(NOTHING_TO_INSTALL)
    for folder in re.search(r"for folder in (.*); do", (ROOT / "ci/test").read_text())[1].split():
        (tmp_path / folder).mkdir(parents=True)
        (tmp_path / folder / "test_it.py").write_text("def test_one(): pass\n")
    (tmp_path / "build").mkdir()
    (tmp_path / "report.xml").write_text(GOOGLETEST_REPORT)

    def run(program_ends_with):
        script = f"mkdir -p test-reports; cp ../report.xml test-reports/c.xml; {program_ends_with}"
        (tmp_path / "build/CTestTestfile.cmake").write_text(f'add_test(c sh -c "{script}")\n')
        path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
        return launch("ci/test", env={"COLLBENCH_BUILD": tmp_path / "build", "PATH": path})

    return run


def test_skipped_tests_are_named_and_counted(ci_test, tmp_path):
    suites = sorted(tmp_path.glob("**/test_it.py"))
    with suites[0].open("a") as file:
        file.write("def test_lab(): __import__('pytest').skip('the lab needs tc')\n")
    done = ci_test("true")
    assert done.returncode == 0, done.stdout + done.stderr
    *_, first, second, count = done.stdout.splitlines()
    assert count == f"{len(suites) + 1} passed, 0 failed, 2 skipped"
    assert "test_lab (the lab needs tc)" in first + second
    assert "c: Trace.OfFortran (mpifort does not work here)" in first + second
    assert "All tests passed" not in done.stderr


def test_a_program_that_fails_outside_its_tests_is_counted(ci_test):
    done = ci_test("exit 3")
    assert done.returncode == 1
    assert done.stdout.endswith(" passed, 1 failed, 1 skipped\n")
