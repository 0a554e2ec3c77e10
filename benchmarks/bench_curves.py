"""The default fit of curves, with its validation, beside one 5-fold validation of point-by-point XGBoost.

XGBoost has the compression paper's depth (19) and rate (0.05), and its own default of 100 trees. The 80 curves are
simulated.
"""

import numpy as np
import pandas as pd
from harness import isolated, timed

INPUTS = ["power (W)", "powder (g/min)", "speed (mm/min)"]
X, Y = "strain", "stress (MPa)"


def write_points(path, density):
    from solvus.studies.compression_simulator import DIAMETER, HEIGHT, simulate

    index, records = simulate()
    rng, tests = np.random.default_rng(0), []
    for name, record in records.items():
        rows = np.arange(len(record) * density) / density
        strain, load = (-np.interp(rows, record.index, record[column]) for column in ("crosshead (mm)", "load (kN)"))
        stress = load * 4e3 / (np.pi * DIAMETER**2) + rng.normal(0, 0.5, len(rows)) * (density > 1)
        tests.append(pd.DataFrame({"specimen": name, X: strain / HEIGHT, Y: stress}))
    pd.concat(tests).merge(index).to_csv(path, index=False)


def solvus_fit(path):
    import sklearn.ensemble  # noqa: F401

    from solvus import fit_curves

    points = pd.read_csv(path)
    seconds, model = timed(lambda: fit_curves(points, X, Y, "specimen", INPUTS))
    return len(points), seconds, model.scores["mae"].iloc[0]


def xgboost_validation(path):
    from sklearn.model_selection import GroupKFold, cross_val_predict
    from xgboost import XGBRegressor

    points = pd.read_csv(path)
    x, y, model = points[[*INPUTS, X]].to_numpy(), points[Y], XGBRegressor(max_depth=19, learning_rate=0.05)
    seconds, predicted = timed(lambda: cross_val_predict(model, x, y, groups=points["specimen"], cv=GroupKFold(5)))
    return seconds, (y - predicted).abs().groupby(points["specimen"]).mean().mean()


def measure(setup):
    for density in (1, 10):
        path = setup.scratch / f"curves-{density}.csv"
        isolated(write_points, path, density)
        run = isolated(solvus_fit, path)
        line = {"points": run.result[0], "Solvus s": run.result[1], "MB": run.megabytes, "Solvus MAE": run.result[2]}
        if density == 1:
            seconds, error = isolated(xgboost_validation, path, python=setup.peers).result
            line |= {"XGBoost s": seconds, "XGBoost MAE": error, "time ratio": run.result[1] / seconds}
        yield line
