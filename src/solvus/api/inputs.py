"""What the public functions accept as a table."""

import os
from typing import TypeAlias

import pandas as pd

from solvus.errors import SolvusError, listed
from solvus.formats.interpretation import interpreted
from solvus.formats.tables import read_table
from solvus.formats.writing import PathLike

TableLike: TypeAlias = pd.DataFrame | dict | PathLike


def as_table(data: TableLike) -> pd.DataFrame:
    """A table with text headers and its rows numbered from 0, under the cell rules of a file.

    A dict of single values is one row.
    """
    if isinstance(data, str | os.PathLike):
        return read_table(data)
    if isinstance(data, dict):
        try:
            data = pd.DataFrame([data] if all(map(pd.api.types.is_scalar, data.values())) else data)
        except ValueError as error:
            raise SolvusError(f"The dict is not a table, with one value per row in each column: {error}.") from None
    if not isinstance(data, pd.DataFrame):
        raise SolvusError(
            f"A table is a DataFrame, a dict of columns or the path of a file, not {type(data).__name__}."
        )
    table = data.rename(columns=str).reset_index(drop=True)
    if table.columns.has_duplicates:
        raise SolvusError(
            f"The table has more than one column named {listed(table.columns[table.columns.duplicated()])}."
        )
    table.attrs = {"notes": [], **data.attrs}
    if not data.index.equals(table.index):  # rows were picked or moved, so they no longer match the file's lines
        table.attrs.pop("lines", None)
    return interpreted(table, likely=table.attrs.get("decimal", ""))


def index_of(data: TableLike) -> pd.Index | None:
    """The index that a result with a row per row of `data` should have."""
    return data.index if isinstance(data, pd.DataFrame) else None
