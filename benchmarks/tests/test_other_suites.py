"""The manual's commands for OSU's and IMB's benchmarks run, and `import` agrees with them."""

import re
from collections import defaultdict
from pathlib import Path

import pytest
from collbench_report.importing.imb_preamble import benchmark_of
from collbench_report.importing.sizes import bandwidths

PAGE = Path(__file__).resolve().parents[2] / "docs" / "report.md"
AS_THEY_DO = ("-a", "native", "--start", "barrier", "--buffers", "reused")
RANKS = 4
NEIGHBOURS_IN_A_RING = 2


def table():
    """The words after `run`, the suite, the mode and the benchmark, for each filled cell."""
    text = re.search(r"^\| `collbench run` \|.*?\n\n", PAGE.read_text("utf-8"), re.M | re.S)[0]
    head, _, *lines = (line.replace("`", "").split("|")[1:-1] for line in text.strip().splitlines())
    return [
        (command.split(), *title.strip().split(", "), cell.strip())
        for command, *cells in lines
        for title, cell in zip(head[1:], cells, strict=True)
        if cell.strip()
    ]


def test_each_benchmark_stands_in_the_row_and_column_of_its_name():
    osu_names = {"blocking": "osu_{}", "nonblocking": "osu_i{}", "persistent": "osu_{}_persistent"}
    pairs = {"pingpong": "latency", "bandwidth": "bw", "bibandwidth": "bibw"}
    for (collective, *_), suite, mode, name in table():
        if suite == "OSU":
            assert name == osu_names[mode].format(pairs.get(collective, collective))
        else:
            assert benchmark_of(name) == (collective, mode)
    assert sum(suite == "OSU" and words[0] not in pairs for words, suite, *_ in table()) == 54


def test_every_command_runs_and_has_the_bandwidths_that_import_would_give(measure):
    by_flags = defaultdict(set)
    for (collective, *flags), _, mode, _ in table():
        by_flags[tuple(flags)].add((collective, mode))
    for flags, wanted in by_flags.items():
        collectives, modes = (sorted(set(names)) for names in zip(*wanted, strict=True))
        words = (*collectives, *flags, "--mode", ",".join(modes), *AS_THEY_DO)
        rows = measure(*words, "-m", "64K", "-i", 1, "-x", 0, ranks=RANKS)
        by_case = {(row["collective"], row["mode"]): row for row in rows}
        for row in (by_case[case] for case in wanted):
            if "MPI library has no persistent" in row["reason"]:
                continue
            assert row["status"] == "ok", row
            imported = bandwidths(row | {"rank_mean_us": row["median_us"]}, NEIGHBOURS_IN_A_RING)
            for column in ("algbw_mb_s", "busbw_mb_s"):
                expected = pytest.approx(float(row[column] or 0), rel=0.01)
                assert float(imported.get(column, 0)) == expected, row
