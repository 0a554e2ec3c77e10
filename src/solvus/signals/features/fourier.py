"""The magnitudes of a long real transform, faster than one call gives them."""

from functools import lru_cache

import numpy as np
from scipy import fft

from solvus.arrays import Array

_COMBINE = np.array([[(-1j) ** (row * column) for column in range(4)] for row in range(4)], np.complex64)


def magnitudes_of(x: Array) -> Array:
    """|rfft| along the last axis, in single precision.

    SciPy runs four transforms at once in the processor's vector registers, but a lone one without them. So every
    fourth sample is transformed apart, and one step of Cooley and Tukey joins the four.
    """
    x, count = x.astype(np.float32, copy=False), x.shape[1]
    if count % 8 or count < 4096:
        return np.abs(fft.rfft(x))
    quarters = fft.rfft(x.reshape(len(x), -1, 4).swapaxes(1, 2)) * _twiddles(count)
    # Row r holds the bins from r N/4 on. The two upper rows mirror the bins that the two lower ones lack.
    rows = np.abs(_COMBINE @ quarters)
    return np.concatenate([rows[:, 0], rows[:, 3, -2:0:-1], rows[:, 1], rows[:, 2, -2::-1]], axis=1)


@lru_cache(maxsize=4)
def _twiddles(count: int) -> Array:
    return np.exp(-2j * np.pi / count * np.outer(np.arange(4), np.arange(count // 8 + 1))).astype(np.complex64)
