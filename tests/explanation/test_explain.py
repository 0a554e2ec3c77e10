import io

import numpy as np
import pandas as pd
import pytest

import solvus
from solvus.api.what_if import contour_map, response_curve
from solvus.studies.hardness_simulator import PROCESS, TARGET, simulate


def test_contributions_belong_to_the_users_columns_and_add_up(alloy_model, alloys):
    rows = alloys.iloc[5:40].set_axis([f"specimen {number}" for number in range(35)])
    rows.iloc[0, 0], rows.iloc[1, 3] = np.nan, "oil"
    explained = solvus.explain(alloy_model, rows)
    assert list(explained.values) == list(alloys.columns[:-1])
    assert list(explained.values.index) == list(rows.index)
    np.testing.assert_allclose(
        explained.base + explained.values.sum(axis=1), alloy_model.predict(rows)["HV"], rtol=1e-9
    )
    assert explained.importance.index[0] == "Mg (wt%)"


def test_a_known_effect_is_recovered_in_the_targets_unit(alloy_model):
    explained = solvus.explain(alloy_model)
    by_quench = explained.values["Quench"].groupby(explained.inputs["Quench"]).mean()
    assert by_quench["water"] - by_quench["air"] == pytest.approx(10, abs=1.5)


def test_ten_inputs_lie_within_two_percent_of_exact_values():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.random((70, 10))).add_prefix("x")
    table["y"] = np.exp(np.sin(3 * table.x0 * table.x1) + table.x2 * table.x3 * table.x4 + table.x5 - table.x6**2)
    model = solvus.fit(table, "y", effort="quick")
    sampled, exact = solvus.explain(model, table), solvus.explain(model, table[:3], exact=True)
    assert sampled.error > 0 == exact.error
    assert (sampled.values[:3] - exact.values).abs().max(axis=None) < 0.02 * np.ptp(sampled.prediction)


@pytest.mark.parametrize("derived", ["no", "yes"])
def test_a_single_tree_model_is_exact(alloys, derived):
    from solvus.explanation.shapley import enumerated_shapley

    alloys["Quench"] = np.tile(["air", "water", "oil", "brine", "air"], 18)
    model = solvus.fit(alloys, "HV", models=f"lightgbm(trees=30, leaf=2, derived={derived})")
    explained, response = solvus.explain(model, alloys), model.responses["HV"]
    assert explained.error == 0
    np.testing.assert_allclose(
        explained.values, enumerated_shapley(response.value, explained.given, response.training), atol=1e-9
    )


def test_classes_are_explained_by_probability(alloys):
    alloys["result"] = np.where(alloys.pop("HV") > 130, "cracked", "sound")
    model = solvus.fit(alloys, "result", effort="quick")
    rare, other = (solvus.explain(model, alloys[:4], target) for target in (None, "P(result = sound)"))
    assert rare.target == "P(result = cracked)"
    np.testing.assert_allclose(rare.base + rare.values.sum(axis=1), model.predict(alloys[:4])[rare.target])
    np.testing.assert_allclose(rare.values, -other.values, atol=1e-9)


def test_shap_takes_the_explanation(alloy_model, alloys):
    converted = solvus.explain(alloy_model, alloys[:3]).to_shap()
    assert converted[:, "Mg (wt%)"].data.tolist() == alloys["Mg (wt%)"][:3].tolist()
    np.testing.assert_allclose(
        converted.base_values + converted.values.sum(axis=1), alloy_model.predict(alloys[:3])["HV"]
    )


def test_narrowing_finds_what_helps_and_design_takes_it():
    model = solvus.fit(simulate(), TARGET, models="lightgbm(trees=80, derived=no)")
    explained = solvus.explain(model)
    bounds = explained.narrow("maximize")
    assert bounds[PROCESS[0]] == (25, 25) and bounds[PROCESS[1]] == (0, 0)
    assert 250 <= bounds[PROCESS[2]][0] < bounds[PROCESS[2]][1] <= 425
    assert explained.narrow("minimize")["Sc (wt%)"][1] < bounds["Sc (wt%)"][0]
    designed = solvus.design(model, maximize=TARGET, narrow=True, fixed={"Sc": 0.1})
    assert (designed["Sc (wt%)"] == 0.1).all()
    assert all(designed[name].between(*bound).all() for name, bound in bounds.items() if name != "Sc (wt%)")


def test_a_response_curve_is_the_prediction_and_knows_where_the_data_ends(alloy_model, alloys):
    at = alloys.iloc[0]
    curve = response_curve(alloy_model, "Temperature", at)
    rows = pd.DataFrame([at] * len(curve)).assign(**{"Temperature (°C)": curve["Temperature (°C)"].to_numpy()})
    np.testing.assert_allclose(curve["HV"], alloy_model.predict(rows)["HV"])
    assert curve["in_domain"].any()
    assert not curve["in_domain"][~curve["Temperature (°C)"].between(150, 200)].any()


def test_a_map_covers_both_inputs(alloy_model):
    grid = contour_map(alloy_model, "Mg", "Quench", {"Temperature": 175})
    by_quench = grid.pivot(index="Mg (wt%)", columns="Quench", values="HV")
    assert (by_quench["water"] > by_quench["air"]).all()
    assert grid.attrs["at"]["Temperature (°C)"] == 175


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda model, rows: solvus.explain(model, rows[:0]), "no rows"),
        (lambda model, rows: solvus.explain(model, rows.drop(columns="Quench")), "Quench"),
        (lambda model, rows: solvus.explain(model, rows, "HB"), 'no target "HB"'),
        (lambda model, rows: solvus.explain(model, rows[:2]).narrow(), "at least 10 rows"),
        (lambda model, rows: solvus.explain(model, rows[:2]).by_sensor, "signals"),
        (lambda model, rows: contour_map(model, "Mg", "Mg (wt%)"), "two different"),
        (lambda model, rows: response_curve(model, "Mg", {"Quench": "oil"}), "oil"),
    ],
)
def test_mistakes_are_named(alloy_model, alloys, call, message):
    with pytest.raises(solvus.SolvusError, match=message):
        call(alloy_model, alloys)


def test_the_commands_print_tables_and_draw_pages(cli, alloy_model, alloys, browser, tmp_path):
    alloy_model.save("m.solvus")
    alloys[:12].to_csv("rows.csv", index=False)
    table = pd.read_csv(io.StringIO(cli("explain", "m.solvus", "rows.csv", "--report", "explain.html").out))
    np.testing.assert_allclose(table.drop(columns="prediction").sum(axis=1), table["prediction"])
    assert cli("explain", "m.solvus", "--report", "explain.html").status == 2  # it would replace the page
    assert "Quench,water" in cli("explain", "m.solvus", "--narrow", "maximize").out
    assert "Quench = air" in cli("response", "m.solvus", "Mg", "Si", "--at", "Quench=air").err
    page, faults = browser.new_page(), []
    page.on("pageerror", lambda fault: faults.append(fault))
    page.goto((tmp_path / "explain.html").as_uri())
    page.wait_for_selector("body[data-drawn]")
    assert not faults
    assert page.locator(".plot .main-svg").count() >= page.locator(".plot").count() == 6
