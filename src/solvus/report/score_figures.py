"""Figures of held-out predictions, for any kind of study."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from solvus.arrays import Array, Indices
from solvus.learning.scores import confusion
from solvus.report.page import COLOURS, Figure, Table, axes, guide, line, points

_BINS = 5
_LEAST_PER_BIN = 15


def leaderboard_table(leaderboard: pd.DataFrame) -> Table:
    caption = "Held-out scores, seconds for one fit, and the share of each model in the blend."
    return Table("Leaderboard", leaderboard.drop(columns=[] if leaderboard["failure"].any() else "failure"), caption)


def measured_against_predicted(name: str, held_out: pd.DataFrame) -> Figure:
    """`held_out` has the columns row, measured, predicted, lower and upper. A point's `customdata` is its row."""
    inside = held_out["measured"].between(held_out["lower"], held_out["upper"])
    span = [held_out[["measured", "predicted"]].min(axis=None), held_out[["measured", "predicted"]].max(axis=None)]
    hover = "row %{customdata}<br>measured %{y:.4g}<br>predicted %{x:.4g}<extra></extra>"
    traces = [
        points(
            part["predicted"], part["measured"], label, marker={"size": 5}, customdata=part["row"], hovertemplate=hover
        )
        for label, part in (("inside its 90% interval", held_out[inside]), ("outside", held_out[~inside]))
    ]
    layout = axes(f"Predicted {name}", f"Measured {name}")
    caption = "Each prediction was made while the row was held out."
    return Figure("Measured against predicted", [*traces, guide(span, span)], layout, held_out, caption)


def residuals(name: str, held_out: pd.DataFrame) -> Figure:
    numbers = held_out[["row", "predicted"]].assign(residual=held_out["measured"] - held_out["predicted"])
    hover = "row %{customdata}<br>residual %{y:.4g}<extra></extra>"
    traces = [
        points(numbers["predicted"], numbers["residual"], customdata=numbers["row"], hovertemplate=hover),
        guide([numbers["predicted"].min(), numbers["predicted"].max()], [0, 0]),
    ]
    caption = "A sound model leaves no slope or curve here."
    return Figure("Residuals", traces, axes(f"Predicted {name}", "Measured − predicted"), numbers, caption)


def coverage(held_out: pd.DataFrame) -> Figure:
    rows = held_out.assign(
        inside=100.0 * held_out["measured"].between(held_out["lower"], held_out["upper"]),
        width=held_out["upper"] - held_out["lower"],
    )
    bins = np.clip(len(rows) // _LEAST_PER_BIN, 1, _BINS)
    parts = rows.groupby((rows["width"].rank(method="first") - 1) * bins // len(rows))
    numbers = parts.agg(
        **{"mean width": ("width", "mean"), "inside (%)": ("inside", "mean"), "rows": ("width", "size")}
    )
    traces = [
        line(numbers["mean width"], numbers["inside (%)"], mode="lines+markers"),
        guide([0, numbers["mean width"].max() * 1.1], [90, 90]),
    ]
    layout = axes("Width of the interval", "Measurements inside (%)", yaxis={"range": [0, 103]})
    return Figure("Interval coverage", traces, layout, numbers, "Narrow and wide intervals should both hold about 90%.")


def confusion_matrix(
    calls: Indices, measured: Indices, classes: Sequence[str], title: str = "Confusion matrix"
) -> Figure:
    counts = confusion(calls, measured, len(classes))
    trace = {"type": "heatmap", "x": classes, "y": classes, "z": counts / np.maximum(counts.sum(axis=1)[:, None], 1),
             "text": counts, "texttemplate": "%{text}", "zmin": 0, "zmax": 1, "showscale": False, "hoverinfo": "skip",
             "colorscale": [[0, "#ffffff"], [1, COLOURS[0]]], "xgap": 2, "ygap": 2}  # fmt: skip
    axis = {"type": "category", "showgrid": False}
    layout = axes("Called", "Measured", xaxis=axis, yaxis=axis | {"autorange": "reversed"})
    numbers = pd.DataFrame(counts, list(classes), [f"called {name}" for name in classes]).reset_index(names="measured")
    return Figure(title, [trace], layout, numbers, "Held-out counts, shaded by the share of each measured class.")


def reliability(probabilities: Array, measured: Indices) -> Figure:
    happened = measured[:, None] == np.arange(probabilities.shape[1])
    cases = pd.DataFrame({"stated": probabilities.ravel(), "observed": happened.ravel()})
    bins = np.clip(len(cases) // _LEAST_PER_BIN, 2, 10)
    parts = cases.groupby(np.minimum(cases["stated"] * bins // 1, bins - 1))
    numbers = parts.mean().assign(cases=parts.size()).reset_index(drop=True)
    traces = [line(numbers["stated"], numbers["observed"], mode="lines+markers"), guide([0, 1], [0, 1])]
    caption = "Calibrated probabilities lie along the dashed line."
    return Figure("Calibration", traces, axes("Stated probability", "Observed share"), numbers, caption)
