"""Naming models: the syntax, the sets, failures, outside estimators and the command line."""

import json
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LinearRegression, RidgeClassifier

import solvus
from solvus.learning.catalogue import expand, model_names


def test_the_sets_have_their_sizes():
    assert [len(expand([name])) for name in ("regression-learner", "classic", "pulse-heating")] == [19, 16, 9]
    assert all(recipe.plan for recipe in expand(["classic"]))
    assert len(expand(["regression-learner", "linear", "Fine Tree"])) == 19


def test_settings_override_presets_and_reach_the_members_that_have_them():
    (network,) = expand([" DNN-2 ( epochs = 5e1,rate=0.01, ) "])
    assert network.name == "dnn-2(epochs=5e1, rate=0.01)"
    assert network.given == {"units": (256, 128, 32, 32, 256, 32, 64), "layers": 7, "epochs": 50, "rate": 0.01}
    assert [recipe.name for recipe in expand(["pulse-heating(epochs=9)"])][5:7] == ["dnn-3(epochs=9)", "xgb-1"]


@pytest.mark.parametrize(
    ("model", "axes"),
    [
        ("xgboost(depth=3..5, rate=0.1..0.35 by 0.1)", {"depth": (3, 4, 5), "rate": (0.1, 0.2, 0.3)}),
        ("ridge(alpha=1e-6..1e3 log)", {"alpha": tuple(float(f"1e{power}") for power in range(-6, 4))}),
        ("network(units=8/4|16/8/4)", {"units": ((8, 4), (16, 8, 4))}),
        ("neighbours(search=grid, count=3)", {"weights": ("equal", "distance")}),
    ],
)
def test_spaces(model, axes):
    assert {name: axis.values for name, axis in expand([model])[0].plan.space.axes.items()} == axes


@pytest.mark.parametrize(
    ("model", "message"),
    [
        ("xgbost", 'Did you mean "xgboost"'),
        ("xgboost(max_depth=3)", 'Did you mean "depth"'),
        ("xgboost(depth=2.5)", "whole number"),
        ("xgboost(rate=0,1)", "Decimals take a point"),
        ("xgboost(rate=2)", "to 1, not 2"),
        ("xgboost(rate=nan)", "not a number"),
        ("xgboost(depth=3, depth=4)", "twice"),
        ("xgboost(depth=3", "cannot be read"),
        ("ridge,lasso", "one by one"),
        ("xgboost(depth=9..3)", "low to high"),
        ("xgboost(depth=0..3 log)", "above 0"),
        ("xgboost(depth=3..9 by 0)", "step"),
        ("xgboost(depth=3..9 by 0.5)", "whole number"),
        ("xgboost(search=bayes)", '"hyperband"'),
        ("xgboost(search=grid|genetic)", "one value"),
        ("xgboost(search=grid, generations=3)", "search=genetic"),
        ("robust-linear(search=grid)", "nothing to search"),
        ("network(units=8/8, dropout=0.1/0.2/0.3)", "different numbers of layers"),
        ("dnn-2(layers=3)", "7 layers"),
        ("auto(depth=3)", "no settings"),
        ("classic(epoks=3)", '"epochs"'),
        (3, "a name such as"),
        (LinearRegression, "not its class"),
    ],
)
def test_mistakes_are_named(alloys, model, message):
    with pytest.raises(solvus.SolvusError, match=message):
        solvus.fit(alloys, "HV", models=model)


def test_a_missing_library_leaves_its_model_on_the_leaderboard(alloys, monkeypatch):
    monkeypatch.setitem(sys.modules, "xgboost", None)
    board = solvus.fit(alloys, "HV", models=["xgboost", "tuned-xgboost", "ridge"]).leaderboard.set_index("model")
    assert board.loc[["xgboost", "tuned-xgboost"], "failure"].str.contains("ModuleNotFoundError").all()
    assert board.loc["ridge", "weight"] == 1


def test_what_has_no_classifier_is_refused_alone_and_listed_in_a_set(alloys):
    table = alloys.assign(HV=np.where(alloys["HV"] > 110, "hard", "soft"))
    with pytest.raises(solvus.SolvusError, match="numbers only"):
        solvus.fit(table, "HV", models="lasso")
    board = solvus.fit(table, "HV", models="regression-learner", folds=2).leaderboard
    assert set(board["model"][board["failure"] != ""]) == {"robust-linear", "stepwise-linear"}


def test_an_outside_estimator_is_compared_but_never_blended_or_saved(alloys, tmp_path):
    own = LinearRegression()
    model = solvus.fit(alloys, "HV", models=["coarse-tree", "linear", own, own])
    board = solvus.load(model.save(tmp_path / "m.solvus")).leaderboard.set_index("model")
    assert board.loc["LinearRegression()", "mae"] == pytest.approx(board.loc["linear", "mae"])
    assert board.loc[["LinearRegression()", "LinearRegression() 2"], "weight"].tolist() == [0, 0]
    assert not hasattr(own, "coef_")


def test_an_estimator_alone_is_compared_with_the_default_blend(alloys):
    def board():
        return solvus.fit(alloys, "HV", models=RandomForestRegressor(5), effort="quick", folds=2).leaderboard

    scores = board().set_index("model")["mae"]
    assert {"extra trees", "RandomForestRegressor(n_estimators=5)"} <= set(scores.dropna().index)
    pd.testing.assert_series_equal(board().set_index("model")["mae"], scores)


def test_an_outside_classifier_needs_no_probabilities(alloys):
    table = alloys.assign(HV=np.where(alloys["HV"] > 110, "hard", "soft"))
    board = solvus.fit(table, "HV", models=["ridge", RidgeClassifier(), LinearRegression()]).leaderboard
    assert board.set_index("model").loc["RidgeClassifier()", "accuracy"] > 0.8
    assert "needs a classifier" in board["failure"].iloc[-1]


def test_the_command_line_and_its_study_file_take_the_same_text(cli, alloys, tmp_path):
    alloys.to_csv(tmp_path / "alloys.csv", index=False)
    models = ["tree(leaf=2|8, depth=3)", "ridge(alpha=0.5)"]
    first = cli("fit", "alloys.csv", "--target", "HV", "--models", models[0], "--models", models[1], "--json")
    again = cli("run", "solvus-results", "--json")
    expected = solvus.fit(alloys, "HV", models=models).scores["mae"].iloc[0]
    assert [json.loads(done.out)["scores"][0]["mae"] for done in (first, again)] == pytest.approx([expected] * 2)
    assert not list(tmp_path.rglob("*.trials"))


def test_the_models_command(cli):
    assert [line["name"] for line in json.loads(cli("models", "--json").out)] == model_names()
    assert all(name in cli("models").out for name in ("regression-learner", "lightgbm", "response-surface"))
    assert all(text in cli("models", "dnn-2").out for text in ("epochs=1000", "layers=7"))
    assert "cubic-svm" in cli("models", "regression-learner").out
    assert cli("models", "dnn-7").status == 2


@pytest.mark.parametrize(
    ("name", "models", "count"),
    [
        ("laser-weld-steel-copper", "regression-learner", 19),
        ("nims-fatigue", "classic(trials=2, folds=2, trees=20, epochs=20)", 16),
    ],
)
def test_the_sets_run_on_measured_data(shared, name, models, count):
    task = json.loads((shared / "tables" / name / "task.json").read_text("utf-8"))
    table = pd.read_csv(shared / "tables" / name / "table.csv")
    model = solvus.fit(table, task["target"], task["inputs"], "group", models, folds=2)
    board = model.leaderboard.set_index("model")
    assert board["failure"].tolist() == [""] * (count + 2)
    assert board.loc["blend", "mae"] < board.loc["mean", "mae"]
