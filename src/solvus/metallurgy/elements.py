"""Which columns hold the shares of elements, and the constants of those elements."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Literal, NamedTuple

from solvus.metallurgy.headers import split_header


class Element(NamedTuple):
    valence: int  # electrons, as counted for the valence electron concentration
    radius: float  # pm; metallic, or covalent for the non-metals


_CONSTANTS = """
H 1 37; Li 1 152; Be 2 112; B 3 82; C 4 77; N 5 75; O 6 73; Na 1 186; Mg 2 160; Al 3 143; Si 4 115; P 5 106; S 6 102;
Ca 2 197; Sc 3 164; Ti 4 146; V 5 132; Cr 6 125; Mn 7 135; Fe 8 124; Co 9 125; Ni 10 125; Cu 11 128; Zn 12 139;
Ga 3 139; Ge 4 124; As 5 115; Se 6 140; Sr 2 215; Y 3 180; Zr 4 160; Nb 5 143; Mo 6 136; Ru 8 134; Rh 9 135;
Pd 10 138; Ag 11 144; Cd 12 157; In 3 166; Sn 4 162; Sb 5 155; Te 6 145; Ba 2 218; La 3 188; Ce 3 182; Pr 3 183;
Nd 3 182; Sm 3 181; Gd 3 180; Tb 3 178; Dy 3 177; Ho 3 177; Er 3 176; Yb 3 194; Lu 3 173; Hf 4 158; Ta 5 143;
W 6 137; Re 7 137; Os 8 135; Ir 9 136; Pt 10 139; Au 11 144; Pb 4 175; Bi 5 160
"""
ELEMENTS = {symbol: Element(int(v), float(r)) for symbol, v, r in map(str.split, _CONSTANTS.split(";"))}

_SHARE_UNIT = re.compile(r"(?i)(?:%|pct|percent|wt|weight|mass|w|at|atomic|atom|mol|a?ppm|[ ./,]|중량|질량|원자)*")
_BASIS = r"(?:wt|at|mass)?\.? ?%"
_LABEL = re.compile(
    rf"(?:(?P<before>{_BASIS}) ?)?(?P<symbol>[A-Za-z]{{1,2}})(?: ?(?P<after>{_BASIS})| content| ?함량)?"
)
_SPECIFIED = re.compile(r"(?i)min\.?|max\.?|bal\.?|balance|nominal")


class Share(NamedTuple):
    symbol: str
    basis: Literal["wt", "at"]  # by weight unless the header says otherwise
    percent: float  # what one unit of the column is, in percent
    is_stated: bool = False  # whether the header has a unit
    is_exact: bool = True  # whether the symbol is spelled as chemists do


@lru_cache(maxsize=4096)
def share_of(name: str) -> Share | None:
    """What the header means if it names an element, which only the other headers can tell."""
    label, unit = split_header(name)
    parts = _LABEL.fullmatch(label)
    if not parts or parts["symbol"].capitalize() not in ELEMENTS:
        return None
    unit = "" if _SPECIFIED.fullmatch(unit) else unit or parts["before"] or parts["after"] or ""
    if not _SHARE_UNIT.fullmatch(unit):
        return None
    basis: Literal["wt", "at"] = "at" if re.search(r"(?i)at|mol|appm|원자", unit) else "wt"
    percent = 1e-4 if "ppm" in unit.lower() else 1.0
    return Share(parts["symbol"].capitalize(), basis, percent, bool(unit), parts["symbol"] in ELEMENTS)


def element_columns(headers: Iterable[str]) -> dict[str, Share]:
    """The headers that name an element's share.

    Bare symbols count only in company, since `P` and `V` alone are as likely power and velocity.
    """
    shares = {name: share for name in headers if (share := share_of(name))}
    long_symbols = [share for share in shares.values() if len(share.symbol) == 2]
    # `c`, `mn`, `si` is a style; one `v` or `CE` among `Mn`, `Si` is not.
    if sum(not share.is_exact for share in long_symbols) < 2:
        shares = {name: share for name, share in shares.items() if share.is_exact or share.is_stated}
    return shares if any(share.is_stated or len(share.symbol) == 2 for share in shares.values()) else {}
