"""Options that are given per sensor, shared by `fit-signals` and `monitor`."""

from collections.abc import Sequence
from typing import Annotated

from typer import Option

from solvus.cli import arguments as arg
from solvus.errors import SolvusError

Rates = Annotated[list[str] | None, Option(metavar="[SENSOR=]HZ", help="The sampling rate, for files that state none.")]
Offsets = Annotated[
    list[str] | None, Option(metavar="SENSOR=SECONDS", help="The time on the shared clock of the sensor's time 0.")
]
Speed = Annotated[str | None, Option(metavar="MM/S", help='Of welding, for positions in mm. Also as "1 m/min".')]


def by_sensor(values: list[str] | None, flag: str, sensors: Sequence[str]) -> dict[str, str]:
    """SENSOR=VALUE arguments. The name of a sole sensor may be left out."""
    named = [f"{sensors[0]}={value}" if "=" not in value and len(sensors) == 1 else value for value in values or []]
    return arg.pairs(named, flag)


def numbers(values: list[str] | None, flag: str, sensors: Sequence[str]) -> dict[str, float]:
    given = {name: arg.number_or_text(value) for name, value in by_sensor(values, flag, sensors).items()}
    if wrong := [value for value in given.values() if isinstance(value, str)]:
        raise SolvusError(f'{flag} takes a bare number, not "{wrong[0]}".')
    return given
