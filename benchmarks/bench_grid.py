"""The 792-point XGBoost grid, whole and with halving, beside scikit-learn's GridSearchCV: all cores, the same folds."""

import numpy as np
import pandas as pd
from harness import isolated, timed
from measured_tables import read

TABLES = ("laser-weld-steel-copper", "ti-creep")


def samples_of(folder):
    import xgboost  # noqa: F401  (neither side's imports are timed)

    from solvus.learning.samples import Layout, Samples

    table, task = read(folder)
    x = table[task["inputs"]].select_dtypes("number")
    x, y = x.fillna(x.mean()).to_numpy(float), table[task["target"]].to_numpy(float)
    return Samples(x, y, pd.factorize(table["group"])[0], Layout((0,) * x.shape[1]))


def solvus_search(folder, method):
    from solvus.learning.catalogue import expand

    samples = samples_of(folder)
    seconds, fitted = timed(lambda: expand([f"xgb-grid(search={method})"])[0].fit(samples, 0))
    return seconds, fitted.search.loss[fitted.search.best]


def scikit_learn_search(folder):
    from joblib import parallel_config
    from sklearn.model_selection import GridSearchCV, PredefinedSplit
    from xgboost import XGBRegressor

    from solvus.learning.splits import grouped_folds

    samples = samples_of(folder)
    grid = {"learning_rate": np.arange(1, 100) / 100, "max_depth": range(3, 11)}
    folds = PredefinedSplit(grouped_folds(samples, 0, 3))
    search = GridSearchCV(XGBRegressor(n_jobs=1), grid, scoring="neg_mean_absolute_error", cv=folds, n_jobs=-1)
    with parallel_config("loky", inner_max_num_threads=1):  # or its workers' threads fight for the cores
        return timed(lambda: search.fit(samples.x, samples.y))[0], -search.best_score_


def measure(setup):
    for name in TABLES:
        folder = setup.data / "tables" / name
        grid, halving = (isolated(solvus_search, folder, method).result for method in ("grid", "halving"))
        peer = isolated(scikit_learn_search, folder).result
        yield {
            "table": name, "grid s": grid[0], "halving s": halving[0], "GridSearchCV s": peer[0],
            "grid, times faster": peer[0] / grid[0], "halving, times faster": peer[0] / halving[0],
            "best MAE": grid[1], "GridSearchCV best MAE": peer[1], "halving's MAE / best": halving[1] / grid[1],
        }  # fmt: skip
