"""Networks against backpropagation written out by hand, and early stopping."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

import solvus
from solvus.learning.catalogue import expand
from solvus.learning.models.descent import Descent
from solvus.learning.models.network import initial_layers
from solvus.learning.models.stopping import best_length
from solvus.learning.samples import Layout, Samples

X = np.random.default_rng(0).normal(size=(21, 3))


def by_hand(layers, y, *, classes, activation, optimiser, rate, batch, epochs):
    rng, parameters = np.random.default_rng(1), [part.copy() for one in layers for part in (one.weights, one.offset)]
    first, second = ([0 * part for part in parameters] for _ in range(2))
    orders = [rng.permutation(len(X)) for _ in range(epochs)]
    for step, rows in enumerate((order[at : at + batch] for order in orders for at in range(0, len(X), batch)), 1):
        values = [X[rows]]
        for weights, offset in zip(parameters[:-2:2], parameters[1:-2:2], strict=True):
            total = values[-1] @ weights + offset
            values.append(np.maximum(total, 0) if activation == "relu" else 1 / (1 + np.exp(-total)))
        scores = values[-1] @ parameters[-2] + parameters[-1]
        error = np.exp(scores) / np.exp(scores).sum(axis=1)[:, None] - y[rows] if classes else 2 * (scores - y[rows])
        error, gradients = error / len(rows), []
        for value, weights in zip(values[::-1], parameters[-2::-2], strict=True):
            gradients = [value.T @ error, error.sum(axis=0), *gradients]
            error = error @ weights.T * (value > 0 if activation == "relu" else value * (1 - value))
        for place, gradient in enumerate(gradients):
            first[place] = 0.9 * first[place] + 0.1 * gradient
            second[place] = 0.999 * second[place] + 0.001 * gradient**2
            adam = first[place] / (1 - 0.9**step) / (np.sqrt(second[place] / (1 - 0.999**step)) + 1e-8)
            parameters[place] -= rate * (adam if optimiser == "adam" else gradient)
    return parameters


@pytest.mark.parametrize(("classes", "activation", "optimiser"), [(False, "sigmoid", "sgd"), (True, "relu", "adam")])
def test_training_matches_backpropagation_by_hand(classes, activation, optimiser):
    y = np.eye(3)[np.arange(21) % 3] if classes else np.sin(X[:, :1])
    layers = initial_layers([3, 7, 5, y.shape[1]], np.random.default_rng(0))
    settings = {"classes": classes, "activation": activation, "optimiser": optimiser, "rate": 0.02, "batch": 8}
    descent = Descent(layers, X, y, np.random.default_rng(1), dropout=[0, 0], **settings)
    descent.train(4)
    trained = [part for layer in descent.train(6) for part in (layer.weights, layer.offset)]
    for ours, expected in zip(trained, by_hand(layers, y, epochs=10, **settings), strict=True):
        np.testing.assert_allclose(ours, expected, atol=1e-4)


def test_each_layer_drops_its_own_share_and_scales_the_rest():
    layers = initial_layers([1, 400, 400, 1], np.random.default_rng(0))
    settings = {"classes": False, "activation": "sigmoid", "optimiser": "sgd", "rate": 0.01, "batch": 1}
    descent = Descent(
        layers, np.ones((1, 1)), np.full((1, 1), 1e4), np.random.default_rng(0), dropout=[0.6, 0.2], **settings
    )
    trained = descent.train(1)
    assert [np.mean(layer.offset == 0) for layer in trained[:2]] == pytest.approx([0.6, 0.2], abs=0.06)
    # The last layer's weights move by its input times what its offset moves; a sigmoid gives a half on average.
    assert np.mean((trained[2].weights - layers[2].weights) / trained[2].offset) == pytest.approx(0.5, abs=0.05)


def test_divergence_is_named():
    samples = Samples(X, X[:, 0], np.arange(21), Layout((0,) * 3))
    with pytest.raises(solvus.SolvusError, match="lower rate"):
        expand(["network(layers=1, optimiser=sgd, rate=10)"])[0].fit(samples, 0)


def test_saved_models_predict_without_their_libraries(alloys, tmp_path):
    for number, name in enumerate(["network(epochs=20|40, folds=2)", "xgboost(trees=5)"]):
        solvus.fit(alloys, "HV", models=name, folds=2).save(tmp_path / f"{number}.solvus")
    alloys.to_csv(tmp_path / "new.csv", index=False)
    script = (
        "import sys; sys.modules.update(dict.fromkeys(['jax', 'optax', 'xgboost', 'sklearn'])); import solvus; "
        "print([len(solvus.load(f'{number}.solvus').predict('new.csv')) for number in (0, 1)])"
    )
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True, check=False)
    assert done.stdout.strip() == "[90, 90]", done.stderr


def lots():
    """Each lot has a level of its own that no input explains, so learning the lots is of no use for a new one."""
    rng = np.random.default_rng(0)
    groups = np.arange(240) // 6
    x = rng.normal(size=(40, 3))[groups] + rng.normal(0, 0.01, (240, 3))
    return Samples(x, rng.normal(size=40)[groups], groups, Layout((0,) * 3))


@pytest.mark.parametrize("classes", [0, 2, 3])
@pytest.mark.parametrize("family", ["xgboost", "lightgbm", "gradient-boosting", "network"])
def test_early_stopping_does_not_memorise_groups(family, classes):
    samples = lots()
    if classes:
        samples = replace(samples, y=samples.groups % classes, classes=classes)
    length = "epochs=150, rate=0.003" if family == "network" else "trees=60, rate=0.2, leaf=1"

    def training_error(patience):
        predicted = expand([f"{family}({length}, patience={patience})"])[0].fit(samples, 0).predict(samples.x)
        return np.abs(predicted - (np.eye(classes)[samples.y] if classes else samples.y)).mean()

    assert training_error(5) > 2 * training_error(0)


def test_stopping_waits_for_its_patience_and_returns_the_best_round():
    samples, asked = replace(lots(), y=np.r_[np.zeros(120), np.full(120, 1e-9)]), []

    def stages(training, x):
        assert len(training) + len(x) == 240 and training.group_count == len(training) / 6
        for error in [5, 4, 4.5, 4.6, 3, 3.5, 3.6, 3.7, 1]:
            asked.append(error)
            yield np.full(len(x), error)

    assert best_length(samples, 0, stages, most=100, patience=3) == 5
    assert len(asked) == 8
    assert best_length(samples, 0, stages, most=4, patience=3) == 2
    assert best_length(replace(samples, groups=0 * samples.groups), 0, stages, most=100, patience=3) == 100
