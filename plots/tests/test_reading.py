import csv
import io
import math
import re

import pytest

from collbench_report.case import Case
from collbench_report.files.inputs import read_inputs
from collbench_report.files.results import KEY_COLUMNS, RESULT_COLUMNS, Timing, read_results


def table(text):
    return list(csv.reader(io.StringIO(text)))


def saved(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, lineterminator="\n", **dialect).writerows(rows)
    return text.getvalue()


def with_decimal_commas(text):
    rows = [[re.sub(r"^(\d+)\.(\d+)$", r"\1,\2", cell) for cell in row] for row in table(text)]
    return saved(rows, delimiter=";")


def as_pandas_saves(text):
    header, *rows = table(text.replace("byte,,0,", "byte,,0.0,").replace("spot,1,", "spot,1.0,"))
    return saved([["", *header], *([index, *row] for index, row in enumerate(rows))])


RESAVED = {
    "byte-order mark and CRLF": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "semicolons": lambda text: saved(table(text), delimiter=";"),
    "tabs": lambda text: saved(table(text), delimiter="\t"),
    "decimal commas": with_decimal_commas,
    "all quoted": lambda text: saved(table(text), quoting=csv.QUOTE_ALL),
    "title and empty rows": lambda text: f"Tuesday's run,,\n,,\n{text},,,\n\n",
    "capitals in the header": lambda text: text.replace("median_us", " Median_US"),
    "a capital letter": lambda text: text.replace("bcast", "Bcast", 1),
    "columns reversed": lambda text: saved(row[::-1] for row in table(text)),
    "unknown column": lambda text: saved([*row, "remark"] for row in table(text)),
    "empty columns": lambda text: text.replace("\n", ",,\n"),
    "exponents": lambda text: text.replace(",262144,", ",2.62144E+05,"),
    "header repeated": lambda text: text + text.splitlines()[0],
    "pandas": as_pandas_saves,
}


def test_version_1_files_keep_their_meaning(results):
    inputs = read_inputs([results])
    row = inputs.rows[2]
    assert row.case == Case(
        "bcast", 4, 262144, "lab", nodes=4, type="byte", root="0", speeds="1,0.125",
        arrival="together", cluster="mixed4", start="clock", buffers="fresh",
        library="Open MPI 4.1.4",
    )  # fmt: skip
    assert row.time_us == (45000.75, 44500, 46000)
    assert row.speedup == (2.933, 2.85, 3.01)
    assert (row.verdict, row.payback_calls, row.bound_us) == ("winner", 3, 43880)
    assert inputs.rows[0].payback_calls == math.inf
    assert inputs.samples[inputs.rows[5].case, "7f3a", "delay-off"] == [23000, 224000, 226000]
    assert inputs.timelines[0].measured[2] == (2, 0, 131072, 11010, 22400)
    assert inputs.launches[0].traffic[0].matrix[1] == (131072, 131072, 16384)
    assert inputs.launches[0].facts["MPI settings"] == "btl=tcp,self"
    assert inputs.warnings == []


def test_the_files_of_a_real_version_1_launch_open_together(data):
    inputs = read_inputs([data / "launch_v1" / "r.csv"])
    row = inputs.rows[0]
    assert (row.variant, row.time_us, row.verdict) == ("native", (0.318, 0.283, 0.455), "tie")
    assert inputs.samples[row.case, row.launch_id, "native"][:2] == [0.325, 0.455]
    assert inputs.timelines[0].case.ranks == 2
    assert inputs.warnings == []


@pytest.mark.parametrize("form", RESAVED)
def test_a_resaved_file_reads_the_same(results, form):
    clean = read_results(results)
    results.write_bytes(RESAVED[form](results.read_text()).encode())
    assert read_results(results) == clean


def test_only_the_documented_columns_are_required(results):
    rows = table(results.read_text())
    kept = [rows[0].index(name) for name in KEY_COLUMNS + RESULT_COLUMNS]
    results.write_text(saved([row[index] for index in kept] for row in rows))
    row = read_results(results)[2]
    assert (row.time_us.value, row.speedup, row.payback_calls) == (45000.75, None, None)


def test_a_wrong_row_has_no_time_even_if_the_file_gives_one(results):
    row = read_results(results)[3]
    assert (row.status, row.reason) == ("wrong", "rank 3, offset 262143")
    assert not isinstance(row, Timing)


def test_the_apostrophe_that_guards_a_formula_is_dropped(results):
    results.write_text(results.read_text().replace("mixed4", "'=mixed4"))
    assert read_results(results)[0].case.cluster == "=mixed4"


def test_side_files_left_behind_are_a_warning(results, data):
    (data / "samples_v1.csv").unlink()
    assert read_inputs([results]).warnings == [
        "samples_v1.csv is named in the metadata but is missing."
    ]


def test_side_files_can_be_given_without_metadata(results, data):
    (data / "results_v1.meta.json").unlink()
    inputs = read_inputs([results], [data / "samples_v1.csv"], [data / "timeline_v1.json"])
    assert (len(inputs.samples), len(inputs.timelines)) == (2, 1)
    assert inputs.warnings == ["results_v1.csv has no results_v1.meta.json beside it."]


@pytest.mark.parametrize(
    "edit",
    [
        lambda text: text.replace(",,", ",NA,").replace(",,", ",NA,"),
        lambda text: text.replace(",byte,", ",Byte.,").replace(",fresh,", ",FRESH,"),
        lambda text: f"```csv\n{text}```\n",
    ],
    ids=["saved by R", "retyped keywords", "pasted from Markdown"],
)
def test_an_edited_file_has_the_same_rows(results, edit):
    clean = read_inputs([results]).rows
    results.write_text(edit(results.read_text()))
    assert read_inputs([results]).rows == clean
