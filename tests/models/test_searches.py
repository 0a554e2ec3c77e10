"""The searches: what they try, that they stay inside their fold, and that they resume."""

import threading
from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import solvus
from solvus.learning.catalogue import expand
from solvus.learning.models.families import FAMILIES
from solvus.learning.models.recipe import Recipe
from solvus.learning.parallel import running_on
from solvus.learning.predictors import Constant
from solvus.learning.samples import Layout, Samples
from solvus.learning.search import genetic
from solvus.learning.search.record import searches_in
from solvus.learning.search.space import Choices, Space
from solvus.learning.splits import grouped_folds
from solvus.progress import reporting_to
from solvus.report.searches import search_sections

X = np.random.default_rng(0).normal(size=(60, 3))
SAMPLES = Samples(X, X[:, 0] + np.sin(5 * X[:, 1]), np.arange(60) // 4, Layout((0,) * 3))
METHODS = ["grid", "halving", "hyperband", "genetic"]


def searched(model, samples=SAMPLES):
    return expand([model])[0].fit(samples, 0).search


@pytest.fixture
def landscape(monkeypatch):
    """Replaces training by a known error for each setting, and lists the trainings."""

    def install(error):
        calls = []

        def fit_at(recipe, point, samples, seed, trial=False):
            calls.append((recipe.settings_at(point), len(samples)))
            return Constant(np.asarray(100.0 + error(recipe.settings_at(point))))

        monkeypatch.setattr(Recipe, "fit_at", fit_at)
        return calls

    return install


def test_grid_scores_match_scikit_learn_on_the_same_folds():
    search = searched("ridge(alpha=0.1|10|1000)")
    folds = PredefinedSplit(grouped_folds(SAMPLES, 0, 3))
    for alpha, loss in zip(search.settings["alpha"], search.loss, strict=True):
        predicted = cross_val_predict(make_pipeline(StandardScaler(), Ridge(alpha)), X, SAMPLES.y, cv=folds)
        assert loss == pytest.approx(np.abs(predicted - SAMPLES.y).mean())
    assert search.best == search.loss.argmin()


def test_halving_finds_the_grids_winner_with_a_fifth_of_the_fits(landscape):
    calls = landscape(lambda at: 5 * np.log(at["rate"] / 0.23) ** 2 + abs(at["depth"] - 7))
    whole = searched("xgb-grid")
    assert (len(whole.loss), len(calls)) == (792, 792 * 3 + 1)
    calls.clear()
    assert searched("xgb-grid(search=halving)").winner == whole.winner == "xgboost(rate=0.23, depth=7)"
    assert len(calls) < 792 * 3 / 5


def test_hyperband_follows_the_published_schedule(landscape):
    calls = landscape(lambda at: abs(np.log(at["rate"] / 0.003)))
    search = searched("network(rate=1e-5..1 log, epochs=270, search=hyperband)")
    rungs = Counter(zip(search.stage, np.round(270 * search.effort), strict=True))
    assert rungs == {
        (1, 10): 27, (1, 30): 9, (1, 90): 3, (1, 270): 1, (2, 30): 12, (2, 90): 4, (2, 270): 1, (3, 90): 6,
        (3, 270): 2, (4, 270): 4,
    }  # fmt: skip
    assert {settings["epochs"] for settings, _ in calls} == {10, 30, 90, 270}
    assert search.effort[search.best] == 1 and search.loss[search.best] == search.loss.min()


def test_hyperband_rations_rows_where_there_are_no_epochs(landscape):
    calls = landscape(lambda at: at["alpha"])
    searched("ridge(alpha=0.1..10, search=hyperband)", SAMPLES.take(np.tile(np.arange(60), 27)))
    assert {rows for _, rows in calls} == {40, 120, 360, 1080, 1620}


def test_the_genetic_search_keeps_its_best_and_improves(landscape):
    landscape(lambda at: abs(at["layers"] - 3) + np.abs(np.subtract(at["units"], 80)).mean() / 20)
    search = searched("genetic-network(goal=0)")
    best = pd.Series(search.loss).groupby(search.stage).min()
    assert np.bincount(search.stage).tolist() == [0, *[10] * 10]
    assert best.is_monotonic_decreasing and best[10] < best[1]
    assert all(
        len(units) == layers for units, layers in zip(*map(search.settings.get, ("units", "layers")), strict=True)
    )
    assert any(len(set(units)) > 1 for units in search.settings["units"])
    assert searched("genetic-network(generations=2)").stage.max() == 6  # the goal is out of reach


def test_a_child_takes_half_from_each_parent_and_a_tenth_mutates():
    space, rng = Space({name: Choices((9,)) for name in "abcdef"}), np.random.default_rng(0)
    children = np.array([genetic.child([[0] * 6, [1] * 6], space, rng) for _ in range(2000)])
    assert np.mean(children == 9) == pytest.approx(0.1, abs=0.01)
    assert set(children[children.max(axis=1) < 9].sum(axis=1)) == {3}


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    ("space", "budget", "tried"), [("0.01..0.99 by 0.01", 13, 13), ("0.1|0.2", 50, 2), ("0.1|0.2", 1, 1)]
)
def test_a_budget_is_kept_and_nothing_is_trained_twice(landscape, method, space, budget, tried):
    calls = landscape(lambda at: abs(at["alpha"] - 0.4))
    search = searched(f"ridge(alpha={space}, search={method}, trials={budget})")
    assert min(tried, 6) <= len(set(search.settings["alpha"])) <= tried
    assert max(Counter((settings["alpha"], rows) for settings, rows in calls).values()) <= 3 or method == "hyperband"


def test_failed_trials_are_recorded_and_the_rest_go_on(landscape):
    landscape(lambda at: 1 / (int(at["alpha"]) - 1))
    search = searched("ridge(alpha=1|2|3)")
    assert search.winner == "ridge(alpha=3)" and "ZeroDivisionError" in search.failure
    with pytest.raises(solvus.SolvusError, match="Every trial"):
        searched("ridge(alpha=1|1.5)")


def test_one_group_gets_the_defaults():
    search = searched("ridge(alpha=5|50)", replace(SAMPLES, groups=np.zeros(60, dtype=int)))
    assert (search.winner, search.best) == ("ridge", -1)
    assert "nothing was searched" in search_sections(search)[0].blocks[1].numbers["remark"][0]


def test_a_winner_can_be_typed_in_again():
    fitted = expand(["svm(box=0.1..10 log, scale=0.5..3, tube=0.2, search=genetic, generations=2)"])[0].fit(SAMPLES, 0)
    np.testing.assert_array_equal(expand([fitted.search.winner])[0].fit(SAMPLES, 0).predict(X), fitted.predict(X))


@pytest.mark.parametrize("method", METHODS)
def test_a_held_out_fold_has_no_say_in_its_own_search(alloys, method):
    def first_fold(table):
        model = solvus.fit(table, "HV", models=f"kernel-ridge(search={method}, trials=8)", folds="part")
        return model.fit.targets[0].validation.entries[0]

    table = alloys.assign(part=np.arange(90) // 30)
    spoilt = table.assign(HV=table["HV"].where(table["part"] > 0, table["HV"].to_numpy()[::-1] * 3))
    clean, changed = first_fold(table), first_fold(spoilt)
    np.testing.assert_array_equal(clean.searches[0].loss, changed.searches[0].loss)
    np.testing.assert_array_equal(clean.predicted[:30], changed.predicted[:30])
    assert not np.allclose(clean.predicted[30:], changed.predicted[30:])


@pytest.fixture
def trainings(monkeypatch):
    """Lists the trials of ridge regression."""
    calls, family = [], FAMILIES["ridge"]

    def counted(samples, seed, **settings):
        calls.append(settings)
        return family.learner(samples, seed, **settings)

    monkeypatch.setitem(FAMILIES, "ridge", replace(family, trial_learner=counted))
    return calls


def one_by_one(tasks):
    return (task() for task in tasks)


@pytest.mark.parametrize("method", METHODS)
def test_an_interrupted_fit_resumes_without_repeating_a_trial(alloys, tmp_path, trainings, method):
    def fit():
        with solvus.resumable(journal), running_on(one_by_one):
            return solvus.fit(alloys, "HV", models=f"ridge(alpha=0.01..100 log, search={method}, trials=8)", folds=2)

    def interrupt(stage, done, total):
        if len(trainings) > needed / 2 and not done:
            raise KeyboardInterrupt

    journal = tmp_path / "search.trials"
    expected, needed = fit(), len(trainings)
    trainings.clear()
    with reporting_to(interrupt), pytest.raises(KeyboardInterrupt):
        fit()
    assert 0 < len(trainings) < needed
    journal.write_bytes(journal.read_bytes() + b'\n["half a li')
    pd.testing.assert_frame_equal(fit().held_out, expected.held_out)
    assert len(trainings) == needed
    assert not journal.exists()


def test_trials_of_other_data_are_not_reused(tmp_path, trainings):
    with solvus.resumable(tmp_path / "search.trials"):
        for samples in (SAMPLES, SAMPLES, replace(SAMPLES, y=SAMPLES.y + (np.arange(60) == 7))):
            searched("ridge(alpha=1|2)", samples)
    assert len(trainings) == 2 * 6


def test_another_file_is_never_taken_for_a_journal(tmp_path):
    (data := tmp_path / "data.csv").write_text("a,b")
    with pytest.raises(solvus.SolvusError, match="not a file of trials"), solvus.resumable(data):
        searched("ridge(alpha=1|2)")
    assert data.read_text() == "a,b"


def test_nested_trials_are_spread_and_show_progress(alloys):
    batches, stages = [], set()

    def runner(tasks):
        batches.append(len(tasks))
        return one_by_one(tasks)

    with running_on(runner), reporting_to(lambda stage, *_: stages.add((stage[:15], threading.current_thread()))):
        solvus.fit(alloys, "HV", models="ridge(alpha=1..7 by 1)", folds=2)
    assert batches.count(7 * 3) >= 3  # each of the two folds, and the final fit
    assert ("Searching ridge", threading.current_thread()) in stages


def test_a_cluster_gives_the_local_result(alloys):
    from distributed import LocalCluster

    options = {"models": ["ridge(alpha=1|10)", "fine-tree"], "folds": 2}
    workers = LocalCluster(n_workers=1, processes=False, protocol="tcp", host="127.0.0.1", dashboard_address=None)
    with workers, solvus.cluster(workers.scheduler_address):
        remote = solvus.fit(alloys, "HV", **options)
    pd.testing.assert_frame_equal(remote.held_out, solvus.fit(alloys, "HV", **options).held_out)


def test_every_search_is_reported_after_loading_even_outside_the_blend(alloys, tmp_path):
    models = [f"kernel-ridge(search={method}, trials=12)" for method in METHODS]
    hopeless = "ridge(alpha=1e5|1e6)"
    model = solvus.load(solvus.fit(alloys, "HV", models=[*models, hopeless], folds=2).save(tmp_path / "m.solvus"))
    assert {search.model for search in searches_in(model.fit)} == {*models, hopeless}
    winners, grids, *others = search_sections(model.fit)[0].blocks[1:]
    assert winners.numbers.set_index("model").loc[hopeless, "searched on"].endswith("in the first fold")
    heat = next(trace for trace in grids.traces if trace["type"] == "heatmap")
    assert np.isfinite(heat["z"]).sum() == 12
    assert [block.title.split(":")[0] for block in others] == [
        "Hyperband", "Fully trained settings", "Genetic search", "Best per generation",
    ]  # fmt: skip
    assert "Best per generation" in model.report(tmp_path / "report.html").read_text("utf-8")
