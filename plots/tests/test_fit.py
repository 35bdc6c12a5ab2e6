import json
import math
import random
from statistics import fmean

import pytest
from builders import saved, timing

from collbench_report.cli import main
from collbench_report.fitting.formula import Point
from collbench_report.fitting.printing import expression
from collbench_report.fitting.series import series_of
from collbench_report.fitting.switches import fit_formula, switch_between
from collbench_report.fitting.validation import fit_series

SIZES = [2**power for power in range(6, 21, 2)]


def points(law, sizes=SIZES, ranks=(2, 4, 6, 12, 16), noise=0.0, seed=0):
    draw = random.Random(seed).gauss
    return [Point(n, p, law(n, p) * draw(1, noise)) for n in sizes for p in ranks]


def rows(measured, **changes):
    return [timing("native", t, bytes=n, ranks=p, **changes) for n, p, t in measured]


def binomial(n, p):
    return math.ceil(math.log2(p)) * (5 + n / 1000)


def eager_then_rendezvous(n, _):
    return 2 + n / 500 if n < 8192 else 30 + n / 1000


@pytest.mark.parametrize(
    ("law", "formula"),
    [
        (binomial, "5 ceil(log2 P) + 0.001 ceil(log2 P) n"),
        (lambda n, p: 2 * (p - 1) * (3 + n / p / 100), "6 (P-1) + 0.02 (P-1)/P n"),
        (lambda n, p: 9 + 4 * math.log2(p) + n * p / 50, "9 + 4 log2 P + (0.02 + 0.02 (P-1)) n"),
    ],
)
def test_planted_terms_are_recovered(law, formula):
    assert [expression(piece) for piece in fit_formula(points(law), 0.01).pieces] == [formula]


@pytest.mark.parametrize("seed", range(5))
def test_a_planted_switch_is_found_through_noise(seed):
    sizes = [2**power for power in range(3, 23)]
    measured = points(eager_then_rendezvous, sizes, [2], noise=0.02, seed=seed)
    eager, rendezvous = fit_formula(measured, 0.02).pieces
    assert rendezvous.sizes.min == 8192
    assert eager.start_up_us(2) == pytest.approx(2, rel=0.05)
    assert rendezvous.rate_mb_per_s(2) == pytest.approx(1000, rel=0.05)
    assert rendezvous.half_rate_bytes(2) == pytest.approx(30_000, rel=0.1)


@pytest.mark.parametrize("seed", range(5))
def test_noise_alone_makes_no_switch(seed):
    assert len(fit_formula(points(binomial, noise=0.03, seed=seed), 0.03).pieces) == 1


def test_a_switch_by_rank_count_is_put_at_a_power_of_two():
    def law(n, p):
        return (p - 1) * (5 + n / 1000) if p < 8 else binomial(n, p)

    formula = fit_formula(points(law, ranks=(2, 4, 6, 12, 16, 24)), 0.01)
    assert [piece.ranks for piece in formula.pieces] == [(2, 7), (8, 24)]
    assert formula.time_us(3000, 9) == pytest.approx(law(3000, 9))
    assert [switch_between(*gap) for gap in ((0, 1), (6, 12), (8, 12), (20, 28))] == [1, 8, 9, 24]


def test_a_protocol_seen_at_one_long_size_is_a_cost_per_byte():
    def law(n, p):
        return n / 10 * (math.ceil(math.log2(p)) if 2**19 <= n < 2**20 else p - 1)

    formula = fit_formula(points(law, [2**18, 2**19, 2**20], (4, 6, 7)), 0.01)
    assert [formula.error(point) < 1e-6 for point in points(law, [300_000, 700_000], [5])] == [
        True
    ] * 2


def test_a_held_out_size_is_really_unseen():
    def law(n, p):
        return (5 + n / 1000) * (2 if n == 4096 else 1)

    (series,) = series_of(rows(points(law, ranks=(2, 4))))
    fit = fit_series(series)
    assert fit.formula.error(Point(4096, 2, law(4096, 2))) < 1e-6
    assert max(fit.held_out.relative) >= 0.49


def test_a_barrier_is_fitted_over_ranks_alone():
    (series,) = series_of(rows(points(binomial, [0], (2, 3, 4, 8, 12, 16, 32))))
    fit = fit_series(series)
    assert expression(*fit.formula.pieces) == "5 ceil(log2 P)"
    assert (fit.held_out.unseen, fmean(fit.held_out.relative) < 1e-6) == ("rank counts", True)


def test_the_command_checks_and_flags_extrapolation_and_packet_loss(tmp_path, data, capsys):
    fitted = saved(tmp_path / "a.csv", rows(points(binomial, SIZES[::2]), switch_drops=1))
    slower = points(lambda n, p: 1.25 * binomial(n, p), [5000], (5, 64))
    check = saved(tmp_path / "b.csv", rows(slower))
    output = tmp_path / "fit.json"
    flags = ["--check", str(check), "--at", "1K,8", "--at", "1K,64", "-o", str(output)]
    assert main(["fit", str(fitted), *flags]) == 0
    text = capsys.readouterr().out
    assert "start-up 20 µs, r_inf 250 MB/s, n_1/2 4.883 KiB" in text
    assert "check error: mean 20.0%" in text
    assert "extrapolation error: mean 20.0%" in text
    assert "on 8 ranks: 18.1 µs\n" in text
    assert "on 64 ranks: 36.1 µs (extrapolated" in text
    assert "packet loss at 20 points" in text

    def rounded(path):
        return json.loads(path.read_text(), parse_float=lambda word: round(float(word), 3))

    released = rounded(data / "fit_v1.json")
    released["fits"][0] |= {"mode": "blocking", "split": "1"}
    assert rounded(output) == released


def test_bad_requests_are_refused(tmp_path, refusal):
    path = saved(tmp_path / "a.csv", rows(points(binomial, ranks=[4])))
    assert "too few points: 3 points at 3 sizes" in refusal("fit", path, "-m", "64K:")
    assert "no timed row matches" in refusal("fit", path, "-a", "ring")
    assert "'1X' is not a size" in refusal("fit", path, "-m", "1X:")
    assert "not SIZE,RANKS" in refusal("fit", path, "--at", "1K")
    assert "no new size" in refusal("fit", path, "--check", path)


def test_the_predictors_flags_are_passed_on(tmp_path, capsys):
    reason = "a switch queue overflows: expect a longer time; extrapolated: 16 nodes from 8"
    flagged = rows(points(binomial, ranks=[16]), reason=reason)
    path = saved(tmp_path / "a.csv", [*rows(points(binomial, ranks=[4])), *flagged])
    assert main(["fit", str(path)]) == 0
    text = capsys.readouterr().out
    assert "packet loss at 8 points" in text
    assert "extrapolated 8 points" in text


def switches_at_16(n, p):
    return binomial(n, p) * (5 if p >= 16 else 1)


@pytest.mark.parametrize(
    ("collective", "measured", "answer"),
    [
        ("bcast", points(binomial, ranks=[2]), "no answer from P = 2 alone"),
        ("bcast", points(switches_at_16), "no answer from P = 16 alone"),
        ("bcast", points(binomial, [8], (2, 4, 8, 64)), "no answer from n = 8 B alone"),
        ("barrier", points(binomial, [0], (2, 4, 8, 16, 64)), "30 µs\n"),
    ],
)
def test_no_time_is_carried_over_from_one_value(tmp_path, capsys, collective, measured, answer):
    path = saved(tmp_path / "a.csv", rows(measured, collective=collective))
    assert main(["fit", str(path), "--at", "1K,64"]) == 0
    assert f"on 64 ranks: {answer}" in capsys.readouterr().out
