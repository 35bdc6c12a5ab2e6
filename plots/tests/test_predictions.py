from dataclasses import replace

import pytest
from builders import saved, timing

from collbench_report.analysis.predictions import join_predictions
from collbench_report.files.results import read_results
from collbench_report.report.contents import prediction_figures
from collbench_report.report.finding_tables import model_tables


def predicted(model, time_us, **changes):
    return replace(timing("tree", time_us, source="predicted", model=model, **changes), model=model)


def test_each_model_is_joined_to_the_measurement_of_its_case(tmp_path):
    measured = [timing("tree", 100 * n, bytes=n, cluster="c", speeds="1,0.5") for n in (1, 2)]
    models = [
        predicted(m, t * n, bytes=n) for m, t in (("hockney", 50), ("loggp", 90)) for n in (1, 2)
    ]
    alone = predicted("loggp", 7, ranks=1024)
    unmeasured = replace(models[0], variant="chain")
    joined = join_predictions(
        read_results(saved(tmp_path / "a.csv", [*measured, *models, alone, unmeasured]))
    )
    assert [row.case.ranks for row in joined.other_rows] == [4, 4, 1024]

    scatter, errors = (d.draw(d.heading) for d in prediction_figures(joined.pairs))
    assert [axes.lines[-1].get_xydata().tolist() for axes in scatter.axes] == [
        [[100, 50], [200, 100]],
        [[100, 90], [200, 180]],
    ]
    medians = [y for line in errors.axes[0].lines[:2] for y in line.get_ydata()]
    assert medians == pytest.approx([-50, -50, -10, -10])


def test_rows_with_packet_loss_are_flagged_and_not_counted():
    rows = [timing("a", 100, predicted_us=95), timing("b", 300, predicted_us=95, switch_drops=9)]
    ((row,),) = (table.rows for table in model_tables(join_predictions(rows).pairs))
    assert (row["Median error"].value, row["Worst"].value) == ("5.0%", "-5%")
    assert "1 with packet loss" in row["Rows"].note


def test_a_prediction_is_not_guessed_onto_one_of_two_clusters():
    rows = [timing("tree", 100, cluster=name) for name in "ab"]
    unnamed = join_predictions([*rows, predicted("loggp", 90)])
    assert (unnamed.pairs, len(unnamed.warnings)) == ([], 1)
    (pair,) = join_predictions([*rows, predicted("loggp", 90, cluster="b")]).pairs
    assert pair.measured is rows[1]


@pytest.mark.parametrize(("drops", "is_lossy"), [(None, True), (0, False)])
def test_the_predictors_loss_flag_counts_where_no_switch_counted_drops(drops, is_lossy):
    row = timing("a", 300, predicted_us=95, reason="a switch queue overflows", switch_drops=drops)
    assert join_predictions([row]).pairs[0].lost_packets == is_lossy


def test_a_prediction_is_not_set_against_other_speeds():
    plain = timing("tree", 100, source="measured")
    throttled = timing("tree", 400, source="throttled", speeds="1,0.25")
    slowed = predicted("loggp", 390, speeds="1,0.25")
    assert join_predictions([plain, slowed]).pairs == []
    assert join_predictions([throttled, predicted("loggp", 90)]).pairs == []
    (pair,) = join_predictions([plain, throttled, slowed]).pairs
    assert pair.measured is throttled
