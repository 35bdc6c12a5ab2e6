import pytest

CSV, META = "results_v1.csv", "results_v1.meta.json"

DAMAGE = [
    (CSV, lambda _: b"", "the file is empty"),
    (CSV, lambda _: b"name,age\nAda,36\n", "not a collbench result file"),
    (CSV, lambda _: b"# OSU MPI Gather Latency Test\n4 8.33\n", "collbench-report import"),
    (CSV, lambda _: b"\x89PNG\r\n\x1a\n", "not UTF-8"),
    (CSV, lambda _: b'"' + b"x" * 200_000, "not a CSV file"),
    (CSV, lambda text: text.splitlines()[0], "no result rows"),
    (CSV, lambda text: text[:-15], "line 8: 27 cells, but the header has 41"),
    (CSV, lambda text: text[:-15], "ends in mid-line"),
    (CSV, (b"median_us", b"mean_us"), "no median_us column"),
    (CSV, (b"rounds", b"median_us"), "more than one median_us"),
    (CSV, (b"45000.75,44500", b"45 ms,44500"), "line 4: median_us '45 ms' is not a number"),
    (CSV, (b"45000.75,44500", b"nan,44500"), "median_us 'nan' is out of range"),
    (CSV, (b"45000.75,44500", b",44500"), "median_us '' is not a time"),
    (CSV, (b",262144,", b',"262,144",'), "bytes '262,144' is not a number"),
    (CSV, (b",wrong,", b",odd,"), "status 'odd' is not one of"),
    (META, lambda text: text[:50], "not valid JSON"),
    (META, lambda _: b"[1]", "not a collbench-results file"),
    (META, (b'version": 1', b'version": 2'), "format_version 2 is newer"),
    (META, (b"[[131072, 131072,", b"[[131072,"), "traffic[0].matrix must be rows of equal"),
    ("samples_v1.csv", (b"time_us", b"time"), "not a collbench samples file"),
    ("timeline_v1.json", (b'"from": 2', b'"from": 3'), "timelines[0].planned[1].from must be"),
    ("explain_v1.json", (b'version": 1', b'version": 7'), "format_version 7 is newer"),
    ("explain_v1.json", (b"[1, 0.25, 1,", b"[1,"), "speeds must be one positive number per rank"),
    ("explain_v1.json", (b'"end_us": 30', b'"end_us": "x"'), "messages[2].end_us must be a number"),
]


@pytest.mark.parametrize(("name", "damage", "cause"), DAMAGE, ids=[case[2] for case in DAMAGE])
def test_a_damaged_file_is_named_with_the_cause(data, refusal, name, damage, cause):
    text = (data / name).read_bytes()
    (data / name).write_bytes(damage(text) if callable(damage) else text.replace(*damage))
    command = ("explain", data / name) if name.startswith("explain") else ("plot", data / CSV)
    message = refusal(*command, "-o", data / "report")
    assert name in message
    assert cause in message
    assert not (data / "report").exists()


def test_results_of_a_newer_format_are_not_fitted(results, data, refusal):
    (data / META).write_bytes((data / META).read_bytes().replace(b'version": 1', b'version": 2'))
    assert "format_version 2 is newer" in refusal("fit", results)


def test_missing_files(results, data, refusal):
    assert "absent.csv: No such file" in refusal("plot", data / "absent.csv", "-o", data)
    assert "absent.csv" in refusal("plot", results, "--samples", data / "absent.csv", "-o", data)
    assert "Is a directory" in refusal("plot", data, "-o", data)


def test_an_output_that_cannot_be_written(results, data, refusal):
    assert "not a folder" in refusal("plot", results, "-o", results)
    assert "Not a directory" in refusal("plot", results, "-o", results / "report")
    (data / "bcast-timeline-of-binomial-predicted.png").mkdir()
    assert "Is a directory" in refusal("explain", data / "explain_v1.json", "-o", data)
