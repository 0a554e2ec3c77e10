"""Even samples from uneven ones."""

from dataclasses import replace

import numpy as np

from solvus.errors import SolvusError
from solvus.formats.recordings.channels import Waveform
from solvus.formats.recordings.sampling import LONGEST_PAUSE

_MOST_FILLED = 20_000_000


class Resampler:
    """Interpolates the blocks of one waveform at its rate. A long pause becomes NaN; even samples pass unchanged."""

    def __init__(self) -> None:
        self._start: float | None = None
        self._done = 0
        self._last: tuple[list[float], list[float]] = ([], [])

    def push(self, block: Waveform) -> Waveform:
        if block.rate is None or not len(block):
            return block
        self._start = block.start if self._start is None else self._start
        start = self._start + self._done / block.rate
        if block.uneven_times is None and abs(block.start - start) * block.rate < 1e-3:
            self._done += len(block)
            self._last = ([self._done - 1], [block.values[-1]])
            return block
        # Rounded, so that a sample on the grid is found there however its time was summed.
        steps = np.concatenate([self._last[0], np.round((block.times - self._start) * block.rate, 5)])
        steps, values = np.maximum.accumulate(steps), np.concatenate([self._last[1], block.values])
        first = np.diff(steps, prepend=-np.inf) > 0  # of samples with one stamp
        steps, values = steps[first], values[first]
        if steps[-1] - self._done > _MOST_FILLED + 10 * len(block):
            raise SolvusError(f'"{block.name}" has a pause far longer than its data. Split the file at the pause.')
        grid = np.arange(self._done, int(steps[-1]) + 1)
        even = np.interp(grid, steps, values).astype(block.values.dtype)
        for pause in np.flatnonzero(np.diff(steps) > LONGEST_PAUSE):
            even[np.searchsorted(grid, steps[pause], "right") : np.searchsorted(grid, steps[pause + 1])] = np.nan
        self._done += len(grid)
        self._last = ([steps[-1]], [values[-1]])
        return replace(block, values=even, start=start, uneven_times=None)
