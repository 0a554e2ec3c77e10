"""From the model's outputs to a call, for a window and for a whole part.

`outputs` has a row per window: a probability per class, or a number with the two ends of its 90% interval.
"""

from dataclasses import dataclass

import numpy as np

from solvus.arrays import Array, Mask
from solvus.learning.classes import called
from solvus.storable import storable

_INTERVAL_WIDTH = 2 * 1.6449  # of a 90% interval, in standard deviations


@storable("decision")
@dataclass(frozen=True)
class Decision:
    frequencies: Array | None = None  # of the classes in training; none for a number
    sound: tuple[int, ...] = ()  # class codes
    accept: tuple[float, float] | None = None  # the numbers that are sound
    threshold: float | None = None  # of the risk; none leaves the call to the likeliest class
    stretch: int = 0  # a part is as bad as its worst so many windows in a row; 0 for the mean of all

    @property
    def knows_defects(self) -> bool:
        return bool(self.sound or self.accept)

    def is_defect(self, y: Array) -> Mask:
        """For measured values or class codes."""
        return (y < self.accept[0]) | (y > self.accept[1]) if self.accept else ~np.isin(y, self.sound)

    def risk(self, outputs: Array) -> Array:
        """The probability of a defect."""
        if self.accept is None:
            return np.clip(1 - outputs[:, list(self.sound)].sum(axis=1), 0, 1)
        from scipy.special import ndtr

        value, deviation = outputs[:, 0], np.maximum((outputs[:, 2] - outputs[:, 1]) / _INTERVAL_WIDTH, 1e-12)
        return ndtr((self.accept[0] - value) / deviation) + ndtr((value - self.accept[1]) / deviation)

    def calls(self, outputs: Array) -> Array:
        """Class codes, or numbers."""
        if self.frequencies is None:
            return outputs[:, 0]
        if self.threshold is not None:  # it decides between sound and defective; the likeliest such class is called
            is_defect = self.is_defect(np.arange(outputs.shape[1]))
            outputs = np.where(is_defect == self.flags(outputs)[:, None], outputs, -1)
        return called(outputs, self.frequencies)

    def flags(self, outputs: Array) -> Mask:
        """Which rows are called defective."""
        return self.is_defect(self.calls(outputs)) if self.threshold is None else self.risk(outputs) >= self.threshold

    def severity(self, outputs: Array) -> Array:
        """Orders rows from the best to the worst."""
        return self.flags(outputs) + self.risk(outputs)

    def pooled(self, outputs: Array) -> Array:
        """One row for a part: the mean of its worst `stretch` of windows in a row, or of all of them."""
        if not 0 < self.stretch < len(outputs):
            return outputs.mean(axis=0)
        means = np.lib.stride_tricks.sliding_window_view(outputs, self.stretch, axis=0).mean(axis=-1)
        return means[self.severity(means).argmax()]


def threshold_for(risk: Array, is_defect: Mask, recall: float | None, false_alarms: float | None) -> float:
    """The risk from which to reject a part, so that new parts meet the stated rate on average.

    It is the order statistic of conformal prediction, or the extreme one where parts are too few. From there it moves
    halfway to the next part of the other kind, which keeps the promise and costs nothing on the parts seen.
    """
    if recall is None:
        return -threshold_for(-risk, ~is_defect, 1 - (false_alarms or 0), None) + 1e-12
    defects = np.sort(risk[is_defect])
    if not len(defects):
        return float(risk.min())
    least = defects[max(int((len(defects) + 1) * (1 - recall) + 1e-9), 1) - 1]
    below = risk[~is_defect & (risk < least)]
    return float((least + below.max()) / 2 if len(below) else least)
