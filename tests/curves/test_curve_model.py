import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import solvus
from solvus.curves.properties import PROPERTIES
from solvus.curves.quantities import Axes
from solvus.studies import pulse_heating_simulator as pulses

NEW = pd.DataFrame({"temperature (°C)": [150, 500], "strain rate (1/s)": [1, 1]})
X, Y = "true strain", "true stress (MPa)"
QUICK = {"models": "shape", "effort": "quick"}


def test_a_new_condition_is_predicted_to_its_end(tensile_model, tension):
    predicted, (strain, stress) = tensile_model.predict(NEW), tension(150, 1)
    assert list(predicted)[:6] == ["row", X, Y, f"{Y} lower", f"{Y} upper", "in_domain"]
    assert predicted.groupby("row")["in_domain"].all().tolist() == [True, False]
    assert (predicted[f"{Y} lower"] >= 0).all()
    curve = predicted[predicted["row"] == 0]
    assert (np.diff(curve[X]) > 0).all()
    assert curve[X].iloc[-1] == pytest.approx(strain[-1], rel=0.06)
    assert np.interp(strain[40:], curve[X], curve[Y]) == pytest.approx(stress[40:], rel=0.03)


def test_the_edges_of_the_design_are_scored_apart(tensile_model):
    held_out = tensile_model.held_out
    assert held_out.loc[~held_out["on edge"], "specimen"].tolist() == ["S5", "S8"]
    assert "On the edges of the design" in repr(tensile_model)


def test_properties_are_measured_as_the_standards_define_them():
    """Bilinear, so that each value follows by hand: E = 200 GPa, yield at 400 MPa, then 2 GPa up to 10%."""
    strain = np.linspace(0, 15, 15001)[None]
    stress = np.interp(strain, [0, 0.2, 10, 15], [0, 400, 596, 500])
    axes = Axes("strain (%)", "stress (MPa)", "stress-strain", "engineering", "tension", per_strain=100)
    expected = {
        "end": 15, "peak": 596, "place of peak": 10, "area": 40 + 9.8 * 498 + 5 * 548, "modulus": 200,
        "proof stress": 400 + 0.002 * 2000 / 0.99, "tensile strength": 596, "uniform elongation": 10 - 0.298,
        "total elongation": 15 - 0.25,
    }  # fmt: skip
    assert {key: PROPERTIES[key].measure(strain, stress, axes)[0] for key in expected} == pytest.approx(
        expected, rel=1e-4
    )


def test_a_steel_that_yields_at_a_fifth_of_its_strength_keeps_its_elastic_line():
    tests = []
    for grain in (5, 8, 12, 20, 30, 45):
        strain = np.arange(0, 0.4 + grain / 500, 1e-4)
        stress = np.minimum(195e3 * strain, 150 + 200 / grain**0.5 + 1700 * strain)
        tests.append(pd.DataFrame({"specimen": grain, "grain": grain, "strain": strain, "stress (MPa)": stress}))
    found = solvus.fit_curves(pd.concat(tests), **QUICK).properties({"grain": 16}).iloc[0]
    assert found[["modulus (GPa)", "proof stress (MPa)", "total elongation (%)"]].tolist() == pytest.approx(
        [195, 205, 42.7], rel=0.04
    )


def test_predicted_properties_have_intervals_and_can_be_designed_for(tensile_model):
    found = tensile_model.properties(NEW).iloc[0]
    assert found["modulus (GPa)"] == pytest.approx(70, rel=0.05)
    assert found["proof stress (MPa) lower"] < 0.783 * 256 < found["proof stress (MPa) upper"]
    best = solvus.design(tensile_model, maximize="peak (MPa)", n=1).iloc[0]
    assert best["temperature (°C)"] < 60


def test_the_mismatch_is_least_at_the_setting_of_the_target(tensile_model, tension):
    mismatch = tensile_model.mismatch(dict(zip((X, Y), tension(150, 1), strict=True)))
    assert mismatch.value(np.array([[60, 1.0], [150, 1], [240, 1]])).argmin() == 1


def test_a_saved_model_predicts_the_same_without_training_libraries(tensile_model, tmp_path):
    path = tensile_model.save(tmp_path / "m.solvus")
    loaded = solvus.load(path)
    pd.testing.assert_frame_equal(loaded.predict(NEW), tensile_model.predict(NEW))
    pd.testing.assert_frame_equal(loaded.leaderboard, tensile_model.leaderboard)
    code = (
        "import sys, solvus; m = solvus.load(sys.argv[1]); m.properties(dict.fromkeys(m.inputs, 1));"
        "assert not {'sklearn', 'lightgbm', 'xgboost', 'jax'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code, path], check=True)


def noise_curves(rng, conditions, repeats):
    x, tests = np.linspace(0, 1, 40), []
    for condition in range(conditions):
        setting, level = rng.uniform(), rng.lognormal(0, 0.2)
        tests += [
            pd.DataFrame({"specimen": f"{condition}-{repeat}", "a": setting, "x": x, "y": level * np.sqrt(x)})
            for repeat in range(repeats)
        ]
    return pd.concat(tests)


def test_repeats_stay_together_so_noise_scores_as_noise_and_bands_hold():
    model = solvus.fit_curves(noise_curves(np.random.default_rng(0), 40, 2), **QUICK)
    assert (model.held_out.groupby("a")["fold"].nunique() == 1).all()
    assert "hardly better than the mean" in repr(model)
    fresh = noise_curves(np.random.default_rng(1), 300, 1)
    predicted = model.predict(fresh.groupby("specimen", sort=False).first()).groupby("row").last()
    ends = fresh.groupby("specimen", sort=False)["y"].last().to_numpy()
    assert 0.82 < np.mean((predicted["y lower"] <= ends) & (ends <= predicted["y upper"])) < 0.98


def test_dense_and_sparse_curves_count_equally():
    tests = noise_curves(np.random.default_rng(0), 6, 1)
    first, x = tests[tests["specimen"] == "0-0"], np.linspace(0, 1, 3901)
    dense = pd.DataFrame(
        {"specimen": "0-0", "a": first["a"].iloc[0], "x": x, "y": np.interp(x, first["x"], first["y"])}
    )
    scores = [
        solvus.fit_curves(table, **QUICK).scores["rmse"].iloc[0] for table in (tests, pd.concat([dense, tests[40:]]))
    ]
    assert scores[0] == pytest.approx(scores[1], rel=0.01)


def test_a_run_out_is_no_failure():
    tests = []
    for stress in np.linspace(60, 160, 11):
        life = 1e4 * (stress / 60) ** -4
        time = np.linspace(0, min(life, 2500), 60)
        strain = 0.1 * time / life + 0.2 * (time / life) ** 5
        tests.append(
            pd.DataFrame(
                {
                    "specimen": stress,
                    "stress (MPa)": stress,
                    "run-out": life > 2500,
                    "time (h)": time,
                    "creep strain": strain,
                }
            )
        )
    tests = pd.concat(tests)
    marked, unmarked = (solvus.fit_curves(table, **QUICK) for table in (tests, tests.drop(columns="run-out")))
    lives = [model.properties({"stress (MPa)": 60})["end (h)"][0] for model in (marked, unmarked)]
    assert lives[0] == pytest.approx(1e4, rel=0.3)
    assert lives[1] < 3500
    assert marked.properties()["end (h)"].isna().sum() == 3


def test_the_kink_at_switch_off_stays_sharp():
    data = pulses.simulate()
    model = solvus.fit_curves(data, exclude=pulses.TEST, **QUICK)
    time, slope = model.slopes({pulses.CURRENT: 59.5, pulses.DURATION: 1700}).iloc[:, 1:].to_numpy().T
    assert np.interp(1.55, time, slope) > 80
    assert np.interp(1.85, time, slope) < 0


def test_any_model_serves_in_either_stage_and_shuffled_points_flatter(tensile_tests):
    model = solvus.fit_curves(
        tensile_tests, models=[{"values": "tree(leaf=1)", "end": "response-surface"}, {"shape": "ridge"}],
        folds=3, paper_validation=True,
    )  # fmt: skip
    board = model.leaderboard.set_index("model")
    assert not board["failure"].any()
    tree = board.loc["point by point: tree(leaf=1), end by response-surface"]
    assert tree["rmse (shuffled points)"] < tree["rmse"] / 3


def test_two_conditions_are_enough_and_one_is_not(tensile_tests):
    model = solvus.fit_curves(tensile_tests[tensile_tests["specimen"].isin(["S1", "S4"])])
    assert "only 2 groups" in repr(model)
    assert np.isfinite(model.predict(NEW).iloc[:, 1:5]).all(axis=None)
    with pytest.raises(solvus.SolvusError, match="Too few groups"):
        solvus.fit_curves(tensile_tests[:990], inputs="temperature (°C)")


def test_export_does_not_overrule_what_the_fit_knows(tensile_model):
    with pytest.raises(solvus.SolvusError, match="fitted curves are true values"):
        tensile_model.export(measure="engineering")
