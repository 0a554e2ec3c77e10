"""The score cannot be fooled."""

import numpy as np
import pandas as pd
import pytest

import solvus
from solvus.learning.learn import Task, absolute_error, learn
from solvus.learning.predictors import fit_constant
from solvus.learning.samples import Candidate, Layout, Samples
from solvus.learning.splits import grouped_folds

SEEDS = range(6)


def grouped_table(seed, group_effect, noise):
    rng = np.random.default_rng(seed)
    group = np.repeat(np.arange(25), 5)
    table = pd.DataFrame(rng.uniform(0, 2, (25, 3))[group], columns=["Mg", "Si", "Cu"])
    table["Time (h)"] = rng.uniform(1, 10, len(group))
    return table.assign(y=100 + group_effect * rng.normal(size=25)[group] + noise * rng.normal(size=len(group)))


@pytest.mark.parametrize(("group_effect", "noise"), [(0, 10), (10, 0)], ids=["pure noise", "an offset per group"])
def test_nothing_to_learn_scores_nothing(group_effect, noise):
    models = [solvus.fit(grouped_table(seed, group_effect, noise), "y", seed=seed) for seed in SEEDS]
    assert np.mean([model.scores.loc["y", "r2"] for model in models]) <= 0.05
    assert sum("does not" in model.verdict()[0] for model in models) >= len(SEEDS) - 1


def test_the_stated_error_and_intervals_hold_on_new_groups():
    rng = np.random.default_rng(0)
    group = np.repeat(np.arange(500), 3)
    table = pd.DataFrame(rng.uniform(0, 1, (500, 2))[group], columns=["a", "b"]).assign(lot=group)
    table["y"] = 10 * np.sin(3 * table["a"]) + 5 * table["b"] + rng.normal(size=500)[group] + rng.normal(0, 0.5, 1500)
    model, new = solvus.fit(table[:360], "y", ["a", "b"], "lot", effort="quick"), table[360:]
    for level in (0.5, 0.9):
        predicted = model.predict(new, level=level)
        assert new["y"].between(predicted["y lower"], predicted["y upper"]).mean() == pytest.approx(level, abs=0.07)
    assert model.scores.loc["y", "mae"] == pytest.approx((predicted["y"] - new["y"]).abs().mean(), rel=0.15)


def test_a_candidate_never_sees_the_groups_that_it_is_scored_on():
    groups = np.repeat(np.arange(12), 3)
    samples = Samples(groups[:, None] * 1.0, np.arange(36.0), groups, Layout((0,)))
    asked = []

    class Spy:
        def __init__(self, training, seed):
            self.seen = set(training.groups)

        def predict(self, x):
            asked.append((self.seen, set(x[:, 0])))
            return np.zeros(len(x))

    learn(Task([Candidate("spy", Spy)]), samples, grouped_folds(samples, 0))
    in_folds = [(seen, scored) for seen, scored in asked if len(seen) < 12]
    assert len(in_folds) == 10
    assert all(not seen & scored for seen, scored in in_folds)


def test_a_failing_candidate_is_listed_and_the_rest_go_on():
    def broken(samples, seed):
        raise MemoryError("too large")

    samples = Samples(np.arange(20.0)[:, None], np.arange(20.0), np.arange(20), Layout((0,)))
    task = Task([Candidate("broken", broken), Candidate("constant", fit_constant)], loss=absolute_error)
    estimator, validation = learn(task, samples, grouped_folds(samples, 0))
    assert estimator.names == ("constant",)
    assert validation.entries[0].failure == "MemoryError: too large"
