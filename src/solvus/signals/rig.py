"""The sensors and the clock of a model: all that it takes to turn a run's files into features."""

from dataclasses import dataclass, field
from functools import cached_property

import pandas as pd

from solvus.signals.clock import Clock
from solvus.signals.features import feature_names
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
    def features(self) -> pd.DataFrame:
        """A row per feature, in their order."""
        rows = []
        for sensor in self.sensors:
            for family in sensor.families:
                names, labels = feature_names(sensor, family), sensor.labels
                own = labels if len(names) % len(labels) == 0 else [(sensor.name, "")]
                rows += [
                    (name, sensor.name, own[place * len(own) // len(names)][0], family)
                    for place, name in enumerate(names)
                ]
        return pd.DataFrame(rows, columns=["feature", "sensor", "channel", "family"])

    @cached_property
    def widths(self) -> dict[str, int]:
        """The number of features of each sensor."""
        return {sensor.name: int((self.features["sensor"] == sensor.name).sum()) for sensor in self.sensors}
