"""Saved forms agree with the libraries that trained them, and Solvus's own fits with independent ones."""

import itertools
from dataclasses import replace

import lightgbm
import numpy as np
import pytest
import statsmodels.api as sm
import xgboost
from scipy.optimize import approx_fprime
from sklearn import cross_decomposition, ensemble, kernel_ridge, linear_model, neighbors, svm, tree
from sklearn.base import clone
from sklearn.gaussian_process import GaussianProcessRegressor, kernels
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures

from solvus.learning.catalogue import expand
from solvus.learning.kernels import squared_distances
from solvus.learning.models import kernel
from solvus.learning.models.families import FAMILIES
from solvus.learning.samples import Layout, Samples

rng = np.random.default_rng(0)
X, NEW = rng.normal(size=(150, 4)), rng.normal(size=(60, 4))
Y = np.sin(X[:, 0]) + 0.7 * X[:, 1] * X[:, 2] + 0.4 * X[:, 1] + 0.4 * X[:, 2] + rng.normal(0, 0.15, 150)
SAMPLES = Samples(X, Y, np.arange(150) // 3, Layout((0,) * 4))
BOTH = np.vstack([X, NEW])  # training rows lie on the thresholds of some trees
SPREAD = np.ptp(np.percentile(Y, [25, 75])) / 1.349


def bare(model, samples=SAMPLES):
    """The model without the scaling around it."""
    (recipe,) = expand([model])
    settings = {name: value for name, value in recipe.settings_at({}).items() if name != "derived"}
    return FAMILIES[recipe.family].learner(samples, 3, **settings)


def machine(**settings):
    return svm.SVR(C=SPREAD, epsilon=SPREAD / 10, **settings)


SEEDED = {"random_state": 3}
LIGHT = {"verbosity": -1, "min_data_in_bin": 1, "n_jobs": 1}
REGRESSORS = {
    "linear": linear_model.LinearRegression(),
    "interactions-linear": make_pipeline(PolynomialFeatures(interaction_only=True), linear_model.LinearRegression()),
    "response-surface": make_pipeline(PolynomialFeatures(), linear_model.LinearRegression()),
    "ridge(alpha=30)": linear_model.Ridge(30),
    "lasso(alpha=0.1)": linear_model.Lasso(0.1, tol=1e-3),
    "elastic-net(alpha=0.1, l1_share=0.3)": linear_model.ElasticNet(0.1, l1_ratio=0.3, tol=1e-3),
    "bayesian-ridge": linear_model.BayesianRidge(),
    "ard": linear_model.ARDRegression(),
    "pls": cross_decomposition.PLSRegression(scale=False),
    "kernel-ridge(scale=2)": kernel_ridge.KernelRidge(0.1, kernel="rbf", gamma=1 / 16),
    "linear-svm": machine(kernel="poly", degree=1, gamma=1 / 4, coef0=1),
    "quadratic-svm": machine(kernel="poly", degree=2, gamma=1 / 4, coef0=1),
    "cubic-svm": machine(kernel="poly", degree=3, gamma=1 / 4, coef0=1),
    "fine-gaussian-svm": machine(gamma=4),
    "coarse-gaussian-svm": machine(gamma=1 / 64),
    "neighbours": neighbors.KNeighborsRegressor(),
    "neighbours(weights=distance)": neighbors.KNeighborsRegressor(weights="distance"),
    "medium-tree": tree.DecisionTreeRegressor(min_samples_leaf=12, **SEEDED),
    "bagged-trees": ensemble.RandomForestRegressor(30, min_samples_leaf=8, **SEEDED),
    "extra-trees(trees=10)": ensemble.ExtraTreesRegressor(10, **SEEDED),
    "adaboost": ensemble.AdaBoostRegressor(**SEEDED),
    "boosted-trees": ensemble.GradientBoostingRegressor(n_estimators=30, min_samples_leaf=8, max_depth=None, **SEEDED),
    "xgb-1": xgboost.XGBRegressor(n_jobs=1),
    "xgb-2": xgboost.XGBRegressor(learning_rate=0.04, max_depth=10, n_jobs=1),
    "lightgbm(leaf=3, depth=4)": lightgbm.LGBMRegressor(min_child_samples=3, max_depth=4, **LIGHT),
}
CLASSIFIERS = {
    "ridge(alpha=4)": linear_model.LogisticRegression(C=0.25),
    "neighbours": neighbors.KNeighborsClassifier(),
    "fine-tree": tree.DecisionTreeClassifier(min_samples_leaf=4, **SEEDED),
    "random-forest(trees=10)": ensemble.RandomForestClassifier(10, max_features=1.0, **SEEDED),
    "adaboost(depth=1, trees=20)": ensemble.AdaBoostClassifier(n_estimators=20, **SEEDED),
    "gradient-boosting(trees=20)": ensemble.GradientBoostingClassifier(n_estimators=20, **SEEDED),
    "xgboost(trees=20)": xgboost.XGBClassifier(n_estimators=20, n_jobs=1),
    "lightgbm(trees=20)": lightgbm.LGBMClassifier(n_estimators=20, **LIGHT),
}
KERNELS = {
    "squared-exponential": lambda length, shape: kernels.RBF(length),
    "matern": lambda length, shape: kernels.Matern(length, nu=2.5),
    "exponential": lambda length, shape: kernels.Matern(length, nu=0.5),
    "rational-quadratic": lambda length, shape: kernels.RationalQuadratic(length, shape, alpha_bounds=(1e-3, 1e3)),
}


def in_classes(count):
    return replace(SAMPLES, y=np.digitize(Y, [0.3, -0.5][: count - 1][::-1]), classes=count)


@pytest.mark.parametrize("model", REGRESSORS)
def test_regressors(model):
    x, both = (X.astype(np.float32), BOTH.astype(np.float32)) if "lightgbm" in model else (X, BOTH)
    np.testing.assert_allclose(bare(model).predict(BOTH), REGRESSORS[model].fit(x, Y).predict(both), atol=1e-5)


@pytest.mark.parametrize("count", [2, 3])
@pytest.mark.parametrize("model", CLASSIFIERS)
def test_classifiers(model, count):
    samples = in_classes(count)
    expected = clone(CLASSIFIERS[model]).fit(X.astype(np.float32), samples.y).predict_proba(BOTH.astype(np.float32))
    np.testing.assert_allclose(bare(model, samples).predict(BOTH), expected, atol=1e-5)


@pytest.mark.parametrize("count", [2, 3])
def test_support_vector_classes(count):
    samples = in_classes(count)
    expected = OneVsRestClassifier(svm.SVC(gamma=1 / 4)).fit(X, samples.y).decision_function(NEW)
    np.testing.assert_allclose(bare("svm", samples).scores.predict(NEW).squeeze(), expected, atol=1e-8)


def test_robust_regression_matches_statsmodels_and_ignores_outliers():
    y = X @ [1, -2, 0.5, 0] + np.random.default_rng(1).normal(0, 0.1, 150) + 20 * (np.arange(150) % 15 == 0)
    fitted = bare("robust-linear", replace(SAMPLES, y=y))
    expected = sm.RLM(y, sm.add_constant(X), M=sm.robust.norms.TukeyBiweight()).fit(conv="coefs", tol=1e-10).params
    np.testing.assert_allclose([fitted.offset, *fitted.weights], expected, atol=1e-6)
    np.testing.assert_allclose(fitted.weights, [1, -2, 0.5, 0], atol=0.04)


@pytest.mark.parametrize("seed", range(6))
def test_stepwise_regression_matches_refitting_every_model_with_statsmodels(seed):
    y = Y + np.random.default_rng(seed).normal(0, 0.5 * seed, 150)

    def design(x, terms):
        return np.column_stack([np.ones(len(x)), *(x[:, term].prod(axis=1) for term in sorted(terms))])

    def p_value(smaller, larger):
        return sm.OLS(y, design(X, larger)).fit().compare_f_test(sm.OLS(y, design(X, smaller)).fit())[1]

    mains = {(place,) for place in range(4)}
    terms = set(mains)
    while True:
        offered = (mains | set(itertools.combinations(sorted(term[0] for term in terms & mains), 2))) - terms
        entering = min(((p_value(terms, terms | {term}), term) for term in offered), default=(1, None))
        free = [term for term in terms if not any(set(term) < set(other) for other in terms)]
        leaving = max(((p_value(terms - {term}, terms), term) for term in free), default=(0, None))
        if entering[0] >= 0.05 and leaving[0] <= 0.1:
            break
        terms ^= {entering[1] if entering[0] < 0.05 else leaving[1]}
    expected = design(NEW, terms) @ sm.OLS(y, design(X, terms)).fit().params
    np.testing.assert_allclose(bare("stepwise-linear", replace(SAMPLES, y=y)).predict(NEW), expected, atol=1e-8)


@pytest.mark.parametrize(
    "model", ["linear", "robust-linear", "stepwise-linear", "pls(components=9)", "response-surface"]
)
def test_a_balance_column_changes_no_prediction(model):
    def balanced(x):
        return np.column_stack([x, 100 - x.sum(axis=1)])

    y = X @ [1, -2, 0.5, 1] + Y / 10 * ("step" not in model)
    expected = bare(model, replace(SAMPLES, y=y)).predict(NEW)
    fitted = bare(model, replace(SAMPLES, x=balanced(X), y=y, layout=Layout((0,) * 5)))
    np.testing.assert_allclose(fitted.predict(balanced(NEW)), expected, atol=1e-6)


@pytest.mark.parametrize("model", ["interactions-linear", "response-surface"])
def test_products_fit_no_slope_to_rounding(model):
    x = np.column_stack([X, X[:, 0].round(4)])
    fitted = bare(model, replace(SAMPLES, x=x, layout=Layout((0,) * 5)))
    assert np.abs(fitted.predict(np.column_stack([NEW, NEW[:, 0] + 0.3]))).max() < 3 * np.abs(Y).max()


@pytest.mark.parametrize("name", KERNELS)
def test_likelihood_and_its_gradient(name):
    logs, squares = np.log([1.7, 0.8, 0.05, 0.6]), squared_distances(X, X)

    def at(logs):
        return kernel.negative_log_likelihood(kernel.PROCESS_KERNELS[name], logs, squares, Y[:, None])

    value, gradient, mean = at(logs)
    reference = GaussianProcessRegressor(0.8 * KERNELS[name](1.7, 0.6), alpha=0.05, optimizer=None).fit(X, Y - mean)
    assert value + 75 * np.log(2 * np.pi) == pytest.approx(-reference.log_marginal_likelihood(), abs=1e-4)
    np.testing.assert_allclose(gradient, approx_fprime(logs, lambda logs: at(logs)[0], 1e-6), atol=1e-3)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("name", KERNELS)
def test_fitted_processes_match_scikit_learn(name):
    fitted = bare(f"gaussian-process(kernel={name})")
    mean = fitted.parts[1].value
    covariance = 1.0 * KERNELS[name](2.0, 1.0) + kernels.WhiteKernel(0.1, (1e-4, 10))
    expected = GaussianProcessRegressor(covariance).fit(X, Y - mean).predict(NEW) + mean
    np.testing.assert_allclose(fitted.predict(NEW), expected, atol=0.01)


def test_many_rows_are_projected_with_little_loss(monkeypatch):
    exact = bare("kernel-ridge(scale=2)").predict(NEW)
    monkeypatch.setattr(kernel, "EXACT_ROWS", 100)
    monkeypatch.setattr(kernel, "CENTRES", 70)
    projected = bare("kernel-ridge(scale=2)")
    assert len(projected.centres) == 70
    assert np.abs(projected.predict(NEW) - exact).mean() < 0.03


def test_equally_near_neighbours_share_a_place():
    repeats = Samples(np.array([[0.0], [1], [1], [1]]), np.array([0.0, 3, 6, 9]), np.arange(4), Layout((0,)))
    assert bare("neighbours(count=2)", repeats).predict(np.array([[0.1]])) == pytest.approx([3])
