"""The weld-depth study and its simulator."""

import numpy as np
import pandas as pd
import pytest

from solvus.learning.catalogue import expand
from solvus.studies.demos import run_demo
from solvus.studies.weld_depth_simulator import BEAM, LOWER, POWER, SPEED, TARGET, TOP, UPPER, simulate, true_depth


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("weld") / "results"
    return run_demo("weld-depth", folder), folder


def test_the_simulated_welds_have_the_papers_design():
    welds = simulate()
    assert len(welds) == 250
    assert set(welds[BEAM]) == {20, 83, 170, 200, 340}
    assert welds[POWER].between(0.7, 5).all()
    assert welds[SPEED].between(1, 40).all()
    assert (welds[TARGET] - welds[UPPER] - welds[LOWER]).max() == pytest.approx(0)
    assert welds.duplicated(welds.columns.drop(TARGET)).any()


def test_depth_rises_with_power_and_falls_with_speed():
    welds = simulate()
    depth = true_depth(welds)
    for name, sign in ((POWER, 1), (SPEED, -1)):
        change = sign * (true_depth(welds.assign(**{name: 1.2 * welds[name]})) - depth)
        assert change.min() >= 0
        assert change.mean() > 0.01
    thick = welds[welds[UPPER] == 1]
    assert true_depth(thick.assign(**{TOP: "Al"})).mean() > true_depth(thick.assign(**{TOP: "Cu"})).mean()


def test_the_table_has_the_nineteen_presets_with_both_scores(study):
    outcome, folder = study
    table = next(block for block in outcome.sections[0].blocks if not isinstance(block, str)).numbers.set_index("model")
    assert list(table.index) == [recipe.name for recipe in expand(["regression-learner"])]
    assert table.notna().all(axis=None)
    assert table.loc["exponential-gp", "MAE, training set"] < table.loc["exponential-gp", "MAE, held out"] / 2
    board = pd.read_csv(folder / "leaderboard.csv").set_index("model")
    assert np.allclose(board["mae"][table.index], table["MAE, held out"])
    assert set(board["data"]) == {"simulated"}


def test_its_errors_are_traced_to_the_simulators_jump(study):
    assert "jump" in study[0].sections[1].blocks[0].numbers["likely cause"].tolist()


def test_choosing_a_family_in_the_report_shows_its_models(study, browser):
    page = browser.new_page()
    page.goto((study[1] / "report.html").as_uri())
    page.wait_for_selector("body[data-drawn]", timeout=120_000)
    assert "Simulated" in page.locator(".banner").inner_text()
    plot = page.locator("[data-name='residuals-by-family']")
    plot.locator(".updatemenu-header").click()
    plot.locator(".updatemenu-dropdown-button", has_text="Ensemble").click()
    plot.locator(".annotation-text", has_text="bagged-trees").wait_for()
    assert plot.locator(".annotation-text").all_text_contents() == ["boosted-trees", "bagged-trees"]
    assert plot.locator(".scatterlayer .point").count() == 2 * 2 * 250
