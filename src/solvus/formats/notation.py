"""What one cell says, in the ways that people and machines write a number."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from typing import Literal, NamedTuple

from solvus.metallurgy.units import is_unit

Form = Literal[
    "number", "grouped", "about", "range", "below", "above", "room", "balance", "placeholder", "ambiguous", "word"
]
Decimal = Literal[".", ",", ""]  # empty when nothing in the file tells


class Reading(NamedTuple):
    form: Form
    value: float = float("nan")
    unit: str = ""


PLAIN = re.compile(r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")
PLAIN_WITH_COMMA = re.compile(PLAIN.pattern.replace(r"\.", ","))
# These stand for no value in any column. The next are words of their own in a column of text: ND is a direction.
NO_VALUE = re.compile(r"(?i)-+|\?+|n/a|n\.a\.?|nan|null|<na>|#(?:n/a|[a-z/0]+[!?]|#+)|(?-i:NA)")
_NO_NUMBER = re.compile(
    r"(?i)n[./ ]?[adm]\.?|none|nil|missing|unknown|tb[ad]|tr\.?|traces?|not (measured|done|tested|available|detected)"
    r"|[.*/_]+|없음|미측정"
)
_ROOM = re.compile(r"(?i)r\.? ?t\.?|room( temp\w*\.?)?|ambient|상온|실온")
_BALANCE = re.compile(r"(?i)bal\.?|balance|rem\.?|remainder|rest|base|잔부|나머지")
_SIGNS = str.maketrans(dict.fromkeys("−–—‒‐‑", "-") | dict.fromkeys("\u200b\ufeff\u200e\u200f", "") | {"’": "'"})
_DIGITS = r"(?:[0-9]{1,3}(?:[ '][0-9]{3})+(?:[.,][0-9]+)?|[0-9][0-9.,]*|[.,][0-9]+)(?:[eE][-+]?[0-9]+)?"
_NOTATION = re.compile(
    rf"(?P<before>[<>]=?|[≤≥≦≧~≈]|ca\.?|approx\.?|about|약|max\.?|min\.?)? ?(?P<first>[-+]? ?{_DIGITS})"
    rf"(?: ?(?:±|\+/?-) ?(?P<spread>{_DIGITS})| ?(?:-|~|∼|to) ?(?P<last>-?{_DIGITS}))?"
    r" ?(?:(?P<after>max\.?|이하|미만|이상|초과|\+)|\(?(?P<unit>[^()]+)\)?)?",
    re.IGNORECASE,
)
_POWER = re.compile(r" ?[x×*] ?10(?:\^ ?\(?([-+]?[0-9]+)\)?|([⁻⁺]?[⁰¹²³⁴-⁹]+))")
THOUSANDS = {mark: re.compile(rf"[-+]?[1-9][0-9]{{0,2}}(?:[{mark}][0-9]{{3}})+") for mark in ".,"}
_BELOW = ("<", "<=", "≤", "≦", "max", "이하", "미만")
_ABOVE = (">", ">=", "≥", "≧", "min", "이상", "초과", "+")
_LONGEST = 60


def plain_text(cell: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", cell.replace("º", "°")).translate(_SIGNS).split())


@lru_cache(maxsize=2**16)
def read_cell(cell: str, decimal: Decimal = "") -> Reading:
    if len(cell) > _LONGEST:
        return Reading("word")
    text = plain_text(_POWER.sub(lambda power: f"e{power[1] or power[2]}", cell))
    text = re.sub(r"^'(?=[-+.0-9])|^=\"(.*)\"$", r"\1", text)  # a spreadsheet's ways to mark a number as text
    if not text or NO_VALUE.fullmatch(text) or _NO_NUMBER.fullmatch(text):
        return Reading("placeholder")
    if _ROOM.fullmatch(text):
        return Reading("room", 25.0, "°C")
    if _BALANCE.fullmatch(text):
        return Reading("balance")
    parts = _NOTATION.fullmatch(text)
    if not parts or (parts["unit"] and (not is_unit(parts["unit"]) or parts["unit"][0] in "-0123456789")):
        return Reading("word")
    first, unit = _number(parts["first"], decimal), parts["unit"] or ""
    last = _number(parts["last"], decimal) if parts["last"] else first
    if failed := next((part for part in (first, last) if part.form in ("word", "ambiguous")), None):
        return failed
    sign = (parts["before"] or parts["after"] or "").lower().rstrip(".")
    if parts["last"]:
        return Reading("range", (first.value + last.value) / 2, unit) if first.value < last.value else Reading("word")
    if sign in _BELOW or sign in _ABOVE:
        return Reading("below" if sign in _BELOW else "above", first.value, unit)
    return Reading("about" if sign or parts["spread"] else first.form, first.value, unit)


def decimal_mark(cells: Iterable[str], otherwise: Decimal = "") -> Decimal:
    """The mark that these cells show to be the decimal one. `1,234` and `1.234` alone show nothing."""
    votes: Counter[str] = Counter()
    for cell in cells:
        if ("," in cell or "." in cell) and len(cell) <= _LONGEST:
            votes[_vote(cell)] += 1
            if votes[","] + votes["."] >= 500:
                break
    if votes[","] > 9 * votes["."]:
        return ","
    if votes["."] > 9 * votes[","]:
        return "."
    return "" if votes[","] else otherwise


def _vote(cell: str) -> str:
    if PLAIN.fullmatch(cell):
        return "" if THOUSANDS["."].fullmatch(cell) else "."
    marks = re.findall(r"[.,]", first[0]) if (first := re.search(r"[.,][0-9.,]*[0-9]", cell)) else []
    if not marks or read_cell(cell, ".").value != read_cell(cell, ",").value:  # ambiguous, or no number at all
        return ""
    return marks[-1] if marks.count(marks[-1]) == 1 else ".,".replace(marks[-1], "")


def _number(text: str, decimal: Decimal) -> Reading:
    digits = re.sub(r"[ ']", "", text)
    marks = re.findall(r"[.,]", digits)
    grouping = ""
    if len(set(marks)) == 2:
        grouping = marks[0]
        if not THOUSANDS[grouping].fullmatch(digits.rpartition(marks[-1])[0]):
            return Reading("word")
    elif marks and THOUSANDS[marks[0]].fullmatch(digits):
        if len(marks) == 1 and marks[0] == "," and not decimal:
            return Reading("ambiguous")
        if len(marks) > 1 or marks[0] != (decimal or "."):
            grouping = marks[0]
    digits = (digits.replace(grouping, "") if grouping else digits).replace(",", ".")
    if not PLAIN.fullmatch(digits):
        return Reading("word")
    return Reading("grouped" if grouping or re.search(r"[0-9][ '][0-9]", text) else "number", float(digits))
