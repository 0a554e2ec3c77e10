"""What the axes and the settings of a family of curves are, judged by their headers."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal

from solvus.arrays import Array
from solvus.errors import unknown
from solvus.metallurgy.headers import split_header
from solvus.metallurgy.quantities import named
from solvus.storable import storable

Kind = Literal["stress-strain", "creep", "temperature", "other"]
Measure = Literal["engineering", "true"]
Loading = Literal["tension", "compression"]

STRAIN = r"strain(?! rate)|^(true |eng\w* )?(ε|eps\w*)\b|dehnung|변형[률율](?! ?속도)"
STRESS = r"stress|^(true |eng\w* )?(σ|sigma)|spannung|응력"
TRAVEL = r"displacement|extension|elongation|crosshead|stroke|travel|traverse|position|\bjaw\b|weg\b|변위"
LOAD = r"\bload\b|force|kraft|하중"
SET_POINT = r"^p ?temp|\bset ?point|\bset\b|program|command|sollwert|설정"
SECONDS = {"": 1.0, "s": 1.0, "sec": 1.0, "ms": 1e-3, "μs": 1e-6, "us": 1e-6, "min": 60.0, "h": 3600.0, "hr": 3600.0}
MEGAPASCALS = {"MPa": 1.0, "N/mm2": 1.0, "GPa": 1e3, "kPa": 1e-3, "Pa": 1e-6, "ksi": 6.894757, "psi": 6.894757e-3,
               "kgf/mm2": 9.80665}  # fmt: skip

# The settings that physical laws read. The first match decides.
ROLES = {
    "strain rate": r"strain rate|^rate$|변형[률율]? ?속도",
    "start temperature": r"(start\w*|initial|ambient|room) temp|초기 ?온도",
    "temperature": r"^(test\w* |deformation |nominal )?temp(erature)?$|^(시험 ?|변형 ?)?온도$",
    "stress": STRESS,
    "current": r"\bcurrent\b|^j$|전류",
    "period": r"period|주기",
    "pulses": r"^(number of |n )?pulses$|pulse (count|number)|펄스 ?(수|횟수)",
    "duration": r"duration|pulse (width|length|time)|on time|(통전|인가|지속) ?시간",
}


@storable("curve axes")
@dataclass(frozen=True)
class Axes:
    x: str
    y: str
    kind: Kind
    measure: Measure | None = None
    loading: Loading | None = None
    crosshead: bool = False  # x includes the machine's own stretch
    per_strain: float = 1.0  # units of x in a strain of 1; 100 for percent
    has_elastic_line: bool = True  # the records start near zero stress and resolve the first rise
    shows_yield: bool = True  # and that rise is steady enough to take a 0.2% offset from
    ends_in_failure: bool = True  # False if every test was stopped

    @property
    def has_stress(self) -> bool:
        """False for load against travel, which is prepared like stress and strain but has no strength."""
        return self.kind == "stress-strain" and not says(self.y, LOAD) and not is_travel(self.x)


def says(name: str, pattern: str) -> bool:
    return bool(re.search(pattern, split_header(name).words))


def unit_of(name: str) -> str:
    return split_header(name).unit


def is_travel(name: str) -> bool:
    return says(name, TRAVEL) and not says(name, STRAIN) and unit_of(name) != "%"


def is_time(name: str) -> bool:
    return named(name, "time") or unit_of(name) in set(SECONDS) - {""}


def is_temperature(name: str) -> bool:
    is_named = named(name, "temperature") or named(name, "measured temperature") or says(name, r"^tc ?\d*$")
    return is_named and not is_time(name)


def guess_kind(x: str, y: str) -> Kind:
    if says(x, f"{STRAIN}|{TRAVEL}") and (says(y, f"{STRESS}|{LOAD}") or unit_of(y) in MEGAPASCALS):
        return "stress-strain"
    if is_time(x) and says(y, f"{STRAIN}|creep|elongation|크리프") and not says(y, "rate"):
        return "creep"
    return "temperature" if is_time(x) and is_temperature(y) else "other"


def guess_measure(x: str, y: str) -> Measure | None:
    if all(says(name, r"\btrue\b|^진") for name in (x, y)):
        return "true"
    return "engineering" if any(says(name, r"\beng(ineering)?\b|nominal|공칭") for name in (x, y)) else None


def find_roles(names: Iterable[str], stated: Mapping[str, str], kind: Kind) -> dict[str, str]:
    """The column that plays each role, among the number inputs."""
    names = list(names)
    found: dict[str, str] = {}
    for role, name in stated.items():
        if role not in ROLES:
            raise unknown("role", role, ROLES)
        if name not in names:
            raise unknown("number input", name, names)
    for name in names:
        role = next((role for role, pattern in ROLES.items() if says(name, pattern)), "")
        if role and name not in stated.values():
            found.setdefault(role, name)
    temperatures = [name for name in names if is_temperature(name)]
    if len(temperatures) == 1 and split_header(temperatures[0]).words == "t":
        found.setdefault("temperature", temperatures[0])
    if kind == "temperature" and (times := [name for name in names if is_time(name) and name not in found.values()]):
        found.setdefault("duration", times[0])
    return found | dict(stated)


def kelvin(values: Array, name: str) -> Array:
    """A temperature with no unit is in °C."""
    unit = unit_of(name)
    return values if unit == "K" else (values + 459.67) / 1.8 if unit.endswith("F") else values + 273.15


def per_second(rates: Array, name: str) -> Array:
    unit = unit_of(name)
    return rates / (60 if "min" in unit else 3600 if "h" in unit else 1) / (100 if "%" in unit else 1)


def slope_unit(axes: Axes) -> str:
    above, below = unit_of(axes.y), unit_of(axes.x)
    return f"{above or 1}/{below}" if below else above
