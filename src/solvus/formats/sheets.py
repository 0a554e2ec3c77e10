"""Tables out, as CSV or Excel. Text stays text: no cell becomes a formula."""

import io
import re
from pathlib import Path
from typing import Any

import pandas as pd

from solvus.formats.writing import PathLike, write_bytes

_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_FLAGS = {spelling: word == "True" for word in ("True", "False") for spelling in (word, word.upper(), word.lower())}


def csv_text(table: pd.DataFrame) -> str:
    guarded = table.copy()
    for place, dtype in enumerate(table.dtypes):
        if not pd.api.types.is_numeric_dtype(dtype):
            guarded.isetitem(place, table.iloc[:, place].astype(object).map(_guarded))
    return guarded.rename(columns=_guarded).to_csv(index=False, lineterminator="\n")


def csv_bytes(table: pd.DataFrame) -> bytes:
    """With the byte-order mark, without which Excel misreads UTF-8."""
    return csv_text(table).encode("utf-8-sig")


def excel_bytes(table: pd.DataFrame) -> bytes:
    options = {"strings_to_formulas": False, "strings_to_urls": False}
    table.to_excel(content := io.BytesIO(), index=False, engine="xlsxwriter", engine_kwargs={"options": options})
    return content.getvalue()


def write_table(table: pd.DataFrame, path: PathLike) -> Path:
    return write_bytes(path, excel_bytes(table) if Path(path).suffix.lower() == ".xlsx" else csv_bytes(table))


def unguarded(cell: object) -> Any:
    """Text as it was before it was written to CSV."""
    return cell[1:] if isinstance(cell, str) and cell.startswith("'") and _FORMULA.match(cell) else cell


def as_before_csv(table: pd.DataFrame) -> pd.DataFrame:
    """Undo what writing to CSV does to text and to true and false."""
    for name in [name for name, dtype in table.dtypes.items() if pd.api.types.is_string_dtype(dtype)]:
        if table[name].head().dropna().isin(_FLAGS).all() and table[name].isin(_FLAGS).sum() == table[name].count():
            table[name] = table[name].map(_FLAGS)
        elif table[name].astype(str).str.startswith("'").any():
            table[name] = table[name].map(unguarded)
    return table


def _guarded(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell
