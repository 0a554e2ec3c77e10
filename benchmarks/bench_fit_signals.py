"""The default fit of recordings beside MiniRocket and tsfresh, on all cores, each with a grouped validation.

Solvus's time includes reading the files. The peers get arrays of one length, and MiniRocket is compiled beforehand.
tsfresh extracts its efficient set from a few samples after a warm-up, and fits nothing. Its time is scaled to all
samples, and divided among the cores.
"""

import json
import os
from functools import partial

import numpy as np
import pandas as pd
from harness import isolated, timed

TSFRESH_SAMPLES = 4


def runs_of(folder):
    runs = pd.read_csv(f"{folder}/runs.csv").query("fold >= 0")
    with open(f"{folder}/task.json", encoding="utf-8") as file:  # noqa: PTH123
        return runs.assign(file=f"{folder}/" + runs["file"]), json.load(file)


def solvus_fit(folder, options):
    import sklearn.ensemble  # noqa: F401

    from solvus import fit_signals

    runs, task = runs_of(folder)
    runs = runs[["file", task["target"], "group"]]
    return timed(lambda: fit_signals(runs, task["target"], ["file"], "group", task["window"], **options))[0]


def write_samples(folder, path):
    from solvus import read_recording

    (runs, task), samples, owners = runs_of(folder), [], []
    for place, file in enumerate(runs["file"]):
        channels = read_recording(file).waveforms
        values = np.nan_to_num([channel.values for channel in channels])
        size = round(task["window"] * channels[0].rate) if task["window"] else values.shape[1]
        cut = [values[:, start : start + size] for start in range(0, values.shape[1] - size + 1, size)]
        samples, owners = samples + cut, owners + [place] * len(cut)
    along = np.linspace(0, 1, int(np.median([sample.shape[1] for sample in samples])))
    x = [[np.interp(along, np.linspace(0, 1, len(channel)), channel) for channel in sample] for sample in samples]
    np.savez(path, np.float32(x), *(pd.factorize(runs[name])[0][owners] for name in (task["target"], "group")))


def minirocket_fit(path):
    from aeon.transformations.collection.convolution_based import MiniRocket
    from sklearn.linear_model import RidgeClassifierCV
    from sklearn.model_selection import GroupKFold
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    x, y, groups = np.load(path).values()
    MiniRocket(n_jobs=-1).fit_transform(x[:2])

    def work():
        features = MiniRocket(n_jobs=-1).fit_transform(x)  # once for all folds, which favours it
        for train, test in [*GroupKFold(min(5, groups.max() + 1)).split(x, y, groups), (slice(None), [0])]:
            ridge = RidgeClassifierCV(np.logspace(-3, 3, 10), class_weight="balanced")
            make_pipeline(StandardScaler(), ridge).fit(features[train], y[train]).predict(features[test])

    return timed(work)[0]


def tsfresh_features(path):
    from tsfresh import extract_features
    from tsfresh.feature_extraction import EfficientFCParameters

    x = np.load(path)["arr_0"]
    long = pd.concat(
        pd.DataFrame(sample.T).add_prefix("c").assign(id=n) for n, sample in enumerate(x[:TSFRESH_SAMPLES])
    )
    extract = partial(
        extract_features,
        default_fc_parameters=EfficientFCParameters(),
        column_id="id",
        n_jobs=0,
        disable_progressbar=True,
    )
    extract(long[:200])
    return timed(lambda: extract(long))[0] * len(x) / TSFRESH_SAMPLES / len(os.sched_getaffinity(0))


def measure(setup):
    for task in sorted(setup.data.glob("signals/*/task.json")):
        isolated(write_samples, task.parent, path := setup.scratch / "samples.npz")
        ours, lean = (isolated(solvus_fit, task.parent, own) for own in ({}, {"compare_sensors": False}))
        rocket, tsfresh = (
            isolated(peer, path, python=setup.peers).result for peer in (minirocket_fit, tsfresh_features)
        )
        yield {
            "set": task.parent.name,
            "s": ours.result,
            "MB": ours.megabytes,
            "without comparing sensors s": lean.result,
            "MiniRocket s": rocket,
            "tsfresh s": tsfresh,
        }
