"""The parts of a column's header: what it names, and in which unit."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from solvus.metallurgy.units import is_unit

_BRACKETED = re.compile(r"^(?P<label>.*?\S)\s*[(\[](?P<unit>[^()\[\]]*(?:\([^()]*\)[^()\[\]]*)?)[)\]](?P<rest>[^()]*)$")
_SUFFIXED = re.compile(
    r"^(?P<label>.*?[^\W_])(?:[_, ]\s*| ?/ ?)(?:in )?(?P<unit>ppm|(?:wt|at|mass)[._ ]?(?:%|pct)?|%|pct|°[CF]|degC"
    r"|[CKhsAVW]|min|hrs?|[MG]Pa|ksi|k[WNA]|[mμu]m|k?J[_/]mm|mm?[_/](?:s|min))$"
)
_LATEX = {r"\mu": "μ", r"^\circ": "°", r"\circ": "°", "$": ""}
_LONGEST = 300  # more is a sentence, not a header


class Header(NamedTuple):
    label: str
    unit: str  # as written, in plain characters; empty when there is none

    @property
    def words(self) -> str:
        """The label in lower case, with one space between words however they were joined."""
        return " ".join(re.findall(r"[^\W_]+|[/#%]", re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])", " ", self.label).lower()))

    @property
    def is_difference(self) -> bool:
        """Whether a temperature so named is an interval."""
        return bool(re.search(r"^δ|^dt$|delta|diff|change|undercool|supercool|superheat|\b(rise|range)\b", self.words))


@lru_cache(maxsize=4096)
def split_header(name: str) -> Header:
    """`Tss (K)`, `Force [kN]` and `O_ppm` each have a label and a unit."""
    plain = " ".join(unicodedata.normalize("NFKC", name.replace("º", "°").replace("˚", "°")).split())[:_LONGEST]
    if "$" in plain:
        for code, sign in _LATEX.items():
            plain = plain.replace(code, sign)
    if found := _BRACKETED.match(plain):
        return Header(f"{found['label']} {found['rest'].strip()}".strip(), found["unit"].strip())
    label, _, unit = plain.rpartition(" ")
    if label.endswith((" /", ",")) and is_unit(unit):
        return Header(label.rstrip(" /,"), unit)
    if found := _SUFFIXED.match(plain):
        return Header(found["label"], found["unit"].replace("_", "/"))
    return Header(plain, "")


def with_unit(label: str, unit: str) -> str:
    return f"{label} ({unit})" if unit else label
