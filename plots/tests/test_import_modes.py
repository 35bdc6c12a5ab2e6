"""Every collective of OSU and IMB, in every mode, and their bandwidth tests."""

import pytest

LATENCY = "# Size  Avg Latency(us)\n1024  8.00\n"
OVERLAP = (
    "# Overall = Coll. Init + Compute + MPI_Test + MPI_Wait\n\n# Datatype: MPI_CHAR.\n"
    "# Size  Overall(us)  Compute(us)  Pure Comm.(us)  Overlap(%)\n1024  14.00  8.00  8.00  25.00\n"
)
RATE = "# Size  Bandwidth (MB/s)\n1024  256.00\n"
TOPOLOGY = "Time took to create topology graph:245.98 us.\n\n"
GRID = f"Dimensions size = 4 3 \n{TOPOLOGY}"
IMB_TIMES = "#bytes #repetitions t_min[usec] t_max[usec] t_avg[usec]\n1024 10 1.00 9.00 8.00\n"
IMB_OVERLAP = (
    "#bytes #repetitions t_ovrl[usec] t_pure[usec] t_CPU[usec] overlap[%]\n"
    "1024 10 14.00 8.00 8.10 25.00\n"
)
IMB_RATE = "#bytes #repetitions Mbytes/sec Msg/sec\n1024 10 256.00 250000\n"
CASE = "collective mode ranks bytes pattern rank_mean_us algbw_mb_s busbw_mb_s"


def osu(subject, table=LATENCY, before=""):
    return f"{before}# OSU MPI {subject} Test v7.5\n{table}"


def imb(name, table=IMB_TIMES, processes="#processes = 4", version="2021.8", flags=""):
    return (
        f"# Intel(R) MPI Benchmarks {version}, MPI-1 part\n# ./IMB-MPI1 {flags}\n"
        f"# Benchmarking {name}\n# {processes}\n{table}"
    )


@pytest.mark.parametrize(
    ("log", "row"),
    [
        (osu("Scatterv Latency"), "scatterv blocking 4 1024 uniform 8.00 512 384"),
        (osu("Reduce_scatter Latency"), "reduce_scatter blocking 4 256 uniform 8.00 128 96"),
        (osu("Allreduce Persistent Latency"), "allreduce persistent 4 1024  8.00 128 192"),
        (
            osu("All-to-Allw Personalized Exchange Persistent Latency"),
            "alltoallw persistent 4 1024 uniform 8.00 512 384",
        ),
        (osu("Non-Blocking Broadcast Latency", OVERLAP), "bcast nonblocking 4 1024  8.00 128 128"),
        (
            osu("Non-blocking Neighborhood Allgather Latency", OVERLAP, GRID),
            "neighbor_allgather nonblocking 12 1024 grid:shape=4x3:diagonals=1 8.00 1024 1024",
        ),
        (
            osu("Neighborhood All-to-Allv Latency", before=TOPOLOGY),
            "neighbor_alltoallv blocking 4 1024 graph 8.00  ",
        ),
        (osu("Bandwidth", RATE), "bandwidth blocking 2 1024  4.000000 256 256"),
        (
            osu("Bi-Directional Bandwidth Persistent", RATE),
            "bibandwidth persistent 2 1024  8.000000 256 256",
        ),
        (imb("Reduce_scatter_block"), "reduce_scatter_block blocking 4 1024  8.00 512 384"),
        (imb("Iallgatherv", IMB_OVERLAP), "allgatherv nonblocking 4 1024 uniform 8.00 512 384"),
        (imb("Gather_persist", IMB_OVERLAP), "gather persistent 4 1024  8.00 512 384"),
        (
            imb("Biband", IMB_RATE, "#processes = 2"),
            "bibandwidth blocking 2 1024  8.000000 256 256",
        ),
    ],
    ids=lambda value: "" if "\n" in value else "-".join(value.split()[:2]),
)
def test_a_benchmark_becomes_our_case(convert, capsys, log, row):
    assert convert(log, CASE) == [row]
    assert capsys.readouterr().err == ""


def test_only_its_topology_tells_osus_neighbor_alltoallw(convert, capsys):
    subject = "All-to-Allw Personalized Exchange Latency"
    log = osu(subject) + osu(subject, before=GRID) + osu(subject)
    rows = convert(log, "collective ranks", ranks="2,8")
    assert rows == ["alltoallw 2", "neighbor_alltoallw 12", "alltoallw 8"]
    assert capsys.readouterr().err == ""


def test_overlap_counts_as_tested_where_osu_spent_time_in_test_calls(convert):
    header = (
        "# Overall(us) Compute(us) Coll. Init(us) MPI_Test(us) MPI_Wait(us) Pure Comm.(us) "
        "Min Comm.(us) Max Comm.(us) Overlap(%)\n"
    )
    barriers = [
        osu(
            "Non-blocking Barrier Latency",
            f"{header}9.00 8.00 0.10 {test} 0.50 7.00 6.00 8.50 {pct}\n",
        )
        for test, pct in (("0.00", "10.00"), ("0.40", "90.00"))
    ]
    logs = [*barriers, osu("Non-blocking Gather Latency", OVERLAP), imb("Ibcast", IMB_OVERLAP)]
    assert convert(logs, "rank_max_us overlap_pct overlap_tested_pct") == [
        "8.50 10.00 ",
        "8.50  90.00",
        " 25.00 ",
        " 25.00 ",
    ]


def test_osus_whole_vector_becomes_the_largest_block(convert, capsys):
    table = "# Datatype: MPI_INT.\n# Size Avg Latency(us)\n4 1.00\n8 1.00\n16 1.00\n32 1.00\n"
    log = osu("Reduce_scatter Latency", table) + osu("Reduce_scatter_block Latency", table)
    assert convert(log, "bytes", ranks="3") == ["8", "12", "4", "8"]
    assert capsys.readouterr().err.count("left out 2 sizes with fewer elements than ranks") == 2


def test_imbs_sizes_and_windows_depend_on_its_version(convert):
    versions = ("2018", "2019", "2019 Update 1", "2021.1", "2021.2", "2021.10")
    logs = [
        imb("Reduce_scatter", version=v) + imb("Uniband", IMB_RATE, version=v) for v in versions
    ]
    rows = convert(logs, "bytes variant")
    assert rows[::2] == ["256 native"] * 2 + ["1024 native"] * 4
    assert rows[1::2] == ["1024 native"] * 4 + ["1024 native:window=256"] * 2


def test_the_pairs_of_uniband_are_a_split_that_shares_the_rate(convert):
    log = imb("Uniband", IMB_RATE + "0 10 0.00 500000\n", flags="-window_size 1")
    assert convert(log, "variant split rank_mean_us busbw_mb_s") == [
        "native:window=1 2 8.000000 128",
        "native:window=1 2 4.000000 0",
    ]


def test_groups_are_a_split_where_their_ranks_are_those_of_one(convert):
    def multi(name, first, table=IMB_TIMES):
        groups = f"( 2 groups of 4 processes each running simultaneous )\n# Group  0:  {first}"
        return imb(f"Multi-{name}", table, groups, flags="-window_size 64")

    logs = [multi("Gather", first) for first in ("0 1 2 3", "0 2 4 6", "0 4 1 5")]
    assert convert(
        [*logs, multi("Uniband", "0 1 2 3", IMB_RATE)], "variant ranks split algbw_mb_s"
    ) == [
        "native 8 2:block 512",
        "native 8 2 512",
        "native:groups=2 4 1 512",
        "native:groups=2 4 2 128",
    ]


def test_modes_and_imbs_two_tables_are_no_repeats_of_each_other(convert):
    log = imb("Bcast") + imb("Ibcast", IMB_OVERLAP) + imb("Ibcast_pure")
    launches = convert(log, "launch_id")
    assert launches == [launches[0]] * 3


@pytest.mark.parametrize(
    ("log", "cause"),
    [
        (imb("Uniband", IMB_RATE[:-3]), "2500 messages a second are not 256.0 MB/s"),
        (osu("Bandwidth", RATE[:-4]), "'256' is not a bandwidth"),
        (osu("Bandwidth", LATENCY), "no header of this benchmark"),
        (osu("Gather Latency", RATE), "no header of this benchmark"),
        (imb("Ibcast", IMB_OVERLAP.replace("25.00", "250.0")), "over 100 percent"),
    ],
    ids=["rates disagree", "cut off", "a time", "a rate", "overlap"],
)
def test_a_damaged_row_is_named(tmp_path, refusal, log, cause):
    (tmp_path / "log").write_text(log)
    assert cause in refusal("import", tmp_path / "log", "--ranks", 4, "-o", tmp_path / "out.csv")


def test_a_rate_too_low_to_print_gives_no_time(convert):
    assert convert(osu("Bandwidth", RATE.replace("256", "0")), "status rank_mean_us") == [
        "skipped "
    ]
