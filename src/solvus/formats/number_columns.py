"""Whether a column of cells holds numbers, and which."""

import numbers
import re
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from solvus.arrays import Array, Mask
from solvus.errors import SolvusError
from solvus.formats.notation import PLAIN, PLAIN_WITH_COMMA, THOUSANDS, Decimal, Reading, decimal_mark, read_cell
from solvus.metallurgy.headers import split_header
from solvus.metallurgy.quantities import quantity_of
from solvus.metallurgy.units import convert, is_unit, same_unit, standard

_LABELS = re.compile(
    r"\b(id|no|name|code|specimen|sample|coupon|alloy|steel|material|grade|heat|lot|batch|type|class|group|section"
    r"|designation|paper|ref\w*|comments?|notes?|remarks?)$|(번호|시편|합금|강종|비고)명?$"
)
_MEANINGS = {
    "grouped": "with thousands separators",
    "about": "as their central value",
    "range": "as the middle of their range",
    "room": "as room temperature, 25 °C",
    "placeholder": "as blank",
}
_BOUNDS = ("below", "above")


@dataclass
class Cells:
    """A column as its distinct cells, so that each is read once."""

    name: str
    codes: Array  # for each row its place in `distinct`, or -1 for a blank
    distinct: Array
    values: Array  # of the distinct cells that are plain numbers
    others: dict[int, Reading] = field(default_factory=dict)  # the rest, by place
    is_share: bool = False  # of an element in an alloy

    @classmethod
    def of(cls, cells: pd.Series, decimal: Decimal = "", *, is_share: bool = False, fixed: bool = False) -> "Cells":
        """The column's own cells overrule the file's `decimal` mark, unless that is `fixed`."""
        codes, found = pd.factorize(cells)
        distinct = np.asarray(found, dtype=object)
        texts = {place: cell for place, cell in enumerate(distinct) if isinstance(cell, str)}
        decimal = decimal if fixed else decimal_mark(texts.values(), decimal)
        column = cls(str(cells.name), codes, distinct, np.full(len(distinct), np.nan), is_share=is_share)
        is_plain = (PLAIN_WITH_COMMA if decimal == "," else PLAIN).fullmatch
        for place, cell in enumerate(distinct):
            if isinstance(cell, str):
                if is_plain(cell):
                    column.values[place] = float(cell.replace(",", "."))
                elif (reading := read_cell(cell, decimal)).form == "number" and not reading.unit:
                    column.values[place] = reading.value
                else:
                    column.others[place] = reading
            elif isinstance(cell, float | numbers.Number) and not isinstance(cell, bool | complex):
                column.values[place] = cell
            else:
                column.others[place] = Reading("word")
        dotted = [place for place, cell in texts.items() if "." in cell] if not decimal else []
        # Among 950 and 12, 1.050 may as well be a thousand and fifty.
        if dotted and all(THOUSANDS["."].fullmatch(texts[place]) for place in dotted) and column._is_dwarfed(dotted):
            column.values[dotted] = np.nan
            column.others |= dict.fromkeys(dotted, Reading("ambiguous"))
        return column

    def _is_dwarfed(self, places: list[int]) -> bool:
        return bool((np.abs(np.delete(self.values, places)) > 10 * np.abs(self.values[places]).max()).any())

    @cached_property
    def counts(self) -> Array:
        return np.bincount(self.codes[self.codes >= 0], minlength=len(self.distinct))

    @property
    def is_label(self) -> bool:
        header = split_header(self.name)
        return not self.is_share and not is_unit(header.unit) and bool(_LABELS.search(header.words))

    def rows(self, *forms: str) -> Mask:
        return np.isin(self.codes, [place for place, reading in self.others.items() if reading.form in forms])

    def holds_numbers(self) -> bool:
        """A few words among numbers are mistakes to point out, not categories."""
        header, forms = split_header(self.name), Counter[str]()
        for place, reading in self.others.items():
            forms[reading.form] += self.counts[place]
        is_plain = ~np.isnan(self.values)
        plain, words = self.counts[is_plain].sum(), forms["word"]
        noted = forms.total() - words - forms["placeholder"]
        has_unit = self.is_share or is_unit(header.unit)
        if self.is_label:  # "1-2" and "316L" are names here
            return bool(plain and not words and noted == forms["grouped"] + forms["ambiguous"])
        quantity = quantity_of(self.name)
        is_measure = has_unit or (quantity is not None and quantity.name not in ("setting", "defects"))
        if not plain and not is_measure:
            noted -= forms["room"] + forms["balance"] + forms["range"]
            if any(re.search(r"[0-9][A-Z]$", str(self.distinct[place])) for place in self.others):  # 316L is no volume
                return False
        if not plain + noted:
            return not forms.total() or (is_measure and not words)
        vocabulary = sum(reading.form == "word" for reading in self.others.values())
        return bool(
            plain + noted > 4 * words
            or (plain + noted > words and (words == 1 or is_measure))
            or (has_unit and plain > 0)
            or is_plain.sum() > 3 + 2 * vocabulary
        )

    def numbers(self) -> "Numbers":
        found = Numbers(self.name, self.values.copy())
        unit = self._unit(found)
        for place, reading in self.others.items():
            cell, value = str(self.distinct[place]), reading.value
            if reading.form in ("word", "ambiguous") or (reading.form == "balance" and not self.is_share):
                found.faults[place] = _UNCLEAR if reading.form == "ambiguous" else ""
                continue
            if reading.unit:
                try:
                    value = self._in_unit(reading, unit)
                except SolvusError as error:
                    found.faults[place] = f", and {error}"
                    continue
            meaning = _MEANINGS.get(reading.form, "")
            if reading.unit and reading.form != "room":
                meaning = f"{meaning} in {unit or reading.unit}".strip()
            if reading.form in _BOUNDS:
                found.bounds.append(place)
                halved = reading.form == "below" and self.is_share
                value = value / 2 if halved else value
                meaning = (
                    "as half their limit" if halved else "as bounds: an input takes the limit, a target leaves them out"
                )
            found.values[place] = value
            if meaning:
                found.meanings.setdefault(meaning, []).append((cell, int(self.counts[place])))
        return found

    def _unit(self, found: "Numbers") -> str:
        """The header's unit. Where only the cells have one, it moves into the header."""
        label, unit = split_header(self.name)
        if unit and (is_unit(unit) or self.is_share):
            return unit
        if self.is_share:
            return "wt%"
        if standard(label) == "HV":
            return "HV"
        written = Counter[str]()
        for place, reading in self.others.items():
            if reading.unit and reading.form != "room":
                written[reading.unit] += self.counts[place]
        if not written or np.any(np.abs(self.values) > 0):
            return unit
        unit = written.most_common(1)[0][0]
        found.name = f"{self.name} ({unit})"
        return unit

    def _in_unit(self, reading: Reading, unit: str) -> float:
        if unit and not (self.is_share and same_unit(reading.unit, "%") and "%" in unit):
            value = convert(reading.value, reading.unit, unit, difference=split_header(self.name).is_difference)
            return float(f"{value:.12g}")
        if unit or reading.form == "room":
            return reading.value
        # Bare numbers beside "30 min" may well be hours; beside "15 %" or "500 MPa" their size tells.
        bare = np.abs(self.values[~np.isnan(self.values)])
        units = {standard(other.unit) for other in self.others.values() if other.unit and other.form != "room"}
        if (
            len(units) > 1
            or units & {"minute", "s", "day"}
            or not bare.min() / 3 <= abs(reading.value) <= 3 * bare.max()
        ):
            raise SolvusError("the header does not say in which unit the other cells are")
        return reading.value


_UNCLEAR = ', in which the mark may be for decimals or thousands (say which with the option "decimal")'


@dataclass
class Numbers:
    """What the distinct cells of a column come to."""

    name: str
    values: Array
    faults: dict[int, str] = field(default_factory=dict)  # the places that are no number, with any particular cause
    bounds: list[int] = field(default_factory=list)
    meanings: dict[str, list[tuple[str, int]]] = field(default_factory=dict)  # how cells were read: which, how often


def by_row(values: Array, codes: Array) -> Array:
    return np.append(values, np.nan)[codes]
