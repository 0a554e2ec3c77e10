"""Scores of held-out predictions. Every unit counts once."""

import numpy as np

from solvus.arrays import Array, Indices
from solvus.learning.classes import called, log_loss

Scores = dict[str, float]


def number_scores(predicted: Array, measured: Array, lower: Array | None = None, upper: Array | None = None) -> Scores:
    """MAPE is in percent of the measurement, over the measurements that are not zero."""
    errors, variance, nonzero = predicted - measured, float(np.var(measured)), measured != 0
    return {
        "mae": float(np.abs(errors).mean()),
        "rmse": float(np.sqrt(np.mean(errors**2))),
        "r2": 1 - float(np.mean(errors**2)) / variance if variance else np.nan,
        "mape": 100 * float(np.abs(errors[nonzero] / measured[nonzero]).mean()) if nonzero.any() else np.nan,
        "coverage": np.nan if lower is None else float(np.mean((lower <= measured) & (measured <= upper))),
    }


def class_scores(probabilities: Array, measured: Indices, frequencies: Array) -> Scores:
    counts = confusion(called(probabilities, frequencies), measured, probabilities.shape[1])
    present = counts.sum(axis=1) > 0
    return {
        "accuracy": float(np.trace(counts) / counts.sum()),
        "balanced_accuracy": float(np.mean(counts.diagonal()[present] / counts.sum(axis=1)[present])),
        "log_loss": float(log_loss(probabilities, measured).mean()),
    }


def confusion(calls: Indices, measured: Indices, classes: int) -> Array:
    """Counts, with a row per measured class and a column per called class."""
    return np.bincount(measured * classes + calls, minlength=classes**2).reshape(classes, classes)


def mean_range(values: Array, groups: Indices, level: float = 0.9) -> tuple[float, float]:
    """A confidence interval for the mean of a value per unit, with the groups as the independent observations."""
    from scipy.special import stdtrit

    group = np.unique(groups, return_inverse=True)[1]
    count, mean = group.max() + 1, float(values.mean())
    if count < 2:
        return np.nan, np.nan
    deviation = np.sqrt(np.sum(np.bincount(group, values - mean) ** 2) * count / (count - 1)) / len(values)
    margin = float(stdtrit(count - 1, (1 + level) / 2) * deviation)
    return mean - margin, mean + margin


def repeat_scatter(measured: Array, settings: Indices) -> tuple[float, int]:
    """The mean absolute error that scatter between repeats alone causes, and how many units have a repeat."""
    setting, sizes = np.unique(settings, return_inverse=True, return_counts=True)[1:]
    size, repeated = sizes[setting], sizes[setting] > 1
    if not repeated.any():
        return np.nan, 0
    deviations = np.abs(measured - np.bincount(setting, measured)[setting] / size)[repeated]
    return float(np.mean(deviations * np.sqrt(size[repeated] / (size[repeated] - 1)))), int(repeated.sum())
