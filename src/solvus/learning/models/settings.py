"""A model as text, `name(setting=value, ...)`, and what each setting may be."""

import math
import re
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from solvus.errors import SolvusError, unknown
from solvus.learning.search.space import Axis, Choices, Range

_MODEL = re.compile(r"\s*([^()=,]+?)\s*(?:\(([^()]*)\))?\s*")
_RANGE = re.compile(r"(\S+?)\s*\.\.\s*(\S+?)(?:\s+(log)|\s+by\s+(\S+))?")
_MOST_VALUES = 10_000


def split_model(text: str) -> tuple[str, dict[str, str]]:
    """The name, and the text of each setting."""
    if not (parts := _MODEL.fullmatch(text)):
        raise SolvusError(
            f'The model "{text}" cannot be read. Write one name, or a name with its settings, '
            'as in "xgboost(depth=4, rate=0.1)". Several models are given one by one.'
        )
    settings: dict[str, str] = {}
    for item in filter(str.strip, (parts[2] or "").split(",")):
        name, _, value = (" ".join(part.split()) for part in item.lower().partition("="))
        if not value:
            raise SolvusError(
                f'In "{text}", "{item.strip()}" is not NAME=VALUE. Decimals take a point, layers are written '
                "128/64, and choices 8|16."
            )
        if name in settings:
            raise SolvusError(f'In "{text}", "{name}" is given twice.')
        settings[name] = value
    return re.sub(r"[\s_]+", "-", parts[1].lower()), settings


def joined_model(name: str, settings: dict[str, str]) -> str:
    return f"{name}({', '.join(f'{key}={value}' for key, value in settings.items())})" if settings else name


@dataclass(frozen=True)
class Setting:
    """A word if it has `words`; otherwise a number, and a whole one if its default is."""

    default: Any
    about: str
    least: float = 0
    most: float = 1e6
    words: tuple[str, ...] = ()
    per_layer: bool = False

    def read(self, text: str) -> Any:
        """One value, or an `Axis` of values to search."""
        if "|" in text:
            return Choices(tuple(dict.fromkeys(self._value(part.strip()) for part in text.split("|"))))
        if not self.words and (parts := _RANGE.fullmatch(text)):
            return self._range(*parts.groups())
        return self._value(text)

    def _value(self, text: str) -> Any:
        if self.words:
            if text not in self.words:
                raise unknown("choice", text, self.words)
            return text
        if self.per_layer and "/" in text:
            return tuple(self._number(part) for part in text.split("/"))
        return self._number(text)

    def _number(self, text: str) -> Any:
        whole, value = isinstance(self.default, int), _finite(text)
        if not self.least <= value <= self.most or (whole and value % 1):
            kind = "a whole number" if whole else "a number"
            raise SolvusError(f"It takes {kind} from {self.least:g} to {self.most:,.10g}, not {text.strip()}.")
        return int(value) if whole else value

    def _range(self, first: str, last: str, log: str | None, by: str | None) -> Axis:
        low, high, whole = self._number(first), self._number(last), isinstance(self.default, int)
        if low >= high or (log and low <= 0):
            raise SolvusError("A range runs from low to high, and a logarithmic one starts above 0.")
        if by is None:
            return Range(low, high, whole, bool(log))
        if _finite(by) < (high - low) / _MOST_VALUES:
            raise SolvusError(f"The step must be positive, and give at most {_MOST_VALUES:,} values.")
        # Decimal steps land on 0.3 where binary ones give 0.30000000000000004.
        start, step = Decimal(first), Decimal(by)
        count = int((Decimal(last) - start) / step) + 1
        return Choices(tuple(self._number(str(start + step * place)) for place in range(count)))


def _finite(text: str) -> float:
    try:
        if math.isfinite(value := float(text)):
            return value
    except ValueError:
        pass
    raise SolvusError(f'"{text.strip()}" is not a number. A range is written 3..10, 0.1..0.9 by 0.1 or 1e-4..1e-2 log.')


def one_of(about: str, *words: str) -> Setting:
    """The first word is the default."""
    return Setting(words[0], about, words=words)
