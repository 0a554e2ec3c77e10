"""The papers' test of point-by-point models: learn from shuffled points, then draw one curve that was kept back."""

import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from solvus.api.curve_model import CurveModel
from solvus.arrays import Array
from solvus.curves.pointwise import point_rows, shuffled_split
from solvus.learning.catalogue import candidates_for
from solvus.learning.samples import Layout, Predictor, Samples
from solvus.learning.scores import number_scores
from solvus.learning.splits import same_rows
from solvus.progress import tracked
from solvus.report.curve_figures import MEASURED
from solvus.report.page import COLOURS, Figure, axes, band, line

DEFAULT = "Solvus default"
SHUFFLED = "RMSE on shuffled points"


@dataclass(frozen=True)
class Trained:
    predictor: Predictor
    seconds: float
    shuffled_rmse: float  # on the fifth of the rows that it did not learn from

    def curve(self, setting: Array, x: Array) -> Array:
        return self.predictor.predict(point_rows(setting[None], x[None]))


def samples_of(table: pd.DataFrame, settings: list[str], y: str, x: str | None = None) -> Samples:
    """Searches hold out whole conditions, so that they do not reward memorising a curve."""
    columns = table[[*settings, *filter(None, [x])]].to_numpy(dtype=float)
    groups = same_rows(columns[:, : len(settings)])
    return Samples(columns, table[y].to_numpy(dtype=float), groups, Layout((0,) * columns.shape[1]))


def train(models: Mapping[str, str], samples: Samples, stage: str) -> dict[str, Trained]:
    """`models` gives the catalogue's name for each label."""
    (training, test), trained = shuffled_split(samples, 0), {}
    for label, model in tracked(models.items(), stage, len(models)):
        start = time.perf_counter()
        predictor = candidates_for([model], training)[0].fit(training, 0)
        seconds = time.perf_counter() - start
        trained[label] = Trained(predictor, seconds, number_scores(predictor.predict(test.x), test.y)["rmse"])
    return trained


def overlay(
    title: str, names: tuple[str, str], measured: tuple[Array, Array], curves: Mapping[str, tuple[Array, Array]],
    caption: str = "", **layout: Any,
) -> Figure:  # fmt: skip
    traces = [line(*measured, "simulated test", line={**MEASURED, "width": 2.5})]
    traces += [
        line(x, y, label, line={"width": 2.5 if label == DEFAULT else 1.2, "color": COLOURS[place % len(COLOURS)]})
        for place, (label, (x, y)) in enumerate(curves.items())
    ]
    every = {"simulated test": measured, **curves}
    numbers = pd.concat(pd.DataFrame({"curve": label, names[0]: x, names[1]: y}) for label, (x, y) in every.items())
    return Figure(title, traces, axes(*names, height=460, **layout), numbers, caption, wide=True)


def default_curve(model: CurveModel, setting: Array) -> tuple[tuple[Array, Array], dict]:
    """The default model's curve, and the trace of its band."""
    curve = model.predict(dict(zip(model.inputs, setting, strict=True)))
    x, y = curve[model.x].to_numpy(), curve[model.y].to_numpy()
    return (x, y), band(x, curve[f"{model.y} lower"], curve[f"{model.y} upper"], "its 90% band")


def errors_along(curve: tuple[Array, Array], x: Array, y: Array) -> dict[str, float]:
    scores = number_scores(np.interp(x, *curve), y)
    return {name: scores[name] for name in ("rmse", "mae", "r2")}
