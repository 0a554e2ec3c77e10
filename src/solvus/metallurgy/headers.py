"""The parts of a column's header: what it names, and in which unit."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

_BRACKETED = re.compile(r"^(?P<label>.*?\S)\s*[(\[](?P<unit>[^()\[\]]*(?:\([^()]*\)[^()\[\]]*)?)[)\]](?P<rest>[^()]*)$")
_SUFFIXED = re.compile(
    r"^(?P<label>.*?[^\W_])(?:[_,/ ]\s*)(?P<unit>ppm|(?:wt|at|mass)[._ ]?(?:%|pct)?|%|pct|°C|degC|[CKhsAVW]|min|hrs?"
    r"|[MG]Pa|ksi|k[WNA]|[mμu]m|k?J[_/]mm|mm?[_/](?:s|min))$"
)


class Header(NamedTuple):
    label: str
    unit: str  # as written, in plain characters; empty when there is none

    @property
    def words(self) -> str:
        """The label in lower case, with one space between words however they were joined."""
        return " ".join(re.findall(r"[^\W_]+|[/#%]", re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])", " ", self.label).lower()))


@lru_cache(maxsize=4096)
def split_header(name: str) -> Header:
    """`Tss (K)`, `Force [kN]` and `O_ppm` each have a label and a unit."""
    plain = " ".join(unicodedata.normalize("NFKC", name.replace("º", "°").replace("˚", "°")).split())
    if found := _BRACKETED.match(plain):
        return Header(f"{found['label']} {found['rest'].strip()}".strip(), found["unit"].strip())
    if found := _SUFFIXED.match(plain):
        return Header(found["label"], found["unit"].replace("_", "/"))
    return Header(plain, "")
