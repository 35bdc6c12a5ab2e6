import csv
import re

import pytest

from collbench_report.cli import main
from collbench_report.files.inputs import read_inputs


@pytest.fixture
def imported(tmp_path):
    def run(log, *columns):
        output = tmp_path / "out.csv"
        assert main(["import", str(log), "--ranks", "6", "-o", str(output), "--force"]) == 0
        with output.open(newline="") as file:
            rows = list(csv.DictReader(file))
        return [" ".join(row[name] or "-" for name in columns) for row in rows] if columns else rows

    return run


TIMES = ("collective", "ranks", "bytes", "status", "rank_mean_us", "rank_min_us", "rank_max_us")


def test_osu_columns_run_avg_min_max(data, imported, capsys):
    assert imported(data / "osu.txt", *TIMES, "type", "median_us") == [
        "allreduce 6 4 ok 2.50 1.25 3.75 int -",
        "allreduce 6 8 wrong - - - int -",
        "barrier 6 0 ok 4.20 - - - -",
        "pingpong 2 0 ok 0.91 - - - -",
        "alltoallv 6 1024 ok 31.00 - - - -",
        "alltoallv 6 2048 ok 44.00 - - - -",
    ]
    assert "line 12: left out OSU MPI_Put Bandwidth Test" in capsys.readouterr().err


def test_imb_columns_run_min_max_avg(data, imported):
    assert imported(data / "imb.txt", *TIMES, "variant", "buffers") == [
        "pingpong 2 1024 ok 2.00 - - native fresh",
        "bcast 4 1024 ok 1.50 1.00 2.00 native fresh",
        "bcast 4 1024 ok 4.50 2.00 6.00 native fresh",
        "bcast 4 2048 skipped - - - native fresh",
        "bcast 4 4096 skipped - - - native fresh",
        "barrier 4 0 ok 3.10 3.00 3.20 native fresh",
    ]


CTIME = "Mon Mar  2 10:00:01 2026"
RESAVED = {
    "byte-order mark and CRLF": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "pasted": lambda text: re.sub(" +", "\u00a0", text),
    "mpirun --tag-output": lambda text: re.sub("(?m)^", "[1,0]<stdout>:", text),
    "srun --label": lambda text: re.sub("(?m)^", " 0: ", text),
    "mpiexec -prepend-rank": lambda text: re.sub("(?m)^", "[0] ", text),
    "Open MPI 4's time stamps": lambda text: re.sub("(?m)^", f"{CTIME}<stdout>:", text),
    "with tags": lambda text: re.sub("(?m)^", f"{CTIME}[1,0]<stdout>:", text),
    "Open MPI 5's": lambda text: re.sub("(?m)^", f"[{CTIME}][1,0][n1:98]<stdout>: ", text),
    "a tag within a line": lambda text: text.replace(" 2.", "[1,0]<stdout>: 2."),
    "ts and srun": lambda text: re.sub("(?m)^", "Mar 02 10:00:01  0: ", text),
    "a CI log": lambda text: re.sub("(?m)^", "2026-03-02T10:00:01.1234567Z [0] ", text),
    "colours": lambda text: re.sub("(?m)^", "\x1b[0m", text),
    "a stray byte": lambda text: text.replace("# Size", "Warnung: Gr\udcf6\udcdfe\n# Size"),
}


@pytest.mark.parametrize("form", RESAVED)
def test_a_log_reads_the_same_however_it_was_captured(data, imported, form):
    for log in (data / "osu.txt", data / "imb.txt"):
        clean = imported(log)
        log.write_bytes(RESAVED[form](log.read_text()).encode(errors="surrogateescape"))
        assert imported(log) == clean


def test_a_repeated_benchmark_is_another_launch(data, imported):
    log = data / "osu.txt"
    log.write_text(log.read_text() * 2)
    launches = imported(log, "launch_id")
    assert launches == [launches[0]] * 6 + [launches[0] + "-2"] * 6


def test_the_report_takes_the_mean_over_ranks_and_says_so(data, imported, tmp_path, page):
    imported(data / "osu.txt")
    assert read_inputs([tmp_path / "out.csv"]).rows[0].time_us.value == 2.5
    assert "means over ranks" in page(tmp_path / "out.csv")


@pytest.mark.parametrize(
    ("name", "old", "new", "cause", "lost"),
    [
        ("osu.txt", "44.00\n", "4", "line 29: '4' is not a time", [5]),
        ("osu.txt", "2.50 ", "2,50 ", "line 8: '2,50' is not a time", [0]),
        ("osu.txt", "1.25", "", "line 8: 6 cells, but the header has 7", [0]),
        ("osu.txt", "# Size", "", "line 8: a row, but no header", [0, 1, 3, 4, 5]),
        ("imb.txt", "# #processes = 4", "", "line 32: a row, but no #processes", [2, 3, 4, 5]),
    ],
)
def test_damage_is_named_and_costs_only_its_rows(
    data, imported, capsys, name, old, new, cause, lost
):
    clean = imported(data / name, *TIMES)
    (data / name).write_text((data / name).read_text().replace(old, new))
    assert imported(data / name, *TIMES) == [row for i, row in enumerate(clean) if i not in lost]
    assert cause in capsys.readouterr().err


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("# Our MPI Latency Test\n# Size Latency (us)\n8 1.00\n", "no title such as"),
        ("# OSU MPI Latency Test\n# Size Latency (us)\n8 1,00\n", "line 3: '1,00' is not a time"),
    ],
)
def test_a_log_without_a_good_row_is_refused(tmp_path, refusal, text, cause):
    (tmp_path / "log").write_text(text)
    assert cause in refusal("import", tmp_path / "log", "--ranks", 4, "-o", tmp_path / "out.csv")
    assert not (tmp_path / "out.csv").exists()


def test_osu_needs_ranks_and_no_file_is_lost(data, results, refusal):
    assert "--ranks" in refusal("import", data / "osu.txt", "-o", data / "out.csv")
    assert "--force" in refusal("import", data / "imb.txt", "-o", results)
    assert "is an input" in refusal("import", data / "imb.txt", "-o", data / "imb.txt", "--force")


def test_imb_names_the_type_of_its_reductions(data, imported):
    log = data / "imb.txt"
    text = log.read_text().replace("Bcast", "Reduce")
    log.write_text(text)
    assert set(imported(log, "type")) == {"-", "float"}
    named = "# MPI_Datatype for reductions    :   MPI_DOUBLE \n# Calling"
    log.write_text(text.replace("# Calling", named))
    assert set(imported(log, "type")) == {"-", "double"}


@pytest.mark.parametrize("words", ["int-overflow.; The product", "int-overflow; The product"])
def test_both_spellings_of_imbs_overflow(data, imported, words):
    log = data / "imb.txt"
    log.write_text(log.read_text().replace("out-of-mem.; needed", words))
    assert "4096 a count overflows IMB's int" in imported(log, "bytes", "reason")


def test_groups_that_ran_at_once_are_one_launch(tmp_path, imported):
    log = tmp_path / "multi.txt"
    log.write_text(
        "# Benchmarking Multi-Bcast\n"
        "# ( 2 groups of 3 processes each running simultaneous )\n"
        "Group #bytes #repetitions t_min[usec] t_max[usec] t_avg[usec]\n\n"
        "0 8 1000 1.00 4.00 2.00\n"
        "1 8 1000 2.00 5.00 3.00\n\n"
        "0 16 time-out.; Time limit is over\n"
        "1 16 time-out.; Time limit is over\n"
    )
    assert imported(log, *TIMES) == ["bcast 6 8 ok 2.500 1.000 5.000", "bcast 6 16 skipped - - -"]
    assert imported(log, "split") == ["2:block"] * 2


def test_a_run_on_an_accelerator_is_a_case_of_its_own(data, imported):
    log = data / "osu.txt"
    log.write_text(log.read_text() + log.read_text().replace("OSU MPI", "OSU MPI-CUDA"))
    assert imported(log, "buffers") == ["reused"] * 6 + ["cuda"] * 6
