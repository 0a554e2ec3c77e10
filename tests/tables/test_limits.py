"""Physical limits on a target."""

import numpy as np
import pandas as pd
import pytest

import solvus

DEPTH, FULL = "Depth (mm)", "top + bottom"


def welds(count=120, seed=0):
    """Simulated lap welds, of which about a third go right through."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame({
        "top": rng.choice([0.1, 0.5, 1.0], count), "bottom": rng.choice([0.7, 1.0], count),
        "power": rng.uniform(0.2, 2.2, count).round(2),
    })  # fmt: skip
    reached = table["power"] - 0.2 + rng.normal(0, 0.05, count)
    return table.assign(**{DEPTH: reached.clip(0, table["top"] + table["bottom"]).round(3)})


def values(predicted):
    return predicted[[f"{DEPTH} lower", DEPTH, f"{DEPTH} upper"]].to_numpy()


@pytest.fixture(scope="module")
def model():
    return solvus.fit(welds(), DEPTH, at_most=FULL, effort="quick", paper_validation=True)


@pytest.mark.parametrize("level", [0.5, 0.9, 0.9999])
def test_predictions_and_intervals_keep_within_them_far_from_the_data(model, tmp_path, level):
    new = pd.DataFrame(np.random.default_rng(1).uniform([0, 0, -5], [3, 3, 20], (400, 3)), columns=model.inputs)
    found = values(solvus.load(model.save(tmp_path / "depth.solvus")).predict(new, level))
    full = (new["top"] + new["bottom"]).to_numpy()
    assert (np.diff(found) >= 0).all()
    assert found.min() == 0
    assert (found[:, 2] - full).max() == pytest.approx(0, abs=1e-9)


def test_every_score_is_of_limited_predictions(model):
    fit, full = model.fit.targets[0], welds().eval(FULL).to_numpy()
    everything = [*fit.predictions.values(), *(paper.predicted for paper in fit.papers), model.held_out["upper"]]
    assert max((predicted - full).max() for predicted in everything) == pytest.approx(0, abs=1e-9)
    assert f"at least 0 and at most {FULL}" in repr(model)


def test_a_weld_that_goes_right_through_lies_inside_its_interval(model):
    """In floating point, 0.1 + 0.7 is less than 0.8."""
    new = welds(1000, seed=2)
    lower, _, upper = values(model.predict(new)).T
    inside = new[DEPTH].between(lower, upper)
    assert inside[(new["top"] == 0.1) & (new[DEPTH] == 0.8)].mean() > 0.9


def test_the_limit_lowers_the_error_on_new_welds_and_costs_no_coverage(model):
    new = welds(1000, seed=2)

    def judged(model):
        lower, value, upper = values(model.predict(new)).T
        return (new[DEPTH] - value).abs().mean(), new[DEPTH].between(lower, upper).mean()

    (error, coverage), (free_error, free_coverage) = judged(model), judged(solvus.fit(welds(), DEPTH, effort="quick"))
    assert error < free_error
    assert coverage > free_coverage - 0.02


def test_held_out_rows_keep_within_them():
    rows = solvus.fit(welds(), DEPTH, at_most=FULL, hold_out="power > 1.7", effort="quick").held_out
    assert (rows["upper"] - welds().eval(FULL)).max() == pytest.approx(0, abs=1e-9)


def test_an_undefined_formula_sets_no_limit_and_the_floor_of_the_quantity_stays():
    model = solvus.fit(welds(), DEPTH, at_least="0.001 / top - 5", at_most=FULL, effort="quick")
    found = values(model.predict(pd.DataFrame({"top": [np.nan, 0, 1], "bottom": 1, "power": [2, 2, -9]}), 0.9999))
    assert np.isfinite(found).all()
    assert found[0, 2] > 1.5
    assert found[2, 0] == 0


def test_a_number_replaces_the_floor_and_each_target_has_its_own():
    table = welds().assign(share=lambda table: 100 * table[DEPTH] / table.eval(FULL))
    model = solvus.fit(table, [DEPTH, "share"], at_least={DEPTH: -0.01}, at_most={"share": 100}, effort="quick")
    predicted = model.predict(table, 0.99)
    assert predicted[f"{DEPTH} lower"].min() == -0.01
    assert predicted["share upper"].max() == 100
    assert predicted["share lower"].min() < -0.01


def test_a_measurement_beyond_the_limit_is_pointed_out():
    table = welds()
    table.loc[4, DEPTH] = table.eval(FULL)[4] + 0.3
    assert "beyond that: 1, the first in row 5" in repr(solvus.fit(table, DEPTH, at_most=FULL, effort="quick"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"at_most": "(top + bottom) / 1000"}, "Check the limit and its unit"),
        ({"at_least": 2, "at_most": 1}, "the limits cross in 120"),
        ({"at_least": "bottom", "at_most": "top"}, "the limits cross"),
        ({"at_most": "top + botom"}, '"bottom"'),
        ({"at_most": FULL, "drop": "top"}, "only the model's inputs"),
        ({"at_most": "top < 2"}, "must give a number"),
        ({"at_most": "'deep'"}, "must give a number"),
        ({"at_most": "ln(-top)"}, "no value in any row"),
        ({"at_most": np.nan}, "blank"),
        ({"at_most": {"top": 1}}, '"top"'),
        ({"target": "top", "categories": "top", "at_most": 1}, "holds classes"),
    ],
)
def test_a_limit_that_cannot_be_meant_is_refused(options, message):
    with pytest.raises(solvus.SolvusError, match=message):
        solvus.fit(welds(), **{"target": DEPTH, **options})


def test_on_the_command_line_and_from_the_study_file(cli):
    welds(40).to_csv("welds.csv", index=False)
    pd.DataFrame({"top": [0.2], "bottom": 0.2, "power": 2}).to_csv("new.csv", index=False)
    assert cli("fit", "welds.csv", "--target", DEPTH, "--at-most", FULL, "--effort", "quick", "--out", "a").status == 0
    assert cli("run", "a", "--out", "b").status == 0
    assert cli("predict", "b", "new.csv", "-o", "predicted.csv").status == 0
    assert values(pd.read_csv("predicted.csv"))[0, 1:] == pytest.approx(0.4)
