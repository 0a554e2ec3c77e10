"""The core's parts against mathematics and against independent libraries."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import approx_fprime
from sklearn import metrics
from sklearn.gaussian_process import GaussianProcessRegressor, kernels

from solvus.learning import gaussian_process as gp
from solvus.learning import splits
from solvus.learning.blend import blend_weights
from solvus.learning.classes import called
from solvus.learning.intervals import Estimate, fit_intervals
from solvus.learning.learn import absolute_error
from solvus.learning.samples import Layout, Samples
from solvus.learning.scores import number_scores, repeat_scatter


def smooth_samples(rows, group_size=1):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(rows, 3))
    y = np.sin(x[:, 0]) + x[:, 1] / 2 + rng.normal(0, 0.1, rows)
    return Samples(x, y, np.arange(rows) // group_size, Layout((0, 0, 0)))


@pytest.mark.parametrize("kernel", ["exponential", "matern32", "matern52"])
def test_likelihood_gradient_equals_finite_differences(kernel):
    samples, at = smooth_samples(30, 3), np.random.default_rng(1).normal(-0.5, 0.5, 8)

    def likelihood(logs):
        return gp.negative_log_likelihood(gp.Covariance(kernel, np.exp(logs[:3]), *np.exp(logs[3:])), samples)

    assert likelihood(at)[1] == pytest.approx(approx_fprime(at, lambda logs: likelihood(logs)[0], 1e-6), abs=1e-3)


def test_gaussian_process_equals_scikit_learns_with_the_same_covariance():
    samples, new = smooth_samples(40), np.random.default_rng(2).normal(size=(9, 3))
    found = gp.fit_covariance(samples, 0)
    kernel = found.smooth * kernels.Matern(found.lengths, nu=1.5) + found.trend / 3 * kernels.DotProduct(0) + 1
    peer = GaussianProcessRegressor(kernel, alpha=found.noise + found.offset + found.shape + 1e-6, optimizer=None)
    with np.errstate(divide="ignore"):
        expected = peer.fit(samples.x, samples.y).predict(new)
    assert gp.fit_gaussian_process(samples, 0).predict(new) == pytest.approx(expected, abs=1e-6)


def test_the_process_for_large_tables_is_close_to_the_exact_one(monkeypatch):
    samples = smooth_samples(520, 4)
    exact = gp.fit_gaussian_process(samples, 0, steps=5).predict(samples.x)
    monkeypatch.setattr(gp, "EXACT_ROWS", 100)
    monkeypatch.setattr(gp, "CENTRES", 200)
    assert np.abs(gp.fit_gaussian_process(samples, 0, steps=5).predict(samples.x) - exact).mean() < 0.02


@given(st.lists(st.integers(0, 30), min_size=2, max_size=80).filter(lambda g: len(set(g)) > 1), st.integers(0, 99))
def test_folds_keep_groups_whole_and_none_is_empty(groups, seed):
    samples = Samples(np.zeros((len(groups), 1)), np.zeros(len(groups)), np.array(groups), Layout((0,)))
    folds = splits.grouped_folds(samples, seed)
    assert splits.split_groups(samples.groups, folds) == 0
    assert len(set(folds)) == (min(len(set(groups)), 10) if len(set(groups)) < 20 else 5)


def test_blend_follows_the_evidence_only_when_there_are_enough_groups():
    rng = np.random.default_rng(0)
    measured = rng.normal(size=300)
    predicted = measured + rng.normal(size=(2, 300)) * [[0.1], [2]]
    assert blend_weights(predicted, measured, np.ones(2), absolute_error, 100)[0] > 0.9
    assert blend_weights(predicted, measured, np.ones(2), absolute_error, 6) == pytest.approx([0.5, 0.5])


def test_intervals_widen_with_level_distance_and_few_groups():
    rng = np.random.default_rng(0)
    value, distance = np.full(400, 50.0), rng.uniform(0, 1, 400)
    measured = value + rng.normal(size=400)

    def estimate(groups, far):
        intervals = fit_intervals(value, measured, np.zeros(400), distance, groups)
        return Estimate(value[:1], intervals.size(value[:1], np.zeros(1), np.array([far])), intervals)

    def width(groups=100, far=0.5, level=0.9):
        return np.ptp(estimate(groups, far).bounds(level))

    assert width() == pytest.approx(2 * 1.645, rel=0.12)
    assert width() < min(width(level=0.99), width(far=20) / 1.2, width(groups=3) / 1.5)
    assert width(level=0.999) > width(level=0.99)
    assert estimate(100, 0.5).chance_below(estimate(100, 0.5).quantile(0.8)) == pytest.approx(0.8)


def test_a_rare_class_is_called_when_it_is_likelier_than_usual():
    assert called(np.array([[0.8, 0.2], [0.97, 0.03]]), np.array([0.95, 0.05])).tolist() == [1, 0]


def test_scores_equal_scikit_learns():
    predicted, measured = np.random.default_rng(0).uniform(1, 2, (2, 50))
    scores = number_scores(predicted, measured)
    assert scores["r2"] == pytest.approx(metrics.r2_score(measured, predicted))
    assert scores["rmse"] == pytest.approx(metrics.root_mean_squared_error(measured, predicted))
    assert scores["mape"] == pytest.approx(100 * metrics.mean_absolute_percentage_error(measured, predicted))


def test_scatter_of_pairs_estimates_the_error_of_a_perfect_model():
    noise = np.random.default_rng(0).normal(size=4000)
    assert repeat_scatter(noise, np.arange(4000) // 2) == pytest.approx((np.sqrt(2 / np.pi), 4000), rel=0.04)
