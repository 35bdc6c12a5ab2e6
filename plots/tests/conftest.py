import csv
import shutil
from pathlib import Path

import pytest

from collbench_report.cli import main


@pytest.fixture
def data(tmp_path):
    """A copy of the files of format version 1, free to change."""
    return Path(shutil.copytree(Path(__file__).parent / "data", tmp_path / "data"))


@pytest.fixture
def results(data):
    return data / "results_v1.csv"


@pytest.fixture
def page(tmp_path):
    """Runs `plot` without figures and returns index.html."""

    def plot(*arguments):
        output = tmp_path / "report"
        assert main(["plot", *map(str, arguments), "-o", str(output), "--max-figures", "0"]) == 0
        return (output / "index.html").read_text(encoding="utf-8")

    return plot


@pytest.fixture
def refusal(capsys):
    def run(*arguments):
        assert main([str(argument) for argument in arguments]) == 2
        (message,) = capsys.readouterr().err.splitlines()
        return message

    return run


@pytest.fixture
def convert(tmp_path):
    def run(logs, columns, *flags, ranks="4", name="out"):
        texts = [logs] if isinstance(logs, str) else logs
        paths = [tmp_path / f"{index}.log" for index in range(len(texts))]
        for path, text in zip(paths, texts, strict=True):
            path.write_text(text)
        output = tmp_path / f"{name}.csv"
        assert main(["import", *map(str, paths), "--ranks", ranks, "-o", str(output), *flags]) == 0
        with output.open(newline="") as file:
            return [" ".join(row[c] for c in columns.split()) for row in csv.DictReader(file)]

    return run
