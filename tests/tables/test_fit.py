import numpy as np
import pandas as pd
import pytest

import solvus
from solvus import SolvusError

SETTING = {"Mg (wt%)": 0.5, "Si (wt%)": 0.5, "Temperature (°C)": 175, "Quench": "air"}


def quick(table, target="HV", **options):
    return solvus.fit(table, target, effort="quick", **options)


def test_it_learns_and_says_what_the_score_answers(alloy_model):
    assert list(alloy_model.scores) == ["mae", "rmse", "r2", "mape", "coverage"]
    assert alloy_model.scores.loc["HV", "r2"] > 0.9
    assert "a new alloy" in alloy_model.verdict()[0]
    assert any("a new setting of a known alloy" in sentence for sentence in alloy_model.verdict())
    assert alloy_model.leaderboard["weight"].sum() == pytest.approx(1)


def test_the_score_is_that_of_the_held_out_rows(alloy_model):
    rows = alloy_model.held_out
    assert (rows["predicted"] - rows["measured"]).abs().mean() == pytest.approx(alloy_model.scores.loc["HV", "mae"])
    assert (rows.groupby(np.arange(90) // 6)["fold"].nunique() == 1).all()


def test_the_same_seed_gives_the_same_result_and_the_table_is_untouched(alloys, alloy_model):
    before = alloys.copy()
    pd.testing.assert_frame_equal(
        solvus.fit(alloys, "HV").predict(alloys), alloy_model.predict(alloys), check_exact=True
    )
    pd.testing.assert_frame_equal(alloys, before)


def test_predictions_keep_the_index_and_need_only_the_inputs(alloys, alloy_model):
    new = alloys.drop(columns="HV").iloc[[7, 3], ::-1]
    predicted = alloy_model.predict(new)
    assert predicted.index.tolist() == [7, 3]
    assert (predicted["HV lower"] < predicted["HV"]).all() and (predicted["HV"] < predicted["HV upper"]).all()
    assert predicted["in_domain"].all()
    assert alloy_model.predict(new[:0]).empty


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"Temperature (°C)": 400}, "Temperature (°C) is outside the measured range 150 to 200"),
        ({"Quench": "oil"}, "Quench is a category not seen"),
        ({"Mg (wt%)": np.nan}, "Mg (wt%) is blank"),
    ],
)
def test_leaving_the_data_is_flagged_with_the_reason(alloy_model, change, reason):
    predicted = alloy_model.predict(SETTING | change).iloc[0]
    assert not predicted["in_domain"]
    assert reason in predicted["why_outside"]


def test_intervals_are_wider_far_from_the_data(alloy_model):
    near, far = (alloy_model.predict(SETTING | {"Mg (wt%)": mg}).iloc[0] for mg in (0.5, 4))
    assert far["HV upper"] - far["HV lower"] > 2 * (near["HV upper"] - near["HV lower"])


def test_an_unseen_combination_is_outside():
    a = np.linspace(0, 1, 40)
    table = pd.DataFrame({"a": a, "b": a + np.sin(50 * a) / 30, "y": np.sin(6 * a)})
    predicted = quick(table, "y").predict({"a": [0.5, 0.1], "b": [0.5, 0.9]})
    assert predicted["in_domain"].tolist() == [True, False]
    assert "combination" in predicted["why_outside"][1]


def test_a_constant_input_may_be_omitted_but_not_changed_unnoticed(alloys):
    model = quick(alloys.assign(**{"Zr (wt%)": 0.0}))
    assert model.predict(alloys[:1])["in_domain"].all()
    assert not model.predict(alloys[:1].assign(**{"Zr (wt%)": 0.2}))["in_domain"].any()


def test_several_targets_each_use_their_own_rows(alloys):
    alloys["Cracked"] = np.where(alloys["Si (wt%)"] > 0.5, "yes", "no")
    alloys.loc[::3, "HV"] = np.nan
    model = quick(alloys, ["HV", "Cracked"])
    assert model.held_out["target"].value_counts().to_dict() == {"Cracked": 90, "HV": 60}
    assert model.scores.loc["Cracked", "balanced_accuracy"] > 0.8
    predicted = model.predict(alloys)
    assert predicted[["P(Cracked = no)", "P(Cracked = yes)"]].sum(axis=1).to_numpy() == pytest.approx(1)
    assert predicted["HV"].notna().all()


@pytest.mark.parametrize("kind", [bool, int, str])
def test_classes_come_back_as_they_were_given(alloys, kind):
    table = alloys.drop(columns="HV").assign(sound=(alloys["Temperature (°C)"] < 190).astype(kind))
    assert (quick(table, "sound").predict(table)["sound"] == table["sound"]).all()


def test_a_class_in_one_group_is_learned_but_marked(alloys):
    table = alloys.drop(columns="HV").assign(result=np.where(alloys["Temperature (°C)"] < 190, "sound", "porous"))
    table.loc[:5, "result"] = "cracked"
    model = quick(table, "result")
    assert model.held_out["fold"][:6].isna().all()
    assert any('"cracked" is not validated' in sentence for sentence in model.verdict())
    assert (model.predict(table[:6])["result"] == "cracked").all()


def test_a_blank_can_mean_a_step_not_done(alloys):
    aged = np.arange(90) % 2 == 0
    table = alloys.assign(**{"Ageing time (h)": np.where(aged, 1 + np.arange(90) % 7, np.nan)})
    model = quick(table.assign(HV=alloys["HV"] + 40 * aged))
    with_step, without = (model.predict(SETTING | {"Ageing time (h)": time})["HV"][0] for time in (4, np.nan))
    assert with_step - without == pytest.approx(40, abs=6)


def test_two_groups_are_enough_and_the_intervals_say_so(alloys):
    model = quick(alloys[:12].assign(lot=np.arange(12) // 6), group="lot")
    predicted = model.predict(alloys[:12])
    assert (predicted["HV upper"] - predicted["HV lower"]).min() > 4 * model.scores.loc["HV", "mae"]
    assert any("only 2 groups" in sentence for sentence in model.verdict())


def test_the_floor_comes_from_the_quantity_not_from_the_sign_of_the_sample():
    table = pd.DataFrame({"Power (W)": np.linspace(500, 900, 20), "Speed": np.tile([1, 2], 10)})
    y, low_power = (table["Power (W)"] - 490) / table["Speed"], {"Power (W)": 100, "Speed": 1}
    depth, offset = (quick(table.assign(**{name: y}), name).predict(low_power) for name in ("Depth (µm)", "Shift"))
    assert depth["Depth (µm) lower"][0] == 0
    assert offset["Shift lower"][0] < 0


@pytest.mark.parametrize(
    ("options", "folds", "held_out"),
    [({"folds": "leave-one-group-out"}, 15, 90), ({"folds": 3}, 3, 90), ({"hold_out": 0.2}, 1, 18)],
)
def test_plans_of_validation_hold_out_whole_alloys(alloys, options, folds, held_out):
    rows = quick(alloys, **options).held_out
    assert (rows["fold"].nunique(), rows["fold"].count()) == (folds, held_out)
    assert (rows.groupby("group")["fold"].nunique(dropna=False) == 1).all()


def test_a_held_out_condition_takes_no_part_in_its_own_score(alloys):
    hot = alloys["Temperature (°C)"] == 200
    model, spoiled = (
        quick(table, hold_out="[Temperature (°C)] = 200")
        for table in (alloys, alloys.assign(HV=alloys["HV"] + 50 * hot))
    )
    assert model.held_out["fold"].notna().tolist() == hot.tolist()
    pd.testing.assert_series_equal(model.held_out["predicted"], spoiled.held_out["predicted"])


def test_own_folds_that_split_groups_do_not_pass_for_unseen_groups(alloys):
    model = quick(alloys.assign(mine=np.arange(90) % 4), folds="mine")
    assert "mine" not in model.inputs
    assert "not on unseen groups" in model.verdict()[0]


def test_a_source_column_gets_its_own_score(alloys):
    model = quick(alloys.assign(DOI=[f"10.1/{row // 18}" for row in range(90)]))
    assert any('a new source ("DOI")' in sentence for sentence in model.verdict())


@pytest.mark.parametrize(("direction", "sign"), [("rising", 1), ("falling", -1)])
def test_a_declared_direction_holds_even_against_the_data(alloys, direction, sign):
    model = solvus.fit(alloys, "HV", monotonic={"Temperature (°C)": direction})
    sweep = pd.DataFrame([SETTING | {"Temperature (°C)": value} for value in range(100, 260, 4)])
    assert (sign * np.diff(model.predict(sweep)["HV"]) >= -1e-9).all()


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (None, {"target": "Hv10"}, 'Did you mean "HV"'),
        (None, {"group": "Quensh"}, 'Did you mean "Quench"'),
        (None, {"inputs": ["HV"]}, "both a target and an input"),
        (None, {"hold_ot": 0.2}, 'Did you mean "hold_out"'),
        (None, {"hold_out": 20}, "between 0 and 1"),
        (None, {"hold_out": "Quench = 'oil'"}, "No measured row"),
        (lambda table: table.assign(HV=7), {}, "nothing to learn"),
        (lambda table: table[:3], {}, "Too few rows"),
        (lambda table: table.assign(lot=1), {"group": "lot"}, "Too few groups"),
        (lambda table: table.assign(lot=[np.nan, *range(89)]), {"group": "lot"}, "blank in 1 of the rows"),
    ],
)
def test_mistakes_are_named(alloys, change, options, message):
    with pytest.raises(SolvusError, match=message):
        quick(change(alloys) if change else alloys, **options)


def test_a_missing_input_is_named(alloys, alloy_model):
    with pytest.raises(SolvusError, match="Quench"):
        alloy_model.predict(alloys.drop(columns="Quench"))
