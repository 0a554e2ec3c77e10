"""Features of the hits that start in one window. Each family takes the sensor and its hits as `ROWS` x hits."""

import numpy as np

from solvus.arrays import Array
from solvus.formats.recordings.channels import ENERGY_UNITS, HIT_FEATURES
from solvus.metallurgy.headers import with_unit
from solvus.signals.features.statistics import Features
from solvus.signals.sensors import Sensor

ROWS = (*HIT_FEATURES, "channel")


def hit_means(sensor: Sensor, x: Array) -> Features:
    """Each hit feature's mean over the hits of all channels. It is 0 without a hit, and where a file lacks it."""
    units = HIT_FEATURES | {"energy": ENERGY_UNITS.get(sensor.convention, "")}
    names = (with_unit(f"{sensor.name} {name}", unit) for name, unit in units.items())
    known = np.isfinite(x[:-1])
    return Features(names, np.where(known, x[:-1], 0).sum(axis=1) / np.maximum(known.sum(axis=1), 1))


def activity(sensor: Sensor, x: Array) -> Features:
    """How much emission there was. A mean hides one loud crack among many faint hits."""
    hits = dict(zip(ROWS, np.nan_to_num(x), strict=True))
    columns = {
        "number of hits": x.shape[1],
        "highest amplitude (dB)": hits["amplitude"].max(initial=0),
        "total counts": hits["counts"].sum(),
        "total duration (s)": hits["duration"].sum(),
    }
    if len(sensor.hit_channels) > 1:
        columns |= {f"hits on channel {own}": np.sum(hits["channel"] == own) for own in sensor.hit_channels}
    return Features((f"{sensor.name} {name}" for name in columns), np.array(list(columns.values()), dtype=float))
