"""What preparation did to a record, and what the machine recorded beside the curve."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from solvus.arrays import Array, Indices, Mask
from solvus.curves.preparation import Prepared
from solvus.curves.quantities import SECONDS, SET_POINT, Axes, is_temperature, is_time, kelvin, says, unit_of
from solvus.storable import storable

_SHOWN = 120  # readings that were kept, and as many that were not


@storable("curve history")
@dataclass(frozen=True)
class History:
    names: tuple[str, str]  # of x and y in the file
    x: Array  # a sample of the readings, in their order
    y: Array
    kept: Mask
    readings: int
    changes: dict[str, int]
    temperature: tuple[float, ...] = ()  # least, mean and most along the curve, in °C
    rate: float | None = None  # strain per second


def history_of(
    table: pd.DataFrame, x: Array, y: Array, prepared: Prepared, axes: Axes, strain: Array | None
) -> History:
    kept = np.zeros(len(x), dtype=bool)
    kept[prepared.rows] = True
    shown = np.union1d(_thinned(np.flatnonzero(kept)), _thinned(np.flatnonzero(~kept & np.isfinite(x + y))))
    others = table.drop(columns=[axes.x, axes.y], errors="ignore").select_dtypes("number")
    recorded = {name: others[name].to_numpy(dtype=float, na_value=np.nan)[prepared.rows] for name in others}
    channels = {name: values for name, values in recorded.items() if np.ptp(values) > 0}  # a blank fails this too
    temperature: tuple[float, ...] = ()
    rate = None
    sensors = [name for name in channels if is_temperature(name) and not says(name, SET_POINT)]
    if sensors and axes.kind != "temperature":
        celsius = kelvin(channels[sensors[0]], sensors[0]) - 273.15
        temperature = (float(celsius.min()), float(celsius.mean()), float(celsius.max()))
    if strain is not None and (clock := next(filter(is_time, channels), None)):
        # From a fifth of the way on, where the machine is up to speed.
        time, travel = (
            channels[clock] * SECONDS.get(unit_of(clock), 1.0),
            np.abs(x[prepared.rows] - x[prepared.rows[0]]),
        )
        first = int(np.argmax(travel >= 0.2 * travel[-1]))
        if time[-1] > time[first] and travel[-1] > 0:
            rate = float(np.ptp(strain) * (1 - travel[first] / travel[-1]) / (time[-1] - time[first]))
    return History((axes.x, axes.y), x[shown], y[shown], kept[shown], len(x), prepared.changes, temperature, rate)


def _thinned(rows: Indices) -> Indices:
    return rows[np.linspace(0, len(rows) - 1, min(len(rows), _SHOWN)).astype(int)]
