"""Compositions: written as formulas, by weight or by atoms, and with one element as the balance."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, Literal, NamedTuple

import numpy as np

from solvus.arrays import Array
from solvus.metallurgy.elements import ELEMENTS, element_columns

Basis = Literal["wt", "at"]
SUM_TOLERANCE = 1.5  # percent, for rounding and unlisted traces
_AMOUNT = r"(?:[0-9]{1,6}(?:\.[0-9]{1,12})?|\.[0-9]{1,12})"
_ATOMS = rf"([A-Z][a-z]?)({_AMOUNT})?"
_TERM = re.compile(rf"{_ATOMS}|\(((?:[A-Z][a-z]?{_AMOUNT}?)+)\)({_AMOUNT})")
_LARGEST_RATIO = 5  # beside a bare symbol; more shows a trade name by weight, such as AlSi10Mg or Ti6Al4V


class Composition(NamedTuple):
    percents: dict[str, float]
    basis: Basis
    is_doubtful: bool = False  # it could as well be a trade name, as AlMg3 is


@lru_cache(maxsize=2**14)
def parse_composition(text: str) -> Composition | None:
    """`Al0.5CoCrFeNi` and `(CoCrNi)94Al3Ti3` count atoms; `Ti-6Al-4V` gives weights, the first element the rest."""
    text = re.sub(r"[−–—‐‑]", "-", "".join(text.split())).translate(str.maketrans("₀₁₂₃₄₅₆₇₈₉", "0123456789"))
    if not 0 < len(text) <= 400:
        return None
    found = _designation(text) if "-" in text else _formula(text)
    return found if found and found.percents.keys() <= ELEMENTS.keys() else None


def rebased(percents: Mapping[str, Any], basis: Basis) -> dict[str, Array]:
    """A whole composition, given on the other basis, on this one."""
    import periodictable

    power = 1 if basis == "wt" else -1
    amounts = {
        symbol: share * periodictable.elements.symbol(symbol).mass ** power for symbol, share in percents.items()
    }
    total = sum(np.nan_to_num(amount) for amount in amounts.values())
    return {symbol: 100 * amount / total for symbol, amount in amounts.items()}


def share_sums(columns: Any) -> Array:
    """For each row of a table of numbers, the sum of its elements in percent."""
    shares = element_columns(columns)
    return np.nansum([np.asarray(columns[name], float) * share.percent for name, share in shares.items()], axis=0)


def balance_element(columns: Any) -> str | None:
    """The largest element of a table of numbers whose shares add up to 100%, in most rows."""
    shares = element_columns(columns)
    if len(shares) < 2 or np.mean(np.abs(share_sums(columns) - 100) <= SUM_TOLERANCE) < 0.8:
        return None
    return max(shares, key=lambda name: np.nansum(np.asarray(columns[name], float)) * shares[name].percent)


def _designation(text: str) -> Composition | None:
    base, *additions = text.split("-")
    parts = [re.fullmatch(rf"({_AMOUNT})%?([A-Z][a-z]?)", addition) for addition in additions]
    percents = {part[2]: float(part[1]) for part in parts if part}
    if len(percents) < len(parts) or base in percents or sum(percents.values()) >= 100:
        return None
    return Composition({base: 100 - sum(percents.values()), **percents}, "wt")


def _formula(text: str) -> Composition | None:
    if _TERM.sub("", text):
        return None
    terms: list[tuple[str, float]] = []
    written = []
    for symbol, amount, group, group_amount in _TERM.findall(text):
        inner = [(own, float(count or 1)) for own, count in re.findall(_ATOMS, group or symbol)]
        whole = sum(count for _, count in inner) or 1
        terms += [(own, count / whole * float(amount or group_amount or 1)) for own, count in inner]
        written.append(amount or group_amount)
    total, largest = sum(count for _, count in terms), max(count for _, count in terms)
    is_whole = abs(total - 100) <= SUM_TOLERANCE or abs(total - 1) <= SUM_TOLERANCE / 100
    # Metallurgists give a group its share of the whole; chemists multiply it. Only the sum can tell.
    if not total or len(dict(terms)) < len(terms) or ("(" in text and not is_whole):
        return None
    if not all(written) and largest > _LARGEST_RATIO and not is_whole:
        return None
    is_clear = (is_whole and len(terms) > 1) or (len(terms) >= 3 and (all(written) or largest <= 2))
    return Composition({symbol: 100 * count / total for symbol, count in terms}, "at", not is_clear)
