"""Tables out, as CSV or Excel. Text stays text: no cell becomes a formula."""

import io
import re
from pathlib import Path
from typing import Any

import pandas as pd

from solvus.errors import SolvusError
from solvus.formats.writing import PathLike, write_bytes

_FORMULA = re.compile(r"'* *[=+\-@\t\r＝＋－＠]")
_EXCEL_ROWS, _EXCEL_COLUMNS = 2**20, 2**14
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
    if len(table) >= _EXCEL_ROWS or table.shape[1] > _EXCEL_COLUMNS:
        raise SolvusError(f"{len(table):,} rows by {table.shape[1]:,} columns do not fit an Excel sheet. Use .csv.")
    with pd.ExcelWriter(content := io.BytesIO(), engine="xlsxwriter") as writer:
        # The writer's own switch for formulas still lets {=...} through.
        sheet = writer.book.add_worksheet("Sheet1")
        sheet.add_write_handler(str, lambda _, *cell: sheet.write_string(*cell) if cell[2] else None)
        table.to_excel(writer, sheet_name="Sheet1", index=False)
    return content.getvalue()


def write_table(table: pd.DataFrame, path: PathLike) -> Path:
    suffix = Path(path).suffix.lower()
    if suffix in (".xls", ".xlsm", ".xlsb", ".ods", ".parquet", ".tsv", ".json"):
        raise SolvusError(f'"{path}" cannot be written: tables are saved as .csv or .xlsx.')
    return write_bytes(path, excel_bytes(table) if suffix == ".xlsx" else csv_bytes(table))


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
