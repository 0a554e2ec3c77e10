"""Networks beside a plain PyTorch loop. Solvus's times include compiling; neither side's include imports.

ANN-3 and DNN-2 learn 8,400 points of measured flow curves for 1,000 epochs in batches of 32, on one core.
The genetic search runs on simulated features of the hot-cracking study's size: 80 windows of 10 welds, 112 features.
Solvus spreads its trials over all cores; PyTorch runs the same trials in turn on one.
"""

import time

import numpy as np
import pandas as pd
import torch_peer
from harness import isolated, timed

NETWORKS = {
    "ann-3": {"units": [10] * 3, "activation": "sigmoid", "optimiser": "sgd", "rate": 0.1, "epochs": 1000},
    "dnn-2": {"units": [256, 128, 32, 32, 256, 32, 64], "epochs": 1000},
}


def solvus_fit(model, data):
    """Seconds by the clock and of the processor, and the trainings that the fit took as (rows, settings)."""
    import solvus.learning.models.descent  # noqa: F401
    from solvus.learning.catalogue import expand
    from solvus.learning.samples import Layout, Samples
    from solvus.learning.splits import grouped_folds

    x, y = np.load(data).values()
    samples = Samples(x, y, np.arange(len(x)) // 8, Layout((0,) * x.shape[1]), 4 if y.dtype.kind == "i" else 0)
    start = time.process_time()
    clock, fitted = timed(lambda: expand([model])[0].fit(samples, 0))
    seconds = clock, time.process_time() - start
    if model in NETWORKS:
        return seconds, [(len(x), NETWORKS[model])]
    settings = {name: values for name, values in fitted.search.settings.items() if name != "layers"}
    points = list(zip(*settings.values(), strict=True))
    sizes = len(x) - np.bincount(grouped_folds(samples, 0, 3))
    trainings = [(int(rows), point) for point in set(points) for rows in sizes] + [(len(x), points[fitted.search.best])]
    return seconds, [(rows, dict(zip(settings, point, strict=True))) for rows, point in trainings]


def compared(setup, model, data, share, cores):
    (ours, processor), trainings = isolated(solvus_fit, model, data, cores=cores).result
    theirs = isolated(torch_peer.seconds_for, data, trainings, share, python=setup.peers, cores=1).result
    return {
        "model": model, "cores": cores or "all", "trainings": len(trainings), "s": ours, "PyTorch s": theirs,
        "PyTorch timed on share of epochs": share, "times faster": theirs / ours,
        "times faster per core": theirs / processor,
    }  # fmt: skip


def measure(setup):
    curves = pd.read_csv(setup.data / "curves/steel-3cr2mo-hot-compression/curves.csv").sample(8400, random_state=0)
    points = curves.drop(columns="specimen").to_numpy()
    points = (points - points.mean(axis=0)) / points.std(axis=0)
    np.savez(flow := setup.scratch / "flow.npz", points[:, :3], points[:, 3])
    for model in NETWORKS:
        yield compared(setup, model, flow, 0.01, cores=1)
    rng, labels = np.random.default_rng(0), np.arange(80) % 4
    np.savez(
        welds := setup.scratch / "welds.npz",
        rng.normal(size=(80, 112)) + 0.5 * rng.normal(size=(4, 112))[labels],
        labels,
    )
    yield compared(setup, "genetic-network(goal=0)", welds, 0.05, cores=None)
