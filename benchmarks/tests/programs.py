"""Building the programs in applications/, and reading the preload's report on them."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

APPLICATIONS = Path(__file__).parent / "applications"
FORTRAN_BINDINGS = ["MPIF_H", "MPI", "MPI_F08"]


def report_in(text):
    """Per collective: calls handled, calls passed on, plans, and the variants' names."""
    line = r"^collbench: (\w+): (\d+) handled, (\d+) passed on, (\d+) plans(?: \((.*)\))?$"
    found = re.findall(line, text, re.M)
    return {name: (*map(int, counts), variants) for name, *counts, variants in found}


def compile_with(compiler, program, *words):
    if not shutil.which(compiler):
        pytest.skip(f"needs {compiler}")
    done = subprocess.run([compiler, *words, "-o", program], capture_output=True, text=True)
    if "unable to find the specified compiler" in done.stdout + done.stderr:
        pytest.skip(f"needs the compiler behind {compiler}")
    assert done.returncode == 0, done.stderr
    return program


def compile_fortran(program, source, binding, *flags):
    words = [f"-D{binding}", f"-J{program.parent}", *flags, APPLICATIONS / source]
    return compile_with("mpif90", program, *words)
