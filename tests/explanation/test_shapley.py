"""Shapley values against their definition, written out, and against the shap library."""

import itertools
from math import factorial

import numpy as np
import pytest
from sklearn.ensemble import RandomForestRegressor

from solvus.explanation.shapley import Budget, enumerated_shapley, sampled_shapley
from solvus.explanation.tree_shapley import tree_shapley
from solvus.learning.trees import from_scikit_learn, sum_of


def by_definition(function, row, background, players):
    """`players` lists the columns of each."""

    def worth(members):
        mixed, columns = background.copy(), [column for member in members for column in players[member]]
        mixed[:, columns] = row[columns]
        return function(mixed).mean()

    count = len(players)
    worths = {own: worth(own) for size in range(count + 1) for own in itertools.combinations(range(count), size)}
    return [
        sum(
            factorial(len(own)) * factorial(count - len(own) - 1) / factorial(count)
            * (worths[tuple(sorted([*own, player]))] - worths[own])
            for own in worths
            if player not in own
        )
        for player in range(count)
    ]  # fmt: skip


def tangled(x):
    return np.exp(np.sin(3 * x[:, 0] * x[:, 1]) + x[:, 2] * np.nan_to_num(x[:, 3], nan=2) * x[:, 4])


@pytest.fixture
def cells():
    x = np.random.default_rng(0).random((160, 6)).round(1)
    x[::5, 3] = np.nan
    return x


@pytest.fixture
def forest(cells):
    x = np.nan_to_num(cells)
    return RandomForestRegressor(8, random_state=0).fit(x, tangled(x)), x


def test_enumeration_is_the_definition(cells):
    expected = [by_definition(tangled, row, cells, [[column] for column in range(6)]) for row in cells[:3]]
    np.testing.assert_allclose(enumerated_shapley(tangled, cells[:3], cells), expected, atol=1e-12)


def test_trees_agree_with_the_shap_library(forest):
    import shap

    fitted, x = forest
    trees = sum_of(from_scikit_learn(tree, 1 / 8) for tree in fitted.estimators_)
    x = x + 0.013  # away from the thresholds, which shap rounds in its own way
    expected = shap.TreeExplainer(fitted, x[:100], feature_perturbation="interventional").shap_values(x[100:])
    np.testing.assert_allclose(tree_shapley(trees, x[100:], x[:100], np.arange(6), 6), expected, atol=1e-6)


def test_columns_of_one_input_play_as_one(forest):
    fitted, x = forest
    trees = sum_of(from_scikit_learn(tree, 1 / 8) for tree in fitted.estimators_)
    expected = [by_definition(fitted.predict, row, x, [[0, 2, 5], [1], [3, 4]]) for row in x[:3]]
    np.testing.assert_allclose(tree_shapley(trees, x[:3], x, np.array([0, 1, 0, 2, 2, 0]), 3), expected, atol=1e-12)


@pytest.mark.parametrize("count", [1, 160], ids=["directly", "with a mimic"])
def test_sampled_values_add_up_and_are_close(cells, count):
    values, errors = sampled_shapley(tangled, cells[:count], cells, Budget(), seed=0)
    np.testing.assert_allclose(values.sum(axis=1) + tangled(cells).mean(), tangled(cells[:count]), rtol=1e-9)
    misses = np.abs(values - enumerated_shapley(tangled, cells[:count], cells))
    assert misses.max() < 0.02 * np.ptp(tangled(cells))
    assert misses.max() < 5 * errors.max()


def test_a_constant_function_owes_nothing(cells):
    values, _ = sampled_shapley(lambda x: np.full(len(x), 3.0), cells, cells, Budget(), seed=0)
    np.testing.assert_allclose(values, 0, atol=1e-9)
