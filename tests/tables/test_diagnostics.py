"""Faults are planted in simulated tables, and the diagnostics must name them."""

import itertools

import numpy as np
import pandas as pd
import pytest

import solvus
from solvus.progress import reporting_to
from solvus.report.learning_figure import learning_sentence
from solvus.tables.series import SeriesFinder
from solvus.tables.worst_rows import worst_rows


def grid():
    table = pd.DataFrame(itertools.product(range(1, 9), range(1, 9)), columns=["speed", "power"], dtype=float)
    return table.assign(y=20 + 3 * table["power"] - table["speed"] + np.random.default_rng(0).normal(0, 0.2, 64))


def fitted(table, **options):
    return solvus.fit(table, "y", effort="quick", **options)


def cause_of(row, table, **options):
    worst = worst_rows(fitted(table, **options).fit.targets[0]).set_index("row")
    return tuple(worst.loc[row + 1, ["likely cause", "evidence"]])


def block(model, title):
    blocks = (block for section in model.page().sections for block in section.blocks)
    return next(block for block in blocks if getattr(block, "title", "") == title)


@pytest.mark.parametrize(("typed", "slip"), [(281.0, "decimal point"), (82.1, "digits swapped"), (-28.1, "sign")])
def test_a_mistyped_result(typed, slip):
    table = grid()
    table.loc[27, "y"] = typed
    cause, evidence = cause_of(27, table)
    assert cause == "probable typing error"
    assert evidence.startswith(f"28.1 ({slip}")


def test_a_mistyped_input():
    table = grid()
    table.loc[27, "power"] = 40
    cause, evidence = cause_of(27, table)
    assert cause == "probable typing error"
    assert "power is 40" in evidence


def test_repeats_that_disagree():
    table = pd.concat([grid(), grid().iloc[[27]].assign(y=21.0)], ignore_index=True)
    cause, evidence = cause_of(64, table)
    assert cause == "repeats disagree"
    assert "row 28" in evidence


def test_a_jump():
    table = grid()
    table["y"] += 25 * (table["power"] > table["speed"].clip(3, 6))
    assert worst_rows(fitted(table).fit.targets[0], 5)["likely cause"].mode().item() == "jump"


def test_saturation():
    table = grid()
    table["y"] = np.minimum(12 * table["power"], 12 * table["speed"].clip(3, 5))
    worst = worst_rows(fitted(table).fit.targets[0])
    assert "level off" in worst.loc[worst["likely cause"] == "saturation", "evidence"].iloc[0]


def test_few_neighbours():
    table = pd.concat([grid(), pd.DataFrame({"speed": [14.5], "power": 15.5, "y": 33.0})], ignore_index=True)
    assert cause_of(64, table)[0] == "few neighbours"


def test_a_group_that_is_off_takes_only_a_few_lines(alloys):
    off_centre = np.hypot(alloys["Mg (wt%)"] - 0.5, alloys["Si (wt%)"] - 0.5)
    planted = alloys.index[off_centre == off_centre.min()]  # an alloy at the edge would also have few neighbours
    alloys.loc[planted, "HV"] += 25
    worst = worst_rows(solvus.fit(alloys, "HV", effort="quick").fit.targets[0])
    assert np.flatnonzero(worst["row"].isin(planted + 1)).tolist() == [0, 1, 2]
    assert set(worst["likely cause"][:3]) == {"whole group is off"}


def test_a_sound_table_is_accused_of_no_typing_error(alloy_model):
    assert "probable typing error" not in worst_rows(alloy_model.fit.targets[0], 90)["likely cause"].tolist()


def test_in_a_small_table_the_well_predicted_rows_are_not_among_the_worst():
    model = fitted(grid().iloc[::7])
    assert worst_rows(model.fit.targets[0])["residual"].abs().min() > model.scores["mae"].item()


def test_rows_are_numbered_as_in_the_file_when_some_are_left_out():
    table = grid()
    table.loc[[2, 27], "y"] = np.nan, 281
    assert cause_of(27, table, exclude={"rows": [1, 9], "reason": "void"})[0] == "probable typing error"


def test_a_series_differs_in_one_input_alone():
    table = grid().sample(frac=1, random_state=0).reset_index(drop=True)
    model = fitted(table)
    for series in SeriesFinder(model.responses["y"]).through(5):
        rows = table[model.inputs].iloc[series.rows]
        assert rows.iloc[:, series.column].tolist() == list(range(1, 9))
        assert set(rows.iloc[:, 1 - series.column]) == {table.iloc[5, 1 - series.column]}
    numbers = block(model, "Along one input").numbers
    assert numbers["measured"].tolist() == table["y"][numbers["row"] - 1].tolist()


def test_the_linear_model_is_caught_missing_a_bend():
    table = grid()
    table["y"] = (table["y"] - 28) ** 3 / 100 + table["y"]
    found = block(fitted(table, metallurgy=False), "Patterns in the residuals").numbers.set_index("model")["found"]
    assert found["linear"] != "nothing"


def test_residuals_are_coloured_by_a_category(alloy_model):
    figure = block(alloy_model, "Residuals by model")
    assert set(figure.numbers["category"]) == {"air", "water"}
    assert set(figure.numbers["model"]) == set(alloy_model.leaderboard["model"]) - {"mean"}


@pytest.mark.parametrize(("noise", "advice"), [(0, "should help"), (30, "would help little")])
def test_the_learning_curve_tells_too_little_data_from_scatter(noise, advice):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.uniform(0, 1, (240, 2)), columns=["a", "b"])
    table["y"] = np.sin(6 * table["a"]) * np.cos(6 * table["b"]) + rng.normal(0, noise, 240)
    assert advice in learning_sentence(fitted(table).fit.targets[0].learning_curve)


def test_the_learning_curve_waits_for_the_report_and_a_loaded_model_draws_the_same(alloys, tmp_path):
    stages = []
    with reporting_to(lambda stage, done, total: stages.append(stage)):
        model = solvus.fit(alloys, "HV", effort="quick")
        loaded = solvus.load(model.save(tmp_path / "model.solvus"))
        repr(model)
        assert not any("learning curve" in stage for stage in stages)
        assert "experiments" in model.page().verdict[-1]
        assert "learning curve" in stages[-1]
    pd.testing.assert_frame_equal(block(model, "Learning curve").numbers, block(loaded, "Learning curve").numbers)
