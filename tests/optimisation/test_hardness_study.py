import numpy as np
import pytest

import solvus
from solvus.columns.preparation import prepare
from solvus.studies import hardness_simulator as simulator
from solvus.studies.hardness import PAPER_SETTINGS, paper_designs


def test_the_preparation_rules_recover_the_treatments():
    table = simulator.simulate()
    prepared = prepare(simulator.as_published(table), solidus=simulator.SOLIDUS)
    np.testing.assert_array_equal(prepared[simulator.PROCESS], table[simulator.PROCESS])


def test_the_papers_way_finds_a_hard_alloy_in_the_published_table():
    table = simulator.simulate()
    published = simulator.as_published(table)
    model = solvus.fit(published, simulator.TARGET, models="xgboost(derived=no)", solidus=simulator.SOLIDUS, folds=2)
    np.testing.assert_allclose(model.held_out["measured"], table[simulator.TARGET], atol=0.06)
    explained, designs = paper_designs(model)
    fixed, narrowed = (design.candidates for design in designs.values())
    assert explained.error == 0
    assert fixed.iloc[0][list(PAPER_SETTINGS)].to_dict() == PAPER_SETTINGS
    best = simulator.best_hardness(table)
    assert simulator.true_hardness(table).max() < best
    assert [simulator.true_hardness(own)[0] for own in (fixed, narrowed)] == pytest.approx([best, best], rel=0.15)


def test_the_quick_demo_explains_and_designs(cli, tmp_path):
    done = cli("demo", "--out", "demo")
    assert "owes most to Ageing temperature" in done.out and "Simulated data" in done.out
    recipes = solvus.read_table(tmp_path / "demo/candidates.csv")
    assert simulator.true_hardness(recipes)[0] > np.quantile(simulator.true_hardness(simulator.simulate()), 0.99)
    page = (tmp_path / "demo/report.html").read_text("utf-8")
    assert all(title in page for title in ("What matters most", "Response curves", "Candidates among the data"))
