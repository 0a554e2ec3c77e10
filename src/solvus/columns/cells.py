"""A column's cells as numbers or as labels."""

import unicodedata

import numpy as np
import pandas as pd

from solvus.arrays import Array
from solvus.errors import SolvusError


def holds_numbers(cells: pd.Series) -> bool:
    """Whether most cells are numbers. A stray word among them is then an error, not a category."""
    if pd.api.types.is_bool_dtype(cells) or isinstance(cells.dtype, pd.CategoricalDtype):
        return False
    if pd.api.types.is_numeric_dtype(cells):
        return True
    labels = as_labels(cells).dropna()
    return bool(pd.to_numeric(labels, errors="coerce").notna().sum() > 0.8 * len(labels))


def as_numbers(cells: pd.Series) -> Array:
    """Floats, NaN where blank. Any other cell is an error that names it; the index counts rows from 0."""
    filled = cells if pd.api.types.is_numeric_dtype(cells) else as_labels(cells)
    numbers = pd.to_numeric(filled, errors="coerce").to_numpy(dtype=float, na_value=np.nan)
    wrong = np.flatnonzero(filled.notna().to_numpy() & ~np.isfinite(numbers))
    if len(wrong):
        place = f'The column "{cells.name}" holds numbers, but row {cells.index[wrong[0]] + 1}'
        raise SolvusError(f'{place} has "{cells.iloc[wrong[0]]}". Correct the cell or leave it blank.')
    return numbers


def as_labels(cells: pd.Series) -> pd.Series:
    """Text, NaN where blank. The code 2 is "2", whether or not blanks made its column one of floats."""
    codes, distinct = pd.factorize(cells)
    labels = [_label(cell) or np.nan for cell in distinct]
    return pd.Series(np.array([*labels, np.nan], dtype=object)[codes], index=cells.index, name=cells.name, dtype=object)


def label_key(label: str) -> str:
    """Labels that differ only in case or spacing are one category."""
    return "".join(unicodedata.normalize("NFKC", label).casefold().split())


def _label(cell: object) -> str:
    return str(int(cell)) if isinstance(cell, float) and cell.is_integer() else " ".join(str(cell).split())
