"""Calibrated class probabilities, and the class that is called from them."""

from dataclasses import dataclass

import numpy as np

from solvus.arrays import Array, Indices
from solvus.learning.predictors import softmax
from solvus.storable import storable

_FLOOR = 1e-4


@storable("class calibration")
@dataclass(frozen=True)
class ClassCalibration:
    """Sharpens or softens the evidence for each class, then leans toward the class frequencies."""

    frequencies: Array
    sharpness: float = 1.0
    doubt: float = 0.0

    def apply(self, probabilities: Array, frequencies: Array | None = None) -> Array:
        prior = np.maximum(self.frequencies if frequencies is None else frequencies, 1e-12)
        evidence = np.log(probabilities / prior + _FLOOR)
        return (1 - self.doubt) * softmax(self.sharpness * evidence + np.log(prior)) + self.doubt * prior


def fit_class_calibration(probabilities: Array, measured: Indices, frequencies: Array, groups: int) -> ClassCalibration:
    """`frequencies` are those of each unit's training folds. With few groups, no class becomes near certain."""
    from scipy.optimize import minimize

    def calibration(settings: Array) -> ClassCalibration:
        return ClassCalibration(frequencies.mean(axis=0), float(np.exp(settings[0])), float(settings[1]))

    def objective(settings: Array) -> float:
        loss = log_loss(calibration(settings).apply(probabilities, frequencies), measured).mean()
        return float(loss + settings[0] ** 2 / groups)

    least_doubt = 1 / (groups + 2)
    bounds = [(-3, 2), (least_doubt, 0.95)]
    return calibration(minimize(objective, [0, least_doubt], method="L-BFGS-B", bounds=bounds).x)


def log_loss(probabilities: Array, measured: Indices) -> Array:
    return -np.log(np.maximum(probabilities[np.arange(len(measured)), measured], _FLOOR))


def called(probabilities: Array, frequencies: Array) -> Indices:
    """The class that is most probable relative to its frequency; on a tie, the commonest."""
    return np.argmax(probabilities / np.maximum(frequencies, 1e-12) + 1e-9 * frequencies, axis=1)
