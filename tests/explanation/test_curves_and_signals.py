"""Explaining, designing and checking with the other two kinds of model."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
import soundfile

import solvus

STRAIN, STRESS = "true strain", "true stress (MPa)"


def flow_curve(power, temperature):
    strain = np.linspace(0, 0.2, 80)
    stress = (600 + power) * (1 - temperature / 1000) * (1 - np.exp(-strain / 0.02))
    return pd.DataFrame({"power (W)": power, "temperature (°C)": temperature, STRAIN: strain, STRESS: stress})


@pytest.fixture(scope="module")
def curves():
    settings = product((100, 150, 200, 250, 300), (20, 200, 400))
    points = pd.concat([flow_curve(*own).assign(specimen=f"S{number}") for number, own in enumerate(settings)])
    return solvus.fit_curves(points, STRAIN, STRESS, "specimen", effort="quick")


def test_a_property_of_curves_is_explained(curves):
    settings = pd.DataFrame({"power (W)": [120, 280], "temperature (°C)": [100, 100]})
    explained = solvus.explain(curves, settings, target="peak")
    np.testing.assert_allclose(explained.base + explained.values.sum(axis=1), curves.properties(settings)["peak (MPa)"])
    assert explained.values["power (W)"].tolist() == pytest.approx([-67, 67], abs=8)
    assert solvus.explain(curves).values.index[0] == "S0"


def test_a_design_for_a_property_holds_the_test_temperature(curves):
    found = solvus.design(curves, maximize="peak", n=3)
    assert found["power (W)"][0] > 280 and found["temperature (°C)"].nunique() == 1
    assert found["nearest specimen"][0] == "S12"


def test_a_whole_curve_is_matched(curves):
    wanted = flow_curve(225, 200)[[STRAIN, STRESS]]
    found = solvus.design(curves, match=wanted, fixed={"temperature": 200}, n=1)
    assert found["power (W)"][0] == pytest.approx(225, abs=10) and found["mismatch (MPa)"][0] < 8


def test_measured_points_and_properties_are_checked(curves):
    lines = solvus.check(curves, pd.concat([flow_curve(175, 200)[10:], flow_curve(250, 20)[10:]]))
    assert len(lines) == 140 and lines["accuracy"].min() > 0.95
    (line,) = solvus.check(curves, {"power (W)": 200, "temperature (°C)": 200, "peak (MPa)": 640}).itertuples()
    assert line.accuracy > 0.98


def test_a_point_needs_a_place_on_the_curve(curves):
    points = flow_curve(175, 200)[10:13]
    lines = solvus.check(curves, points.assign(**{curves.x: [points[curves.x].iloc[0], np.nan, -1]}))
    assert lines["row"].tolist() == [1, 3]
    assert lines["in_domain"].tolist() == [True, False]


def test_runs_are_suggested_for_a_property(curves):
    runs = solvus.suggest(curves, maximize="peak", n=2, expected=True)
    np.testing.assert_allclose(runs["expected peak (MPa)"], curves.properties(runs)["peak (MPa)"])


def test_signals_are_explained_by_feature_and_by_sensor(tmp_path):
    rng, rows = np.random.default_rng(0), []
    for number in range(12):
        files = {sensor: str(tmp_path / f"{sensor}{number}.wav") for sensor in ("near", "far")}
        whistle = 0.1 * (number % 2) * np.sin(np.arange(4000) * 2.0)
        soundfile.write(files["near"], rng.normal(0, 0.05, 4000) + whistle, 8000)
        soundfile.write(files["far"], rng.normal(0, 0.05, 4000), 8000)
        rows.append(files | {"state": ("ok", "pore")[number % 2]})
    runs = pd.DataFrame(rows)
    model = solvus.fit_signals(runs, "state", window=0.25, effort="quick")
    explained = solvus.explain(model, runs[:2], "P(state = pore)")
    named = model.feature_table.query("family != 'convolutions'")["feature"]
    assert set(explained.values) == {*named, "near convolutions", "far convolutions"}
    predicted = model.predict_windows(runs[:2])["P(state = pore)"]
    np.testing.assert_allclose(explained.base + explained.by_sensor.sum(axis=1), predicted)
    assert explained.by_sensor["near"].abs().mean() > 5 * explained.by_sensor["far"].abs().mean()
    assert "By sensor: near" in explained.report(tmp_path / "page.html").read_text("utf-8")
    assert solvus.check(model, runs[:4])["inside"].all()
    with pytest.raises(solvus.SolvusError, match="not settings"):
        solvus.design(model, maximize="P(state = ok)")
