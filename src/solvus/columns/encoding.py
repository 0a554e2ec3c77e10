"""The user's columns as the numbers that the learning core takes, and back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
import pandas as pd

from solvus.arrays import Array
from solvus.columns.cells import as_labels, as_numbers, holds_numbers, label_key
from solvus.columns.matching import matched_columns
from solvus.columns.preparation import Preparation
from solvus.errors import SolvusError, unknown
from solvus.formats.notation import read_cell
from solvus.formulas import parse
from solvus.learning.samples import Layout
from solvus.metallurgy.indices import derived_inputs
from solvus.storable import storable

UNSEEN = -1


@storable("column")
@dataclass(frozen=True)
class Column:
    name: str
    categories: tuple[str, ...] = ()  # empty for a number
    constant: float | None = None  # the code or value of a column that never varied; predicting may omit it
    coded_as: Literal["text", "number", "flag"] = "text"  # what the categories were in the user's table

    def encode(self, cells: pd.Series) -> Array:
        if not self.categories:
            return as_numbers(cells)
        codes = {label_key(category): float(code) for code, category in enumerate(self.categories)}
        labels = as_labels(cells)
        if pd.api.types.is_numeric_dtype(cells):  # with few rows, a category such as "007" was read as a number
            codes = {f"{read_cell(text).value:.15g}": code for text, code in codes.items() if text.isdigit()} | codes
        known = {label: codes.get(label_key(label), UNSEEN) for label in labels.dropna().unique()}
        return labels.map(known).to_numpy(dtype=float, na_value=np.nan)

    def decode(self, values: Array) -> Array:
        if not self.categories:
            return values
        labels = np.array([*self.categories, np.nan], dtype=float if self.coded_as == "number" else object)
        return labels[np.nan_to_num(values, nan=UNSEEN).astype(int)]

    def original(self, codes: Array) -> Array:
        """Categories as the user's table had them, so that they compare equal to its cells."""
        labels = np.array(self.categories, dtype=object)
        if self.coded_as == "number":
            return pd.to_numeric(labels)[codes]
        return (labels == "True" if self.coded_as == "flag" else labels)[codes]


@storable("encoding")
@dataclass(frozen=True)
class Encoding:
    """`given` arrays have a column per input of the user's; `x` arrays have the derived inputs after those."""

    columns: tuple[Column, ...]
    derived: dict[str, str] = field(default_factory=dict)  # name: formula
    monotonic: dict[str, int] = field(default_factory=dict)  # name: +1 or -1
    preparation: Preparation = field(default_factory=Preparation)

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @property
    def layout(self) -> Layout:
        levels = (*(len(column.categories) for column in self.columns), *(0 for _ in self.derived))
        directions = tuple(self.monotonic.get(name, 0) for name in (*self.names, *self.derived))
        return Layout(levels, len(self.derived), directions if self.monotonic else ())

    def encode(self, table: pd.DataFrame) -> Array:
        """The `given` array of a table that has these inputs among its columns."""
        optional = [column.name for column in self.columns if column.constant is not None]
        found = matched_columns(self.preparation.apply(table), self.names, optional)
        given = np.empty((len(table), len(self.columns)))
        for place, column in enumerate(self.columns):
            given[:, place] = column.encode(found[column.name]) if column.name in found else column.constant
        return given

    def decode(self, given: Array) -> pd.DataFrame:
        return pd.DataFrame(self.by_name(given))

    def by_name(self, given: Array) -> dict[str, Array]:
        return {column.name: column.decode(given[:, place]) for place, column in enumerate(self.columns)}

    def extend(self, given: Array) -> Array:
        """The `x` array: the derived inputs appended, blank where their formula is undefined."""
        if not self.derived:
            return given
        columns = self.by_name(given)
        extra = np.empty((len(given), len(self.derived)))
        for place, formula in enumerate(self.derived.values()):
            extra[:, place] = parse(formula).evaluate(columns)
        return np.hstack([given, np.where(np.isfinite(extra), extra, np.nan)])


def fit_column(cells: pd.Series, *, category: bool = False) -> Column:
    column = Column(str(cells.name))
    if category or not holds_numbers(cells):
        spellings = as_labels(cells).value_counts().index[::-1]  # the commonest spelling comes last, and stays
        column = replace(column, categories=tuple(sorted({label_key(text): text for text in spellings}.values())))
        kind = pd.api.types.infer_dtype(cells.dropna().astype(object))
        if kind in ("boolean", "integer", "floating", "mixed-integer-float"):
            column = replace(column, coded_as="flag" if kind == "boolean" else "number")
    values = column.encode(cells)
    if np.isnan(values).all():
        raise SolvusError(f'The column "{cells.name}" is blank in every row that is used.')
    return replace(column, constant=float(values[0])) if (values == values[0]).all() else column


def fit_encoding(
    inputs: pd.DataFrame,
    *,
    categories: Sequence[str] = (),
    formulas: Mapping[str, str] | None = None,
    monotonic: Mapping[str, int] | None = None,
    metallurgy: bool = True,
    preparation: Preparation | None = None,
) -> Encoding:
    """`categories` names number columns that are codes; `formulas` adds to the inputs that metallurgy derives."""
    encoding = Encoding(tuple(fit_column(inputs[name], category=name in categories) for name in inputs))
    given = encoding.encode(inputs)
    numbers = {column.name: given[:, place] for place, column in enumerate(encoding.columns) if not column.categories}
    for name in monotonic or {}:
        if name not in numbers:
            raise unknown("number input", name, numbers)
    typical = {name: float(np.nan_to_num(values).mean()) for name, values in numbers.items() if _nameable(name)}
    derived = derived_inputs(typical) if metallurgy else {}
    for name, formula in (formulas or {}).items():
        derived[name] = parse(formula).require(encoding.names).text
    # A derived input could undo a declared direction, so none may read such a column.
    derived = {name: text for name, text in derived.items() if not set(parse(text).names) & set(monotonic or {})}
    if barred := [name for name in formulas or {} if name not in derived]:
        raise SolvusError(f'The formula "{barred[0]}" reads an input that is declared monotonic, and could undo that.')
    return replace(encoding, derived=derived, monotonic=dict(monotonic or {}), preparation=preparation or Preparation())


def _nameable(name: str) -> bool:
    """Whether a formula can refer to the column; unpaired brackets prevent it."""
    try:
        return parse(f"[{name}]").names == (name,)
    except SolvusError:
        return False
