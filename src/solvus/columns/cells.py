"""A column's cells as numbers or as labels."""

import numpy as np
import pandas as pd

from solvus.arrays import Array, Mask
from solvus.errors import SolvusError
from solvus.formats.grid import cell_text
from solvus.formats.interpretation import label_key
from solvus.formats.number_columns import Cells, by_row
from solvus.formats.places import place_of
from solvus.metallurgy.elements import share_of

__all__ = ["as_labels", "as_numbers", "bounds", "holds_numbers", "label_key", "numbers_or_blanks"]


def holds_numbers(cells: pd.Series) -> bool:
    """Whether it is a column of numbers. A stray word among them is then an error, not a category."""
    if pd.api.types.is_bool_dtype(cells) or isinstance(cells.dtype, pd.CategoricalDtype):
        return False
    return pd.api.types.is_numeric_dtype(cells) or _read(cells).holds_numbers()


def as_numbers(cells: pd.Series) -> Array:
    """Floats, NaN where blank. Any other cell is an error that names it; the index counts rows from 0."""
    numbers, wrong, cause = _numbers(cells)
    if wrong.any():
        first, others = int(wrong.argmax()), wrong.sum() - 1
        more = f" So it is in {others} more {'row' if others == 1 else 'rows'}." if others else ""
        raise SolvusError(
            f'{_place(cells, first)} has "{cell_text(cells.iloc[first])}" where a number belongs{cause}.{more} '
            "Correct the cell, leave it blank, or declare it a mark for no value (--missing)."
        )
    return numbers


def numbers_or_blanks(cells: pd.Series) -> Array:
    """For looking a table over: what is no number is NaN."""
    numbers, wrong, _ = _numbers(cells)
    return np.where(wrong, np.nan, numbers)


def bounds(cells: pd.Series) -> Mask:
    """The rows that give a limit, such as ">1000" or "<5", in place of a value."""
    if pd.api.types.is_numeric_dtype(cells) or holds_numbers(cells):
        halved = cells.isin(cells.attrs.get("halved", {}).get(cells.name, [])).to_numpy()
        return halved if pd.api.types.is_numeric_dtype(cells) else halved | _read(cells).rows("below", "above")
    return np.zeros(len(cells), dtype=bool)


def as_labels(cells: pd.Series) -> pd.Series:
    """Text, NaN where blank. The code 2 is "2", whether or not blanks made its column one of floats."""
    codes, distinct = pd.factorize(cells)
    labels = [cell_text(cell) or np.nan for cell in distinct]
    return pd.Series(np.array([*labels, np.nan], dtype=object)[codes], index=cells.index, name=cells.name, dtype=object)


def _read(cells: pd.Series) -> Cells:
    share = share_of(str(cells.name))
    return Cells.of(cells, cells.attrs.get("decimal", ""), is_share=bool(share and share.is_stated))


def _numbers(cells: pd.Series) -> tuple[Array, Mask, str]:
    """The numbers, the rows that have none, and what is wrong with the first of those."""
    if pd.api.types.is_numeric_dtype(cells):
        numbers = cells.to_numpy(dtype=float, na_value=np.nan)
        return numbers, np.isinf(numbers), ""
    column = _read(cells)
    found = column.numbers()
    numbers = by_row(found.values, column.codes)
    wrong = np.isin(column.codes, list(found.faults)) | column.rows("balance") | np.isinf(numbers)
    return numbers, wrong, found.faults.get(column.codes[wrong.argmax()], "") if wrong.any() else ""


def _place(cells: pd.Series, position: int) -> str:
    row = cells.index[position]
    return place_of(cells.attrs, int(row) if isinstance(row, int | np.integer) else position, cells.name)
