"""Units as labs write them, and conversion between them. Pint is slow to load, so it comes last."""

import re
import unicodedata
from functools import cache, lru_cache
from typing import Any

from solvus.errors import SolvusError

MPA_PER_HV = 9.807

_SPELLINGS = {
    "degC": r"(?i:(°|deg\.?|degrees?) ?c|celsius)|o?C|도",
    "degF": r"(?i:(°|deg\.?|degrees?) ?f)|F",
    "K": r"(?i:°?k|kelvin)",
    "hour": r"(?i:h|hrs?|hours?)\.?|시간",
    "minute": r"(?i:mins?|minutes?)\.?|분",
    "s": r"(?i:secs?|seconds?)\.?|s|초",
    "day": r"d|(?i:days?)|일",
    "degree": r"(?i:°|deg|degrees?)",
    "μm": r"um|(?i:microns?)",
    "MPa": r"(?i:mpa)",
    "GPa": r"(?i:gpa)",
    "ksi": r"(?i:ksi)",
    "kgf/mm**2": r"kgf? ?/ ?mm\^?2",  # older tables leave the f out
    "inch/minute": r"(?i:ipm)",
    "kN": r"(?i:kn)",
    "kW": r"(?i:kw)",
    "1/minute": r"(?i:rpm|r(ev)? ?/ ?min)",  # pint would put 2π between rpm and Hz
    "HV": r"(?i:hv[\d. ]*|vhn)",
    "%": r"(?i:pct|percent)",
    "wt%": r"(?i:%? ?(wt|weight|mass|w|중량|질량)[ ./,]*(%|pct|percent)?)(?<![wW])",
    "at%": r"(?i:%? ?(at|atom|atomic|mol|원자)[ ./,]*(%|pct|percent)|% ?at\.?|at\.?)",
    "ppm": r"(?i:(w|wt|mass)?[ ./]*ppm[ ./]*(w|wt)?)",
    "appm": r"(?i:(a|at)[ ./]*ppm|ppma)",
}
PERCENT_PER = {"%": 1.0, "wt%": 1.0, "at%": 1.0, "ppm": 1e-4, "appm": 1e-4}
ATOMIC = ("at%", "appm")
_HARDNESS = re.compile(r"H[RBKS]\w*|%IACS")
_SYMBOL = re.compile(
    r"(?:[nμumckMG]?(?:m|s|g|N|Pa|J|W|V|A|Hz|Ω|S|[lL]|mol|bar)|k?gf|lbf?|psi|in|inch|rad|rev|cycles?|dB|dpa|[vV]olts?"
    r"|counts?|Nm|με|1|-)(?:\^?-?\d)?"
)


@lru_cache(maxsize=1024)
def standard(unit: str) -> str:
    """One spelling for each unit: `℃`, `deg C` and `C` are all `degC`."""
    plain = unicodedata.normalize("NFKC", unit.replace("º", "°").replace("˚", "°")).replace("−", "-").strip()
    if known := next((name for name, spelling in _SPELLINGS.items() if re.fullmatch(spelling, plain)), None):
        return known
    parts = re.split(r"\s*([/·*])\s*", plain)
    if len(parts) > 1:
        return "".join(standard(part) if place % 2 == 0 else part.replace("·", "*") for place, part in enumerate(parts))
    return re.sub(r"^(\D+?)\^?(-?\d)$", lambda power: f"{standard(power[1])}**{power[2]}", plain.replace("% ", "%"))


@lru_cache(maxsize=4096)
def is_unit(text: str) -> bool:
    parts = re.split(r"[/*]", standard(text).replace("**", "^")) if len(text) < 30 else [""]
    return all(
        part.partition("^")[0] in {*_SPELLINGS, *PERCENT_PER} or _SYMBOL.fullmatch(part) or _HARDNESS.fullmatch(part)
        for part in parts
    )


def same_unit(first: str, second: str) -> bool:
    pair = {standard(first), standard(second)}
    return len(pair) == 1 or pair in ({"%", "wt%"}, {"N/mm**2", "MPa"})


def convert(values: Any, given: str, wanted: str, *, difference: bool = False) -> Any:
    """`difference` says that temperatures are intervals, for which 1 K is 1 °C."""
    if same_unit(given, wanted):
        return values
    scale, offset = _line(standard(given), standard(wanted)) or (None, 0.0)
    if scale is None:
        raise SolvusError(f"{given} cannot be converted to {wanted}")
    return values * scale + (0.0 if difference else offset)


def convertible(given: str, wanted: str) -> bool:
    return same_unit(given, wanted) or _line(standard(given), standard(wanted)) is not None


@lru_cache(maxsize=1024)
def _line(given: str, wanted: str) -> tuple[float, float] | None:
    """The scale and offset from one unit to the other."""
    if given in PERCENT_PER and wanted in PERCENT_PER:
        return (PERCENT_PER[given] / PERCENT_PER[wanted], 0.0) if (given in ATOMIC) == (wanted in ATOMIC) else None
    # Pint evaluates arithmetic, so it sees nothing but symbols with small powers.
    symbol = r"(?:[^\W\d]{1,12}|1|%)(?:\*\*-?\d)?"
    if not all(re.fullmatch(rf"{symbol}(?:[/* ]{symbol}){{0,4}}", unit) for unit in (given, wanted)):
        return None
    units = _registry()
    try:
        if units.get_root_units(given, check_nonmult=False)[1] != units.get_root_units(wanted, check_nonmult=False)[1]:
            return None
        zero, far = (units.Quantity(value, given).to(wanted).magnitude for value in (0.0, 1e6))
    except Exception:  # pint's parser fails in many ways on what is not a unit
        return None
    return float(f"{(far - zero) / 1e6:.14g}"), round(zero, 10)


@cache
def _registry() -> Any:
    import pint

    units: Any = pint.UnitRegistry()
    units.define(f"HV = {MPA_PER_HV} MPa")
    return units
