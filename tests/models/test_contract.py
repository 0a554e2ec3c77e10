"""What every model that can be named must do."""

import copy
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import solvus
from solvus.formats.archive import read_archive, write_archive
from solvus.learning.catalogue import candidates_for, expand
from solvus.learning.models.families import FAMILIES
from solvus.learning.models.presets import PRESETS
from solvus.learning.samples import Layout, Samples
from solvus.storable import from_tree, to_tree

# Each shape of network takes a second to compile, so the searched ones are given small spaces.
SHORTENED = {
    "dnn-hyperband": "layers=2, units=64, rate=0.003|0.01, epochs=30",
    "genetic-network": "layers=2, units=64, dropout=0, batch=32, epochs=30..40, population=4, generations=1, goal=0",
    "tuned-network": "layers=2, units=64, epochs=30, trials=2",
}


def quick(name):
    (recipe,) = expand([name])
    if recipe.plan:
        fewer_trees = ", trees=20" if "trees" in FAMILIES[recipe.family].settings else ""
        return f"{name}({SHORTENED.get(name, 'trials=2, folds=2' + fewer_trees)})"
    return f"{name}(epochs=60)" if recipe.family == "network" else name


MODELS = [quick(name) for name in (*FAMILIES, *PRESETS)]
CLASSIFIERS = [name for name, family in FAMILIES.items() if family.classes]


def simulated(rows=120):
    """Three numbers, one with blanks, a constant and a category."""
    rng = np.random.default_rng(0)
    x = np.column_stack([rng.normal(size=(rows, 3)) * [1, 100, 0.01], np.ones(rows), rng.integers(3, size=rows)])
    y = 500 + 30 * x[:, 0] + 0.05 * x[:, 1] + 5 * x[:, 4] + rng.normal(size=rows)
    x[::11, 2] = np.nan
    return Samples(x, y, np.arange(rows) // 4, Layout((0, 0, 0, 0, 3)))


def assert_contract(model, samples, folder):
    """Gives the predictions for the last 20 units, which it has not seen."""
    training, before = samples.take(np.arange(len(samples) - 20)), copy.deepcopy(samples)
    for array in (training.x, training.y, training.groups):
        array.flags.writeable = False
    (candidate,) = candidates_for([model], training)
    new = np.vstack([samples.x[-20:], [[np.nan, np.nan, np.nan, 7, -1]]])  # all blank, and an unseen category
    fitted = candidate.fit(training, 1)
    predicted = fitted.predict(new)
    assert np.isfinite(predicted).all()
    np.testing.assert_array_equal(candidate.fit(training, 1).predict(new), predicted)
    loaded = from_tree(read_archive(write_archive(folder / "model", "test", to_tree(fitted)))[1])
    np.testing.assert_array_equal(loaded.predict(new), predicted)
    np.testing.assert_allclose(fitted.predict(new[:1]), predicted[:1], rtol=1e-7, atol=1e-9)
    assert fitted.predict(new[:0]).shape == (0, *predicted.shape[1:])
    np.testing.assert_array_equal(training.x, before.x[:-20])
    np.testing.assert_array_equal(new[:-1], before.x[-20:])
    return predicted[:-1]


@pytest.mark.parametrize("model", MODELS)
def test_numbers(model, tmp_path):
    samples = simulated()
    predicted = assert_contract(model, samples, tmp_path)
    assert np.corrcoef(predicted, samples.y[-20:])[0, 1] > 0.5


@pytest.mark.parametrize("seen", [(0, 2), (0, 1, 3)], ids=["two classes", "three classes"])
@pytest.mark.parametrize("model", CLASSIFIERS)
def test_classes_of_which_some_are_absent(model, seen, tmp_path):
    numbers = simulated()
    codes = np.array(seen)[pd.qcut(numbers.y, len(seen), labels=False)]
    probabilities = assert_contract(quick(model), replace(numbers, y=codes, classes=4), tmp_path)
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)
    assert not np.delete(probabilities, seen, axis=1).any()
    assert np.mean(probabilities.argmax(axis=1) == codes[-20:]) > 1 / len(seen) + 0.1


@pytest.mark.parametrize("model", ["ridge", "gaussian-process", "neighbours", "network", "ridge(alpha=1|10)"])
def test_vectors(model, tmp_path):
    numbers = simulated()
    predicted = assert_contract(model, replace(numbers, y=np.column_stack([numbers.y, 1000 - numbers.y])), tmp_path)
    assert np.corrcoef(predicted[:, 0], numbers.y[-20:])[0, 1] > 0.8
    assert np.corrcoef(predicted[:, 1], numbers.y[-20:])[0, 1] < -0.8


@pytest.mark.parametrize("model", [name for name in FAMILIES if name != "network"])
def test_three_rows_are_enough(model):
    samples = simulated().take(np.array([1, 5, 9]))
    assert np.isfinite(expand([model])[0].fit(samples, 0).predict(simulated().x)).all()


@pytest.mark.parametrize("model", FAMILIES)
def test_a_declared_direction_is_kept_or_refused(model):
    samples = simulated()
    samples = replace(samples, layout=replace(samples.layout, monotonic=(0, -1, 0, 0, 0)))  # against the data
    if not FAMILIES[model].monotonic:
        with pytest.raises(solvus.SolvusError, match="rising or falling"):
            candidates_for([model], samples)
        return
    sweep = np.repeat(samples.x[1:11], 30, axis=0)
    sweep[:, 1] = np.tile(np.linspace(-300, 300, 30), 10)
    predicted = candidates_for([model], samples)[0].fit(samples, 0).predict(sweep)
    assert np.diff(predicted.reshape(10, 30)).max() <= 1e-9


def test_classes_have_no_direction():
    samples = replace(simulated(), y=np.arange(120) % 2, classes=2, layout=Layout((0, 0, 0, 0, 3), 0, (1, 0, 0, 0, 0)))
    with pytest.raises(solvus.SolvusError, match="target that is a number"):
        candidates_for(["ridge"], samples)


def test_awkward_column_names_reach_no_learner(tmp_path):
    samples = simulated()
    table = pd.DataFrame(samples.x[:, :3], columns=["T [°C] <1>", '{"전류": a,b}', "x\\y z"]).assign(
        **{"σ, MPa": samples.y}
    )
    before = table.copy()
    model = solvus.fit(table, "σ, MPa", models=list(map(quick, FAMILIES)), folds=2, effort="quick")
    assert set(model.leaderboard["failure"]) == {""}
    assert len(model.leaderboard) == len(FAMILIES) + 2
    pd.testing.assert_frame_equal(solvus.load(model.save(tmp_path / "m.solvus")).predict(table), model.predict(table))
    pd.testing.assert_frame_equal(table, before)
