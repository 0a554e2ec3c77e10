"""The sensors and the clock of a model: all that it takes to turn a run's files into features."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from solvus.arrays import Array
from solvus.signals.clock import Clock
from solvus.signals.features import CONVOLUTIONS, FAMILIES, feature_names
from solvus.signals.sensors import Sensor
from solvus.storable import storable


@storable("rig")
@dataclass(frozen=True, eq=False)
class Rig:
    sensors: tuple[Sensor, ...]
    clock: Clock
    offsets: dict[str, float | str] = field(default_factory=dict)  # by column: seconds, or the column that has them
    speed: float | str | None = None  # mm/s, or the column that has it
    lone: tuple[str, ...] = ()  # the columns whose files held a single waveform

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(sensor.column for sensor in self.sensors))

    @property
    def channels(self) -> list[str]:
        """Those whose health is watched."""
        return [label for sensor in self.sensors if sensor.kind != "hits" for label, _ in sensor.labels]

    @cached_property
    def blocks(self) -> list[tuple[int, str, list[str]]]:
        """The features in their order: a sensor's place, a family and its names. Convolutions come last."""
        blocks = [
            (place, family, feature_names(sensor, family))
            for place, sensor in enumerate(self.sensors)
            for family in sensor.families
        ]
        return sorted(blocks, key=lambda block: block[1] == CONVOLUTIONS)

    @cached_property
    def features(self) -> pd.DataFrame:
        """A row per feature."""
        rows = []
        for place, family, names in self.blocks:
            sensor = self.sensors[place]
            labels = sensor.labels if len(names) % len(sensor.labels) == 0 else [(sensor.name, "")]
            rows += [
                (name, sensor.name, labels[at * len(labels) // len(names)][0], family) for at, name in enumerate(names)
            ]
        return pd.DataFrame(rows, columns=["feature", "sensor", "channel", "family"])

    def values(self, cuts: list[Array | None]) -> Array:
        """The features of a window, from each sensor's part of it. They are NaN for a sensor without data."""
        parts = [
            np.full(len(names), np.nan)
            if (x := cuts[place]) is None
            else FAMILIES[family].compute(self.sensors[place], x).values
            for place, family, names in self.blocks
        ]
        return np.concatenate(parts, axis=None, dtype=float)

    def without_convolutions(self) -> "Rig":
        sensors = (
            replace(one, families=tuple(own for own in one.families if own != CONVOLUTIONS)) for one in self.sensors
        )
        return replace(self, sensors=tuple(sensors))
