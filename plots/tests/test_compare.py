import re
import shutil
from xml.etree import ElementTree

import numpy
import pytest
from launches import STEADY, scaled, write_launches
from scipy import stats

from collbench_report.case import Case
from collbench_report.cli import main
from collbench_report.comparison.launches import Benchmark
from collbench_report.comparison.statistics import ratio_of_launches
from collbench_report.comparison.verdicts import Thresholds, Verdict
from collbench_report.files.results import Estimate

SUBJECT = Benchmark(Case("bcast", 4, 8, "lab"), "a")


@pytest.fixture
def compare(tmp_path, capsys):
    """Returns the exit status and each variant's verdict. Keywords change the new side."""

    def run(base, new, *flags, both=(), **changes):
        folders = (
            write_launches(tmp_path / "base", base, **dict(both)),
            write_launches(tmp_path / "new", new, **dict(both) | changes),
        )
        status = main(["compare", *map(str, (*folders, *flags)), "--all"])
        run.text = capsys.readouterr().out
        found = re.findall(r"^([a-z]+(?: comparable)?) +bcast (\S+)", run.text, re.MULTILINE)
        return status, {variant: verdict for verdict, variant in found}

    return run


def test_every_verdict(compare):
    new = {
        "same": scaled(1.02),
        "faster": scaled(0.8),
        "slower": scaled(1.1),
        "inconclusive": [60, 200, 90, 300, 100],
        "wrong": [100, 100, "wrong", 100, 100],
        "failed": ["failed"] * 5,
    }
    base = dict.fromkeys([*new, "missing", "dropped"], STEADY) | {"never": ["skipped"] * 5}
    extra = {"new": STEADY, "dropped": ["skipped"] * 5, "never": ["skipped"] * 5}
    expected = {name: name for name in (*new, "missing", "new")} | {"dropped": "missing"}
    assert compare(base, new | extra) == (1, expected)


@pytest.mark.parametrize(
    ("other", "status"),
    [
        ({"b": scaled(0.5), "c": STEADY}, 0),
        ({"b": scaled(2)}, 1),
        ({"b": ["wrong"] * 5}, 1),
        ({}, 1),
    ],
)
def test_exit_status(compare, other, status):
    assert compare({"a": STEADY, "b": STEADY}, {"a": STEADY} | other)[0] == status


def test_the_smallest_effect_is_a_choice(compare):
    assert compare({"a": STEADY}, {"a": scaled(1.03)}, "--min-effect", "1%") == (1, {"a": "slower"})


@pytest.mark.parametrize(
    ("ratio", "verdict"),
    [
        ((1.06, 1.03, 1.09), Verdict.SLOWER),
        ((1.06, 1.02, 1.10), Verdict.INCONCLUSIVE),
        ((1.045, 1.03, 1.06), Verdict.INCONCLUSIVE),
        ((1.04, 1.035, 1.045), Verdict.SAME),
        ((0.94, 0.91, 0.97), Verdict.FASTER),
        ((0.94, 0.90, 0.98), Verdict.INCONCLUSIVE),
    ],
)
def test_a_change_must_exceed_the_smallest_effect_and_surely_half_of_it(ratio, verdict):
    assert Thresholds().verdict(SUBJECT, Estimate(*ratio)) is verdict


def test_copies_of_a_launch_are_not_more_launches(compare, tmp_path):
    for side, time in (("base", 100), ("new", 200)):
        folder = write_launches(tmp_path / side, {"a": [time]})
        for copy in "xyz":
            shutil.copy(folder / f"{side}-lab-0.csv", folder / f"{copy}.csv")
    assert compare({"a": [100]}, {"a": [200]}) == (2, {"a": "inconclusive"})
    assert "Too few launches" in compare.text


def test_one_simulated_launch_shows_one_percent(compare):
    outcome = compare({"a": [100], "b": [0]}, {"a": [101], "b": [0]}, both={"source": "simulated"})
    assert outcome == (1, {"a": "slower", "b": "same"})


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"metadata": {"node_kind": "Other CPU; TCP"}}, "kind of node"),
        ({"metadata": {"mpi_version": "MPICH"}}, "MPI"),
        ({"metadata": {"binding": ["0-1"] * 4}}, "placement"),
        ({"metadata": {"hosts": ["a", "b", "a", "b"]}}, "placement"),
        ({"nodes": 2}, "placement"),
        ({"source": "simulated", "cluster": "mixed16"}, "source"),
        ({"source": "predicted", "model": "loggpo"}, "source"),
    ],
)
def test_other_conditions_are_not_comparable(compare, changes, cause):
    assert compare({"a": STEADY}, {"a": scaled(2)}, **changes) == (2, {"a": "not comparable"})
    assert f"another {cause}" in compare.text


@pytest.mark.parametrize(
    ("metadata", "flags", "source"),
    [
        ({"hosts": ["x", "x", "y", "y"], "binding": ["4", "5", "6", "7"]}, [], "lab"),
        ({"mpi_version": "MPICH"}, ["--ignore", "mpi"], "lab"),
        ({"node_kind": "Other CPU"}, [], "simulated"),
    ],
)
def test_differences_that_do_not_matter(compare, metadata, flags, source):
    sides = {"a": STEADY}, {"a": scaled(2)}
    assert compare(*sides, *flags, both={"source": source}, metadata=metadata)[0] == 1


def test_fresh_launches_alone_decide_on_suspects(compare, tmp_path):
    base = dict.fromkeys(["fluke", "real", "a.b", "fine"], STEADY)
    new = {"fluke": scaled(2), "real": [90, 110, 150, 112, 111], "a.b": scaled(2), "fine": STEADY}
    suspects = tmp_path / "suspects"
    compare(base, new, "--suspects", suspects)
    assert suspects.read_text() == "^(bcast/a\\.b|bcast/fluke|bcast/real)/\n"

    again = {"fluke": STEADY, "real": scaled(1.1), "a.b": STEADY, "fine": scaled(2)}
    retest = write_launches(tmp_path / "base2", base), write_launches(tmp_path / "new2", again)
    outcome = compare(base, new, "--retest", *retest, "--suspects", suspects)
    assert outcome == (1, {"fluke": "same", "real": "slower", "a.b": "same", "fine": "same"})
    assert suspects.read_text() == ""


def test_more_cases_ask_for_more_evidence(compare):
    base, new = {"a": STEADY}, {"a": [102.5, 110.5, 106.5, 108.5, 104.5]}
    assert compare(base, new)[1]["a"] == "slower"
    others = {f"v{number}": STEADY for number in range(30)}
    assert compare(base | others, new | others)[1]["a"] == "inconclusive"


def test_labels_stay_text_in_markdown_and_junit(compare, tmp_path):
    label, markdown, junit = "<b>|x](y)\x01&", tmp_path / "a.md", tmp_path / "a.xml"
    base = {label: STEADY, "same": STEADY}
    new = {label: scaled(2), "same": STEADY, "new": STEADY}
    compare(base, new, "--markdown", markdown, "--junit", junit)
    assert r"| slower | bcast \<b\>\|x\](y) \& | 100 µs | 200 µs | +100.0%" in markdown.read_text()
    suite = ElementTree.parse(junit).find("testsuite")
    assert [suite.get(n) for n in ("tests", "failures", "errors", "skipped")] == list("3101")
    assert "<b>|x](y) &" in suite.find("testcase[failure]").get("name")


def test_junit_is_not_green_when_nothing_can_be_told(compare, tmp_path):
    compare({"a": [1]}, {"a": [1]}, "--junit", tmp_path / "a.xml")
    assert ElementTree.parse(tmp_path / "a.xml").find("testsuite").get("errors") == "1"


def test_bad_arguments_lose_nothing(results, tmp_path, capsys):
    before = results.read_text()
    (tmp_path / "empty").mkdir()
    for words, message in (
        ([results, results, "--junit", results], "name of a result file"),
        ([tmp_path / "empty", results], "no result files"),
        ([tmp_path / "absent", results], "No such file"),
    ):
        assert main(["compare", *map(str, words)]) == 2
        assert message in capsys.readouterr().err
    assert results.read_text() == before


@pytest.mark.parametrize(("launches", "trim"), [(4, 0), (6, 0.2), (12, 0.2)])
def test_the_interval_is_yuens(launches, trim):
    random = numpy.random.default_rng(launches)
    base, new = random.normal(0, 0.1, launches), random.normal(0.3, 0.2, launches + 1)
    expected = stats.ttest_ind(new, base, equal_var=False, trim=trim).confidence_interval(0.98)
    _, *ends = ratio_of_launches(numpy.exp(base).tolist(), numpy.exp(new).tolist(), 0.01)
    assert numpy.log(ends) == pytest.approx(expected)


NOISES = {
    "wide": lambda random, size: random.lognormal(0, 0.3, size),
    "outliers": lambda random, size: (
        random.lognormal(0, 0.01, size) * random.choice([1, 1.5], size, p=[0.95, 0.05])
    ),
    "two speeds": lambda random, size: (
        random.lognormal(0, 0.02, size) * random.choice([1, 5], size)
    ),
}


def alarms(noise, factor, comparisons, risk):
    draws = NOISES[noise](numpy.random.default_rng(1), (comparisons, 2, 6))
    ratios = (
        ratio_of_launches(base.tolist(), (factor * new).tolist(), risk) for base, new in draws
    )
    return sum(Thresholds().verdict(SUBJECT, ratio) is Verdict.SLOWER for ratio in ratios)


@pytest.mark.parametrize("noise", NOISES)
def test_false_alarms_are_no_likelier_than_promised(noise):
    assert alarms(noise, 1, comparisons=1000, risk=0.02) <= 20


def test_ten_percent_shows_through_outliers():
    assert alarms("outliers", 1.1, comparisons=200, risk=0.02) >= 180


@pytest.mark.parametrize(
    ("other", "headline"),
    [
        (STEADY, "No regression. "),
        ([60, 140, 90, 110, 100], "No regression shown. "),
        ([90, 400, 200, 95, 300], "No regression shown, but one is suspected in 1 case"),
    ],
)
def test_the_headline_claims_no_more_than_is_known(compare, other, headline):
    assert compare({"a": STEADY, "b": STEADY}, {"a": STEADY, "b": other})[0] == 0
    assert headline in compare.text


@pytest.mark.parametrize(
    ("changes", "named"),
    [
        ({"settings": {"--seed": "2", "--tuning": "#5e"}}, ["--tuning, --seed"]),
        ({"settings": {"--seed": "1", "--iterations": "9"}}, []),
        ({"mpi_settings": {"UCX_TLS": "tcp"}}, ["MPI settings"]),
    ],
)
def test_settings_that_change_a_case_are_named(compare, changes, named):
    both = {"metadata": {"settings": {"--seed": "1"}}}
    compare({"a": STEADY}, {"a": STEADY}, both=both, metadata=changes)
    assert re.findall("ran with different (.*);", compare.text) == named
