"""Heat-treatment steps: a temperature column and the time column that goes with it."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from solvus.arrays import Array, Mask
from solvus.metallurgy.headers import split_header
from solvus.metallurgy.quantities import named
from solvus.metallurgy.units import convert, convertible

ROOM = 25.0  # °C
SOLUTION_FROM = 0.92  # of the solidus, in kelvin


class Step(NamedTuple):
    name: str
    temperature: str
    time: str


def heat_treatment_steps(headers: Iterable[str]) -> list[Step]:
    """Pairs such as `Ageing temp` and `Ageing time`, `Tag (K)` and `tag (h)`, or `TT` and `Tt`."""
    headers = list(headers)
    times = {_stem(name): name for name in headers if named(name, "time")}
    steps = [
        Step(_stem(name), name, times[_stem(name)])
        for name in headers
        if named(name, "temperature") and _stem(name) in times
    ]
    coded = [Step(name[:-1], name, name[:-1] + "t") for name in headers if name.endswith("T") and name.isupper()]
    return steps + [step for step in coded if step.time in headers and step.time not in times.values()]


def not_done_value(name: str, *, is_temperature: bool = False) -> float:
    """What a column holds for a step that was not done: room temperature in its unit, or else zero."""
    if not (is_temperature or named(name, "temperature")):
        return 0.0
    unit = split_header(name).unit
    return round(convert(ROOM, "°C", unit), 9) if unit and convertible("°C", unit) else ROOM


def is_solution_treatment(celsius: Array, solidus: Array | float) -> Mask:
    return celsius + 273.15 > SOLUTION_FROM * (solidus + 273.15)


def _stem(name: str) -> str:
    return " ".join(
        re.sub(
            r"\b(temperature|temp|time|duration|hold|holding|t)(\b|(?=\d))|온도|시간", "", split_header(name).words
        ).split()
    )
