"""Series: rows that differ in one number input and agree in all the others."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from solvus.arrays import Array, Indices
from solvus.columns.target import Response

LEAST_STEPS = 3  # distinct values of the input


@dataclass(frozen=True)
class Series:
    column: int
    label: int  # tells the series along one input apart
    found_by: int = field(compare=False)  # the row that it was looked up for
    rows: Indices = field(compare=False)  # among the training rows, by rising input
    values: Array = field(compare=False)  # the input in each of them

    @property
    def steps(self) -> Array:
        return np.unique(self.values)

    def levels(self, measured: Array) -> Array:
        """The median measurement at each step."""
        return np.array([np.median(measured[self.rows[self.values == step]]) for step in self.steps])

    def step_of(self, row: int) -> int:
        return int(np.searchsorted(self.steps, self.values[self.rows == row][0]))


class SeriesFinder:
    def __init__(self, response: Response) -> None:
        self._given = given = response.training
        cells = pd.util.hash_array(np.nan_to_num(given, nan=np.inf).ravel() + 0.0).reshape(given.shape)
        cells = cells * pd.util.hash_array(np.arange(1, given.shape[1] + 1))
        whole = cells.sum(axis=1)
        # Per input, a label that rows share when all their other inputs agree; -1 where the input is blank.
        self._labels = {
            place: np.where(np.isnan(given[:, place]), -1, pd.factorize(whole - cells[:, place])[0])
            for place, column in enumerate(response.encoding.columns)
            if not column.categories and column.constant is None
        }

    def through(self, row: int) -> list[Series]:
        """The series that hold this row, the longest first."""
        return _by_length([self._series(place, row) for place in self._labels])

    def longest(self) -> list[Series]:
        """The longest series along each input that has one."""
        found = []
        for place, labels in self._labels.items():
            if (known := labels >= 0).any():
                steps = np.unique(np.column_stack([labels, self._given[:, place]])[known], axis=0)
                label = np.bincount(steps[:, 0].astype(int)).argmax()
                found.append(self._series(place, int(np.argmax(labels == label))))
        return _by_length(found)

    def _series(self, place: int, row: int) -> Series:
        label = int(self._labels[place][row])
        rows = np.flatnonzero((self._labels[place] == label) & (label >= 0))
        rows = rows[np.argsort(self._given[rows, place], kind="stable")]
        return Series(place, label, row, rows, self._given[rows, place])


def _by_length(series: list[Series]) -> list[Series]:
    return sorted((one for one in series if len(one.steps) >= LEAST_STEPS), key=lambda one: -len(one.steps))
