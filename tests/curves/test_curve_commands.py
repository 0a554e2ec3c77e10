import io

import numpy as np
import pandas as pd
import pytest

from solvus import SolvusError, fit_curves
from solvus.learning.catalogue import expand
from solvus.studies import compression, compression_simulator, pulse_heating, pulse_heating_simulator


def test_a_folder_is_fitted_and_its_study_repeats_the_run(cli, tensile_tests, tmp_path, monkeypatch):
    (tmp_path / "tests").mkdir()
    for name, rows in tensile_tests.groupby("specimen"):
        rows.iloc[:, 3:].to_csv(f"tests/{name}.csv", index=False)
    tensile_tests.iloc[::330, :3].to_csv("list.csv", index=False)
    done = cli("fit-curves", "tests", "--index", "list.csv", "--effort", "quick", "--stopped", "S1,S2", "--out", "a")
    assert done.status == 0, done.err
    assert "Stopped tests (2)" in done.out
    monkeypatch.chdir(tmp_path / "a")
    assert cli("run", "study.toml", "--out", "../b").status == 0
    assert (tmp_path / "a/held-out.csv").read_bytes() == (tmp_path / "b/held-out.csv").read_bytes()
    assert "proof stress (MPa) lower" in cli("properties", ".", "../list.csv").out
    assert pd.read_csv(io.StringIO(cli("predict", ".", "../list.csv").out))["row"].nunique() == 12


def test_the_export_is_the_flow_curve(tensile_model):
    table = tensile_model.export(temperatures=[100, 200], rates=0.1).table
    curve = table[table["temperature (°C)"] == 100]
    expected = (1 - 80 / 600) * 0.1**0.02 * (400 - 150 * np.exp(-(curve["plastic strain"] + 0.002) / 0.05))
    assert curve["plastic strain"].iloc[0] == 0
    assert curve["true stress (MPa)"].to_numpy() == pytest.approx(expected, rel=0.02)


def test_engineering_curves_are_exported_as_true_ones(tensile_tests):
    strain, stress = tensile_tests.pop("true strain"), tensile_tests.pop("true stress (MPa)")
    tests = tensile_tests.assign(**{"strain (%)": 100 * np.expm1(strain), "stress (MPa)": stress / np.exp(strain)})
    model = fit_curves(tests, models="shape", effort="quick")
    with pytest.raises(SolvusError, match='Give "measure"'):
        model.export()
    last = model.export(measure="engineering", temperatures=100, rates=0.1).table.iloc[-1]
    assert last["plastic strain"] == pytest.approx(0.1, abs=0.015)  # where the hardening rate equals the stress
    assert last["true stress (MPa)"] == pytest.approx(
        0.828 * (400 - 150 * np.exp(-last["plastic strain"] / 0.05)), rel=0.02
    )


def test_the_export_passes_the_data_only_by_a_named_law(tensile_model):
    at = {"temperatures": 100, "rates": 0.1, "to_strain": 0.6}
    with pytest.raises(SolvusError, match='name a "law"'):
        tensile_model.export(**at)
    ends = {law: tensile_model.export(**at, law=law).table.iloc[-1] for law in ("constant", "voce", "swift", "linear")}
    assert [end["source"] for end in ends.values()] == list(ends)
    stresses = [end["true stress (MPa)"] for end in ends.values()]
    assert stresses == sorted(stresses)
    assert stresses[1] == pytest.approx(0.828 * 400, rel=0.02)


def test_abaqus_gets_a_static_table_and_one_per_rate(cli, tensile_model, tmp_path):
    tensile_model.save("m.solvus")
    assert (
        cli("export", "m.solvus", "--temperatures", "200,100", "--rates", "1,0.01", "--points", 5, "-o", "m.inp").status
        == 0
    )
    lines = [line for line in (tmp_path / "m.inp").read_text("ascii").splitlines() if not line.startswith("**")]
    assert lines[::11] == ["*PLASTIC, RATE=0", "*PLASTIC, RATE=0.01", "*PLASTIC, RATE=1"]
    _, strain, temperature = np.array([line.split(",") for line in lines[1:11]], dtype=float).T
    assert temperature.tolist() == [100] * 5 + [200] * 5
    assert strain[0] == strain[5] == 0
    assert cli("export", "m.solvus", "-o", "m.inp").status == 2


def test_the_report_draws_every_figure(tensile_model, browser, tmp_path):
    titles = {
        block.title.split(":")[0]
        for section in tensile_model.page().sections
        for block in section.blocks
        if not isinstance(block, str)
    }
    assert {"All curves", "Held-out curves", "Around the peak", "Slopes", "Before and after", "Arrhenius"} <= titles
    page, errors = browser.new_page(viewport={"width": 1200, "height": 9000}), []
    page.on("pageerror", lambda error: errors.append(error))
    page.goto(tensile_model.report(tmp_path / "r.html").as_uri())
    page.locator(".js-plotly-plot").nth(6).wait_for()
    assert errors == []


def test_the_simulators_have_the_papers_designs():
    pulses = pulse_heating_simulator.simulate().groupby("specimen")[pulse_heating_simulator.TEMPERATURE]
    assert (len(pulses), pulses.size().sum(), pulses.size()[pulse_heating_simulator.TEST]) == (12, 11_191, 672)
    assert pulses.max().between(190, 215).all()
    index, records = compression_simulator.simulate()
    assert (len(index), sum(map(len, records.values()))) == (80, 224_182)


def test_the_pulse_heating_demo_tests_on_a_pulse_that_no_model_saw(monkeypatch, tmp_path):
    assert len(expand([*pulse_heating._nine_models(full=True).values(), *pulse_heating._SEARCHES.values()])) == 11
    monkeypatch.setattr(pulse_heating, "_nine_models", lambda full: {"XGB-1": "xgb-1"})
    monkeypatch.setattr(pulse_heating, "_SHORT_SEARCHES", {"grid": "xgboost(depth=3|4, trees=5, folds=2)"})
    outcome = pulse_heating.demo(tmp_path, full=False)
    assert pulse_heating_simulator.TEST not in outcome.model.fit.names
    assert "ζ = 0.8" in repr(outcome.model)
    errors = outcome.sections[0].blocks[0].numbers.set_index("model")
    assert errors.loc["Solvus default", "time to peak (ms)"] < 50
    assert errors.loc["XGB-1", "RMSE on shuffled points"] < errors.loc["XGB-1", "rmse"]


def test_the_compression_demo_stops_each_curve_at_its_predicted_failure(monkeypatch, tmp_path):
    assert expand([f"xgboost({compression._FULL_END})", f"lightgbm({compression._FULL_STRESS})"])
    index, records = compression_simulator.simulate()
    fewer = {name: record[::10] for name, record in records.items() if name.endswith("1000")}
    monkeypatch.setattr(compression, "simulate", lambda: (index, fewer))
    monkeypatch.setattr(compression, "_SHORT_END", "depth=2, trees=5")
    monkeypatch.setattr(compression, "_SHORT_STRESS", "depth=3, trees=5")
    table, figure = compression.demo(tmp_path, full=False).sections[0].blocks[:2]
    ends = 100 * figure.numbers.groupby("curve")["engineering strain"].max()
    expected = table.numbers.set_index("model")["strain at failure (%)"]
    assert ends.to_numpy() == pytest.approx(expected[ends.index], rel=0.02)
