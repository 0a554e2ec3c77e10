"""Everything that can be said about a fit of recordings. The same names serve Python and the study file."""

from typing import Annotated, Any, Self

from pydantic import BeforeValidator, ConfigDict, Field, PositiveFloat, model_validator

from solvus.learning.defaults import Effort
from solvus.options import Names, Options, as_list

Share = Annotated[float, Field(gt=0, lt=1)]
Band = tuple[Annotated[float, Field(ge=0)], PositiveFloat]


class HitOptions(Options):
    """How hits are found in a raw acoustic emission waveform."""

    threshold: float | None = None  # dB above 1 µV at the sensor
    idle: str | None = None  # a recording without welding, whose largest signal is the threshold
    gain: float = 0.0  # of the preamplifier, in dB
    peak_time: PositiveFloat = 200e-6  # all three in seconds
    hit_time: PositiveFloat = 400e-6
    lockout_time: float = Field(default=400e-6, ge=0)

    @model_validator(mode="after")
    def _has_a_threshold(self) -> Self:
        if (self.threshold is None) == (self.idle is None):
            raise ValueError('give either a "threshold" in dB or an "idle" recording')
        return self


class SignalOptions(Options):
    model_config = ConfigDict(allow_inf_nan=False)

    target: str | None = None  # none: every run is sound
    sensors: Names | None = Field(default=None, min_length=1)
    group: str | None = None
    window: PositiveFloat | None = None  # seconds; none: the run is one sample
    overlap: float = Field(default=0.0, ge=0, le=0.95)
    span: tuple[float, float] | None = None
    offsets: dict[str, float | str] = {}  # by sensor: seconds, or the column that holds them
    rates: dict[str, PositiveFloat] = {}  # by sensor, for files that state none
    channels: dict[str, Names] = {}
    hits: dict[str, HitOptions] = {}
    features: Names = Field(default=["auto"], min_length=1)
    lines: dict[str, PositiveFloat] = {}  # name: nm
    bands: list[Band] = []  # Hz
    stretches: tuple[str, str] | None = None  # the columns that say from where to where a row's label holds
    speed: PositiveFloat | str | None = None  # mm/s, a number with its unit, or a column
    classes: bool = False  # the target's numbers are codes
    sound: Names = []
    accept_from: float | None = None
    accept_to: float | None = None
    recall: Share | None = None
    false_alarms: Share | None = None
    settings: Names | None = None
    models: Annotated[list[Any], BeforeValidator(as_list)] = Field(default=["auto"], min_length=1)
    hit_classes: bool = False  # learn each class twice, without and with a hit
    compare_sensors: bool = True
    effort: Effort = "normal"
    paper_validation: bool = False
    seed: int = Field(default=0, ge=0, lt=2**31)

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.recall and self.false_alarms:
            raise ValueError('One threshold cannot promise both: give either "recall" or "false_alarms"')
        if self.span and self.span[1] - self.span[0] < (self.window or 1e-9) - 1e-12:
            raise ValueError(f"The span from {self.span[0]:g} to {self.span[1]:g} s is too short to hold a window")
        if self.window is None and (self.stretches or self.overlap):
            raise ValueError('"stretches" and "overlap" need a "window"')
        if any(low >= high for low, high in self.bands):
            raise ValueError("A band is given from its lower to its higher frequency")
        if self.accept_from is not None and self.accept_to is not None and self.accept_from >= self.accept_to:
            raise ValueError('"accept_from" must lie below "accept_to"')
        return self
