"""Which names mean time, a sampling rate or wavelengths, in columns, variables and attributes alike."""

import re
from collections.abc import Iterable

from solvus.errors import SolvusError
from solvus.metallurgy.headers import split_header

_SECONDS = {
    unit: seconds
    for units, seconds in {
        "s sec secs second seconds sek 초": 1.0,
        "ms msec millisecond milliseconds": 1e-3,
        "us μs usec microsecond microseconds": 1e-6,
        "ns nanoseconds": 1e-9,
        "min mins minute minutes 분": 60.0,
        "h hr hrs hour hours": 3600.0,
    }.items()
    for unit in units.split()
}
_HERTZ = {"": 1.0, "hz": 1.0, "khz": 1e3, "mhz": 1e6, "s/s": 1.0, "sa/s": 1.0, "sps": 1.0, "ks/s": 1e3, "ms/s": 1e6}
_TIME = re.compile(
    r"((elapsed|relative|rel|test|running|run|total|absolute|abs|date) ?)?(times?|time ?stamps?)"
    r"( (elapsed|axis|vector))?"
    r"|elapsed|zeit|prüfzeit|temps|tiempo|tempo|(경과|측정)? ?시[간각]"
)
_RATE = re.compile(
    r"fs|sr|rate|sfreq|srate|(sampl(e|ing)|scan|acquisition) ?(rate|freq|frequency)|샘플링 ?(속도|주파수)"
)
_STEP = re.compile(r"dt|delta ?t|tinterval|(sampl(e|ing)|time) ?(interval|period|step|increment)|샘플링 ?(간격|주기)")
_SETTING = re.compile(
    r"([^\W\d][\w ()\[\]/]{0,40}?)[:=>,;\t ]+"
    r"(\d+(?:,\d+)*(?:\.\d*)?(?:[eE][-+]?\d+)?)"
    r"[,;\t ]*([^\W\d][\w/]*(?![\w/]* ?[:=]))?"
)


def parts_of(name: str) -> tuple[str, str]:
    """A name's words and its unit, both in lower case. The last word may be the unit: `time_ms`, `fs_hz`."""
    header = split_header(name)
    words, unit = header.words, header.unit.lower()
    rest, _, last = words.rpartition(" ")
    return (rest.rstrip(" /"), last) if not unit and (last in _SECONDS or last in _HERTZ) else (words, unit)


def seconds_per(unit: str) -> float:
    """A time without a unit is in seconds."""
    plain = unit.strip().lower().replace("µ", "μ") or "s"
    if plain not in _SECONDS:
        raise SolvusError(f'its time is in "{unit}", which is not a unit of time. Use s, ms, µs, ns, min or h.')
    return _SECONDS[plain]


def time_unit(name: str) -> str | None:
    """The unit of a name that means time, empty if it has none. None for any other name."""
    words, unit = parts_of(name)
    if _TIME.fullmatch(words):
        return unit
    if words == "t":  # T is a temperature, unless its unit says otherwise
        return unit if unit in _SECONDS or name.strip() == "t" else None
    # A bare unit heads a time column too, but S, H and MS are more often something else.
    bare = not words and unit in _SECONDS and (len(unit) > 2 or name.islower())
    return unit if bare or (words == "x" and unit in _SECONDS) else None


def stated_rate(name: str, value: float, unit: str = "") -> float | None:
    """The rate in Hz that a setting such as `fs = 1000` or `Sample interval (ms): 2` states, if it states one."""
    words, own_unit = parts_of(name)
    unit = unit.lower().replace("µ", "μ") or own_unit
    if _RATE.fullmatch(words) and unit in _HERTZ and value > 0:
        return value * _HERTZ[unit]
    if _STEP.fullmatch(words) and (not unit or unit in _SECONDS) and value > 0:
        return 1 / (value * seconds_per(unit))
    return None


def is_wavelength(name: str) -> bool:
    return parts_of(name)[0] in ("wavelength", "wavelengths", "wl", "lambda", "nm", "파장")


def rate_in(preamble: Iterable[str]) -> float | None:
    """The rate that a line above a table states: `Sample rate: 20 kHz`, `dt;0,001`, `<SampleRate>1000</SampleRate>`."""
    for line in preamble:
        for name, number, unit in _SETTING.findall(line[:500].replace('"', "")):
            grouped = re.fullmatch(r"[1-9]\d{0,2}(,000|,\d00)+(\.\d*)?", number)
            if rate := stated_rate(name, float(number.replace(",", "" if grouped or "." in number else ".")), unit):
                return float(f"{rate:.12g}")
    return None
