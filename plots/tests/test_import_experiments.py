"""Different experiments never merge, and a stray line or table never loses the good ones."""

from xml.etree import ElementTree

import pytest

from collbench_report.cli import main
from collbench_report.files.results import read_results


def osu(time="1.50", subject="MPI Gather", above=""):
    return f"# OSU {subject} Latency Test v7.4\n{above}# Size  Avg Latency(us)\n16  {time}\n"


def imb(command="IMB-MPI1", name="Bcast", datatype="BYTE", operation="SUM"):
    return (
        f"# Intel(R) MPI Benchmarks 2021.8, MPI-1 part\n# Calling sequence was:\n# ./{command}\n"
        f"# MPI_Datatype : MPI_{datatype}\n# MPI_Op : MPI_{operation}\n"
        f"# Benchmarking {name}\n# #processes = 4\n"
        "#bytes #repetitions t_min[usec] t_max[usec] t_avg[usec]\n16 1000 1.00 3.00 2.00\n"
    )


def case_count(tmp_path):
    return len({(row.case, row.variant) for row in read_results(tmp_path / "out.csv")})


def test_each_datatype_is_a_case(convert, tmp_path):
    tables = (f"# Datatype: MPI_{t}.\n# Size Avg Latency(us)\n16 1.50\n" for t in ("INT", "FLOAT"))
    log = osu(above="# Datatype: MPI_CHAR.\n") + "".join(tables)
    assert convert(log, "type") == ["", "int", "float"]
    assert case_count(tmp_path) == 3


def test_each_pair_of_memories_is_a_case(convert, tmp_path):
    host, device = "HOST (H)", "DEVICE (D)"
    pairs = [(host, device), (device, host), (device, device), ("MANAGED (MD)", host)]
    log = "".join(
        osu(subject="MPI-ROCM", above=f"# Send Buffer on {send} and Receive Buffer on {receive}\n")
        for send, receive in pairs
    )
    memories = ["host-to-device", "device-to-host", "device", "managed-on-device-to-host"]
    assert convert(log, "memory") == memories
    assert case_count(tmp_path) == 4


@pytest.mark.parametrize(
    ("command", "memory"),
    [
        ("IMB-MPI1", "host"),
        ("IMB-MPI1-GPU bcast", "device"),
        ("IMB-MPI1-GPU -mem_alloc_type cpu", "host"),
        ("IMB-MPI1-GPU -mem_alloc_type host", "pinned-host"),
        ("renamed -mem_alloc_type shared", "managed"),
    ],
)
def test_imbs_command_line_tells_its_memory(convert, command, memory):
    assert convert(imb(command), "memory kind") == [f"{memory} library"]


def test_all_that_imb_states_keeps_experiments_apart(convert, tmp_path):
    logs = [imb(), imb(datatype="INT"), imb(name="Reduce"), imb(name="Reduce", operation="MAX")]
    logs += [imb("IMB-MPI1 -sync 0 -warm_up on"), imb("IMB-MPI1 -contig_type resize")]
    assert convert("".join(logs), "variant type op") == [
        "native  ",
        "native int ",
        "native float sum",
        "native float max",
        "native:sync=off  ",
        "native:contig_type=resize  ",
    ]
    assert case_count(tmp_path) == 6


SCATTER = "MPI Scatter"


@pytest.mark.parametrize(
    "logs",
    [
        f"3\n{osu('1.00')}{osu('2.00', SCATTER)}6\n{osu('3.00')}{osu('4.00', SCATTER)}",
        f"3\n{osu('1.00')}6\n{osu('3.00')}3\n{osu('2.00', SCATTER)}6\n{osu('4.00', SCATTER)}",
        [osu("1.00") + osu("2.00", SCATTER), osu("3.00") + osu("4.00", SCATTER)],
    ],
    ids=["ranks outside", "ranks inside", "a file for each"],
)
def test_the_runs_of_a_benchmark_take_the_rank_counts_in_order(convert, logs):
    rows = convert(logs, "collective ranks rank_mean_us", ranks="3,6")
    assert sorted(rows) == ["gather 3 1.00", "gather 6 3.00", "scatter 3 2.00", "scatter 6 4.00"]


def test_rank_counts_are_never_guessed(convert, capsys):
    assert convert(osu() * 2 + osu(subject=SCATTER) * 3, "ranks", ranks="3,6") == ["3", "6"]
    assert "left out 3 runs of scatter, since --ranks has 2 counts" in capsys.readouterr().err


@pytest.mark.parametrize(
    "stray",
    ["8\n", "1 2 3\n", "4 9.99\n", "2026 03\n", "size mismatch\n", "waiting in MPI_Finalize\n"],
)
def test_a_stray_line_loses_no_row(convert, stray):
    log = f"{osu()}{stray}32 2.50\n{imb()}{stray}32 1000 1.00 5.00 4.00\n"
    assert convert(log, "bytes rank_mean_us") == ["16 1.50", "32 2.50", "16 2.00", "32 4.00"]


@pytest.mark.parametrize(
    "stray",
    [
        "# Size Bandwidth (MB/s)\n64 9.00\n",
        "# Size Latency (us)\n64 9.00\n",
        "1 9.00\n2 9.00\n64 9.00\n",
        "a b c\n64 9.00 9.00\n",
    ],
)
def test_a_stray_table_or_file_adds_and_loses_no_row(convert, stray):
    logs = [osu() + stray + osu("2.50", SCATTER), stray, ""]
    assert convert(logs, "rank_mean_us") == ["1.50", "2.50"]


def test_a_title_is_found_among_other_output_on_its_line(convert):
    log = osu() + "starting..." + osu(subject=SCATTER).replace("v7.4", "v7.4 on n1")
    log += imb().replace("# Benchmarking Bcast", "hello# Benchmarking Bcast from n2")
    assert convert(log, "collective") == ["gather", "scatter", "bcast"]


def test_two_labelled_libraries_share_a_figure(convert, tmp_path):
    for name, label, time in (("a", "Open MPI 5", "1.50"), ("b", "=MPICH", "2.50")):
        convert(f"{osu(time)}32 1{time}\n", "", "--label", label, name=name)
    assert ",'=MPICH," in (tmp_path / "b.csv").read_text()
    files = [str(tmp_path / name) for name in ("a.csv", "b.csv")]
    assert main(["plot", *files, "-o", str(tmp_path / "report")]) == 0
    (figure,) = (tmp_path / "report").glob("gather-time-against-size*.svg")
    assert {"Open MPI 5", "=MPICH"} <= set(ElementTree.parse(figure).getroot().itertext())
    assert "launch 2" not in (tmp_path / "report" / "index.html").read_text()


@pytest.mark.parametrize("flags", [("--ranks", "0"), ("--ranks", "2,x"), ("--label", " ")])
def test_a_bad_flag_is_named(data, refusal, flags):
    assert flags[0] in refusal("import", data / "imb.txt", "-o", data / "out.csv", *flags)
