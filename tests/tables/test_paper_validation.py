"""Scores on shuffled rows and on the training set: on request, labelled, and never the model's score."""

import json

import numpy as np
import pandas as pd
import pytest

import solvus
from solvus.learning.learn import Task
from solvus.learning.paper_validation import SHUFFLED, TRAINING, paper_scores, scores_under
from solvus.learning.predictors import fit_constant
from solvus.learning.samples import Candidate, Layout, Samples
from solvus.report.page import Table


@pytest.fixture(scope="module")
def offsets():
    """Each alloy has a random level, and there is nothing else to learn."""
    rng = np.random.default_rng(0)
    alloys = pd.DataFrame(rng.uniform(0, 1, (20, 2)), columns=["Mg", "Si"]).assign(y=rng.normal(0, 10, 20))
    table = alloys.loc[alloys.index.repeat(6)].reset_index(drop=True).assign(time=np.tile(range(1, 7), 20))
    return table.assign(y=table["y"] + rng.normal(0, 0.5, 120))


@pytest.fixture(scope="module")
def model(offsets):
    return solvus.fit(offsets, "y", effort="quick", paper_validation=True)


def test_it_shows_how_shuffling_flatters(model):
    blend = model.leaderboard.iloc[0]
    assert blend["mae (training set)"] < blend["mae (shuffled rows)"] < 0.75 * blend["mae"]
    assert "does not" in model.verdict()[0]
    assert "not on unseen groups" in next(line for line in model.verdict() if "shuffled rows" in line)


def test_it_changes_neither_the_score_nor_the_model(model, offsets):
    plain = solvus.fit(offsets, "y", effort="quick")
    pd.testing.assert_frame_equal(model.scores, plain.scores)
    pd.testing.assert_frame_equal(model.predict(offsets), plain.predict(offsets))
    assert "shuffled" not in repr(plain) + " ".join(plain.leaderboard)


def test_the_training_set_score_is_that_of_the_saved_model(model, offsets, tmp_path):
    loaded = solvus.load(model.save(tmp_path / "model.solvus"))
    error = (loaded.predict(offsets)["y"] - offsets["y"]).abs().mean()
    assert loaded.leaderboard["mae (training set)"][0] == pytest.approx(error)


def test_the_report_puts_all_three_side_by_side(model):
    blocks = (block for section in model.page().sections for block in section.blocks if isinstance(block, Table))
    table = next(block for block in blocks if "papers" in block.title).numbers
    assert list(table)[1:4] == ["MAE, unseen groups", "MAE, shuffled rows", "MAE, training set"]
    assert table["MAE, unseen groups"][0] == model.scores["mae"].item()


def test_a_shuffled_row_is_not_in_its_own_training_set_and_a_failure_is_left_out():
    y = np.array([0.0, 1, 4, 9, 16])
    samples = Samples(y[:, None], y, np.zeros(5, dtype=int), Layout((0,)))
    task = Task([Candidate("mean", fit_constant), Candidate("broken", lambda samples, seed: 1 / 0)])
    papers = paper_scores(task, samples)
    assert [(paper.plan, paper.model) for paper in papers] == [(SHUFFLED, "mean"), (TRAINING, "mean")]
    assert papers[0].predicted == pytest.approx((y.sum() - y) / 4)
    assert scores_under(TRAINING, papers)["mean"]["r2"] == pytest.approx(0)
    assert paper_scores(task, samples, once=True)[0].units == 1


def test_classes_on_the_command_line(cli, offsets):
    offsets.assign(y=np.where(offsets["y"] > 0, "균열", "정상")).to_csv("welds.csv", index=False)
    done = cli("fit", "welds.csv", "--target", "y", "--effort", "quick", "--paper-validation", "--json")
    result = json.loads(done.out)
    blend = result["leaderboard"][0]
    assert blend["balanced_accuracy (shuffled rows)"] > blend["balanced_accuracy"] + 0.15
    assert result["scores"][0]["balanced_accuracy"] == blend["balanced_accuracy"]
    assert result["options"]["paper_validation"] is True
