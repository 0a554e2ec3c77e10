"""Explaining 200 rows with the default blend, beside shap's KernelExplainer at the same error. CPU seconds, one core.

The error is the root mean square distance from exact Shapley values, as a share of the range of the predictions.
KernelExplainer costs the same for every row, so it runs on the rows that have exact values and its time is scaled.
"""

import time
from itertools import product

from harness import isolated

ROWS = 200
# KernelExplainer gets the cheapest of these that reaches the error: k-means centres as its background, and samples.
CENTRES, SAMPLES = (10, 50, 150, 400), (30, 60, 120, 250)


def ten_inputs():
    """Simulated: Friedman's function with a three-way interaction added."""
    import numpy as np
    import pandas as pd

    rng = np.random.default_rng(0)
    x = rng.random((10, 400))
    y = 10 * np.sin(np.pi * x[0] * x[1]) + 20 * (x[2] - 0.5) ** 2 + 10 * x[3] + 5 * x[4] + 8 * x[5] * x[6] * x[7]
    return pd.DataFrame(x.T).add_prefix("x").assign(y=y + rng.normal(0, 0.5, len(y))), "y", None


def compare(folder, exact_rows):
    import lightgbm  # noqa: F401  (imports are not timed)
    import numpy as np
    import shap
    from measured_tables import read

    import solvus

    table, target, inputs = ten_inputs()
    if folder:
        table, task = read(folder)
        target, inputs = task["target"], task["inputs"]
    model = solvus.fit(table, target, inputs)
    response, rows = model.responses[target], table.sample(ROWS, random_state=0)
    exact, spread = solvus.explain(model, rows[:exact_rows], exact=True), np.ptp(response.value(response.training))
    start = time.process_time()
    ours = solvus.explain(model, rows)
    seconds, misses = time.process_time() - start, (ours.values[:exact_rows] - exact.values).to_numpy() / spread
    error = np.sqrt(np.mean(misses**2))
    distinct = len(np.unique(exact.reference, axis=0))
    for centres, samples in sorted(product({min(count, distinct) for count in CENTRES}, SAMPLES), key=np.prod):
        background = shap.kmeans(exact.reference, centres)
        np.random.seed(0)
        start = time.process_time()
        values = shap.KernelExplainer(response.value, background).shap_values(
            exact.given, nsamples=samples, l1_reg=False, silent=True
        )
        their_seconds = (time.process_time() - start) * ROWS / exact_rows
        their_error = np.sqrt(np.mean((values - exact.values.to_numpy()) ** 2)) / spread
        if their_error <= error + 1e-9:
            break
    return {
        "s": seconds, "error %": 100 * error, "largest error %": 100 * np.abs(misses).max(),
        "sum off by": np.abs((ours.base + ours.values.sum(axis=1)) / ours.prediction - 1).max(),
        "KernelExplainer s": their_seconds, "its error %": 100 * their_error,
        "its settings": f"{centres} x {samples}", "times faster": their_seconds / seconds,
    }  # fmt: skip


def measure(setup):
    yield {"model": "ten inputs, simulated", **isolated(compare, "", 4, cores=1).result}
    welds = setup.data / "tables" / "laser-weld-steel-copper"
    yield {"model": welds.name, **isolated(compare, welds, 8, cores=1).result}
