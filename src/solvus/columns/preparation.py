"""Inputs made from the user's columns before a fit, and in the same way before each prediction."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from solvus.columns.cells import as_labels, bounds, holds_numbers
from solvus.columns.matching import counterpart, find_column, in_unit_of
from solvus.columns.treatments import Sorting, fill_not_done, plan_sorting
from solvus.errors import SolvusError, listed
from solvus.formats.places import counted, place_of
from solvus.metallurgy.compositions import Basis, parse_composition, rebased
from solvus.metallurgy.elements import element_columns
from solvus.metallurgy.headers import split_header
from solvus.metallurgy.steps import heat_treatment_steps
from solvus.metallurgy.units import ATOMIC, PERCENT_PER, standard
from solvus.storable import storable

_SAYS_FORMULA = re.compile(r"formula|composition|조성|화학식")
_MAY_BE_FORMULA = re.compile(r"alloy|material|합금|재료")


@storable("formula column")
@dataclass(frozen=True)
class FormulaColumn:
    name: str
    symbols: tuple[str, ...]
    basis: Basis

    @property
    def made(self) -> list[str]:
        """The last is 0 in training, so that an alloy with a new element is known to lie outside the data."""
        return [f"{symbol} ({self.basis}%)" for symbol in (*self.symbols, "Other elements")]

    def expand(self, cells: pd.Series) -> pd.DataFrame:
        codes, texts = pd.factorize(as_labels(cells))
        shares = np.full((len(texts) + 1, len(self.made)), np.nan)
        for place, text in enumerate(texts):
            found = parse_composition(text)
            if found is None:
                raise SolvusError(
                    f'{place_of(cells.attrs, cells.index[(codes == place).argmax()], cells.name)} has "{text}", which '
                    "is no composition such as Al0.5CoCrFeNi or Ti-6Al-4V."
                )
            basis = _stated_basis(self.name) or found.basis
            own: Mapping[str, Any] = found.percents if basis == self.basis else rebased(found.percents, self.basis)
            percents = dict(own)
            shares[place] = [*(percents.pop(symbol, 0) for symbol in self.symbols), sum(percents.values())]
        return pd.DataFrame(shares[codes].round(8), cells.index, self.made)


@storable("preparation")
@dataclass(frozen=True)
class Preparation:
    formula: FormulaColumn | None = None
    not_done: tuple[tuple[str, ...], ...] = ()  # the columns of each step whose blanks mean that it was not done
    sorting: Sorting | None = None

    @property
    def replaced(self) -> dict[str, list[str]]:
        """The user's columns that others now stand for."""
        steps = {name: self.sorting.made for step in self.sorting.steps for name in step} if self.sorting else {}
        return steps | ({self.formula.name: self.formula.made} if self.formula else {})

    def apply(self, table: pd.DataFrame, notes: list[str] | None = None) -> pd.DataFrame:
        """A table that already has the prepared columns, as a design's has, passes as it is."""
        if self == Preparation():
            return table
        notes, headers, attrs = [] if notes is None else notes, list(table), table.attrs
        formula = self.formula
        if formula and not set(formula.made) & set(headers) and (header := counterpart(formula.name, headers)):
            table = table.assign(**formula.expand(table[header]))
            notes.append(f'Read "{header}" as the {formula.basis}% of {", ".join(formula.symbols)}.')
        for step in self.not_done:
            found = [header for name in step if (header := counterpart(name, headers))]
            table, count = fill_not_done(table, found)
            notes.append(f"Took {listed(found)} for a step not done in {counted(count, 'row')}.")
        if self.sorting:
            table = self.sorting.apply(table, notes)
        table.attrs = attrs
        return table

    def used_by(self, inputs: Collection[str]) -> "Preparation":
        """Without the parts that these inputs do not need, whose columns a model file must not name."""
        sorting = self.sorting if self.sorting and set(self.sorting.made) & set(inputs) else None
        needed = {*inputs, *(name for step in (sorting.steps if sorting else ()) for name in step)}
        return Preparation(
            self.formula if self.formula and set(self.formula.made) & set(inputs) else None,
            tuple(step for step in self.not_done if needed & set(step)),
            sorting,
        )


def plan_preparation(
    table: pd.DataFrame, not_done: Sequence[str] = (), solidus: float | str | None = None, leave: Collection[str] = ()
) -> Preparation:
    """Naming one column of a heat treatment in `not_done` covers both. The columns in `leave` are not expanded."""
    steps = {name: (step.temperature, step.time) for step in heat_treatment_steps(table) for name in step[1:]}
    named = [find_column(name, table) for name in not_done]
    candidates = (_formula_column(table, name) for name in table if name not in leave)
    plan = Preparation(next(filter(None, candidates), None), tuple({steps.get(n, (n,)): None for n in named}))
    return plan if solidus is None else replace(plan, sorting=plan_sorting(plan.apply(table), solidus))


def prepare(table: pd.DataFrame, not_done: Sequence[str] = (), solidus: float | str | None = None) -> pd.DataFrame:
    return plan_preparation(table, not_done, solidus).apply(table)


def in_asked_units(table: pd.DataFrame, names: Sequence[str], notes: list[str]) -> pd.DataFrame:
    """Asking for "Hardness (HV)" converts "Hardness (MPa)". Where a table has both, the one fills the other."""
    for name in names:
        unit, own = split_header(name).unit, counterpart(name, list(table))
        if unit and own and own != name and (cells := in_unit_of(table, own, name)).name == name:
            table = table.rename(columns={own: name}).assign(**{name: cells})
            notes.append(f'Converted "{own}" to "{name}".')
        elif own and standard(split_header(own).unit) == "HV":
            twin = counterpart(f"{split_header(own).label} (MPa)", [header for header in table if header != own])
            if twin and (gaps := table[own].isna() & table[twin].notna() & ~bounds(table[twin])).any():
                table = table.assign(**{own: table[own].mask(gaps, in_unit_of(table, twin, own))})
                notes.append(f'Filled {counted(gaps.sum(), "blank")} of "{own}" from "{twin}".')
    return table


def _stated_basis(name: str) -> Basis | None:
    unit = standard(split_header(name).unit)
    return None if unit not in PERCENT_PER or unit == "%" else "at" if unit in ATOMIC else "wt"


def _formula_column(table: pd.DataFrame, name: str) -> FormulaColumn | None:
    words = split_header(name).words
    is_said = bool(_SAYS_FORMULA.search(words))
    if not (is_said or _MAY_BE_FORMULA.search(words)) or holds_numbers(table[name]):
        return None
    texts = as_labels(table[name]).dropna().unique()
    parsed = [found for text in texts if (found := parse_composition(text))]
    clear = sum(not found.is_doubtful for found in parsed)
    if len(parsed) < max(2, (0.8 if is_said else 1) * len(texts)) or (not is_said and clear < 0.8 * len(texts)):
        return None
    symbols = tuple(dict.fromkeys(symbol for found in parsed for symbol in found.percents))
    given = {share.symbol for share in element_columns(table).values()}
    if 2 * len(given & set(symbols)) >= len(symbols):  # the table has the composition in columns of its own
        return None
    by_weight = 2 * sum(found.basis == "wt" for found in parsed) > len(parsed)
    column = FormulaColumn(name, symbols, _stated_basis(name) or ("wt" if by_weight else "at"))
    return None if any(made in table for made in column.made) else column
