"""Each effort level on the official folds of matbench-steels."""

import numpy as np
from harness import timed
from measured_tables import read

import solvus


def measure(setup):
    table, task = read(setup.data / "tables" / "matbench-steels")
    target = task["target"]

    def error(test, effort):
        model = solvus.fit(table.drop(test.index), target, task["inputs"], "group", effort=effort)
        return (model.predict(test)[target] - test[target]).abs().mean()

    for effort in ("quick", "normal", "best"):
        runs = [timed(lambda: error(test, effort)) for _, test in table.groupby("fold")]  # noqa: B023
        seconds, mae = np.mean(runs, axis=0)
        yield {"effort": effort, "MAE (MPa)": mae, "seconds per fit": seconds}
