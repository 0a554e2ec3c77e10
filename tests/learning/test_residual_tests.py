"""The tests for patterns in residuals: how often they cry wolf, and what they find."""

import numpy as np
import pytest
from scipy import stats

from solvus.learning.residual_tests import category_p, spread_p, spread_ratio, trend_p

GROUPS = np.repeat(np.arange(40), 5)


def draw(rng):
    """Predictions and residuals that are unrelated, but both clustered by group."""
    return (rng.normal(size=40)[GROUPS] + 0.3 * rng.standard_t(3, 200) for _ in range(2))


def by_sign(predicted, residuals, groups):
    return category_p(predicted > 0, residuals, groups)


@pytest.mark.parametrize("test", [trend_p, spread_p, by_sign])
def test_clustered_noise_raises_no_more_alarms_than_stated(test):
    rng = np.random.default_rng(0)
    chances = np.array([test(*draw(rng), GROUPS) for _ in range(400)])
    assert 0.01 < np.mean(chances < 0.05) < 0.085


@pytest.mark.parametrize(
    ("pattern", "trend", "spread"),
    [
        (lambda x, noise: x + noise, 1, 0),
        (lambda x, noise: x**2 + noise, 1, 0),
        (lambda x, noise: np.exp(x) * noise, 0, 1),
    ],
    ids=["slope", "bend", "funnel"],
)
def test_each_pattern_is_found_and_not_taken_for_the_other(pattern, trend, spread):
    rng = np.random.default_rng(1)
    found = []
    for x, noise in zip(rng.uniform(-1.5, 1.5, (200, 200)), rng.normal(size=(200, 200)), strict=True):
        found.append([test(x, pattern(x, noise), GROUPS) < 0.01 for test in (trend_p, spread_p)])
    assert np.mean(found, axis=0) == pytest.approx([trend, spread], abs=0.04)


def test_two_categories_give_students_t_test_on_the_groups():
    rng = np.random.default_rng(2)
    codes = rng.integers(0, 2, 200)
    residuals = rng.normal(size=200) + 0.3 * codes
    products = (codes - codes.mean()) * (stats.rankdata(residuals) - 100.5)
    expected = stats.ttest_1samp(np.bincount(GROUPS, products), 0).pvalue
    assert category_p(codes, residuals, GROUPS) == pytest.approx(expected)


def test_what_cannot_be_tested_has_no_p_value():
    x = np.arange(200.0)
    assert np.isnan([trend_p(x, x, GROUPS // 10), trend_p(0 * x, x, GROUPS), spread_ratio(x, 0 * x)]).all()
    assert spread_ratio(np.arange(6), np.array([1, -1, 9, 9, -3, 3])) == 3
