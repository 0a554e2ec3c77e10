"""Read a table as a lab saves it: the one reader behind every command and the app."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from solvus.errors import SolvusError, listed
from solvus.formats import workbooks
from solvus.formats.delimited import text_grid
from solvus.formats.interpretation import interpreted
from solvus.formats.layout import Layout, Sheet
from solvus.formats.notation import Decimal
from solvus.formats.sheets import as_before_csv
from solvus.formats.text import read_text
from solvus.formats.writing import PathLike

Marks = str | float | Sequence[str | float]


def read_table(
    path: PathLike,
    sheet: str | int | None = None,
    encoding: str | None = None,
    *,
    names: Sequence[str] | None = None,
    missing: Marks = (),
    decimal: Decimal | None = None,
    header: int | None = None,
) -> pd.DataFrame:
    """The main table of a text file, workbook or Parquet file. `attrs["notes"]` says how it was read.

    `names` are for a file without a header, and `missing` for marks of its own that mean no value. `decimal` ("." or
    ",") and `header` (the line of the names, from 1) settle what the file leaves open.
    """
    return read_sheet(path, sheet, encoding, names=names, missing=missing, decimal=decimal, header=header).table


def read_sheet(
    path: PathLike,
    sheet: str | int | None = None,
    encoding: str | None = None,
    *,
    names: Sequence[str] | None = None,
    missing: Marks = (),
    decimal: Decimal | None = None,
    header: int | None = None,
    headerless: bool = False,
) -> Sheet:
    """The table with what stands above it. With `headerless`, columns that have no names are numbered."""
    if decimal not in (None, ".", ","):
        raise SolvusError(f'The decimal mark is "." or ",", not "{decimal}".')
    path, kind = Path(path), workbooks.file_kind(Path(path))
    marks = [str(mark) for mark in ([missing] if isinstance(missing, str | int | float) else missing)]
    likely: Decimal = ""
    if kind == "parquet":
        found = Sheet(workbooks.read_parquet(path))
    elif kind == "workbook":
        found = _best_sheet(path, sheet, header, marks)
    else:
        grid = text_grid(read_text(path, encoding), f'"{path}"')
        found = Layout.of(grid, header, marks).sheet(f'"{path}"')
        likely = grid.decimal or ("." if grid.separator == "," else "")
    if names is not None:
        _name_columns(found, list(names), path)
    elif not found.headed and not headerless:
        raise SolvusError(
            f'"{path}" has no header above its {found.table.shape[1]} columns. '
            "Give their names (--names), or the line that holds them (--header)."
        )
    found.table.attrs["file"] = str(path)
    table = interpreted(found.table, decimal or "", marks, likely=likely)
    found.table = as_before_csv(table) if kind == "text" else table
    return found


def sheet_names(path: PathLike) -> list[str]:
    return workbooks.sheet_names(Path(path))


def side_by_side(sheet: Sheet) -> dict[str, pd.DataFrame]:
    """Each specimen's own table, where the same columns repeat across the sheet. Empty where they do not."""
    columns = [name for name in sheet.table if name in sheet.plain_names]
    plain = [sheet.plain_names[name] for name in columns]
    width = len(set(plain))
    if width < 2 or len(plain) == width or plain != plain[:width] * (len(plain) // width):
        return {}
    specimens, seen = {}, Counter[str]()
    for number, start in enumerate(range(0, len(plain), width), 1):
        own = columns[start : start + width]
        title = next((sheet.titles[name] for name in own[::-1] if name in sheet.titles), f"Specimen {number}")
        seen[title] += 1
        table = sheet.table[own].set_axis(plain[:width], axis=1).dropna(how="all")
        specimens[title if seen[title] == 1 else f"{title} #{seen[title]}"] = table
    return specimens


def _best_sheet(path: Path, sheet: str | int | None, header: int | None, marks: list[str]) -> Sheet:
    grids = {name: grid for name, grid in workbooks.workbook_grids(path, sheet).items() if grid.rows}
    if not grids:
        raise SolvusError(f'"{path}" has no rows of data.')
    layouts = {
        name: Layout.of(grid, header if grid.has_cells_in(header) or len(grids) == 1 else None, marks)
        for name, grid in grids.items()
    }
    best = max(layouts, key=lambda name: layouts[name].size)
    twins = [name for name, layout in layouts.items() if layout.names == layouts[best].names]
    if any(grids[name].rows != grids[best].rows for name in twins):
        raise SolvusError(f'"{path}" has the same columns in the sheets {listed(twins)}. Choose one (--sheet).')
    found = layouts[best].sheet(f'"{path}" (sheet "{best}")')
    if others := [name for name in layouts if name != best]:
        found.table.attrs["notes"].insert(0, f'Read the sheet "{best}", which has most numbers, not {listed(others)}.')
    return found


def _name_columns(sheet: Sheet, names: list[str], path: Path) -> None:
    if len(names) != sheet.table.shape[1] or len(set(names)) < len(names):
        raise SolvusError(
            f'"{path}" has {sheet.table.shape[1]} columns, but {len(set(names))} different names were given.'
        )
    sheet.table.columns, sheet.headed = pd.Index(names), True
    sheet.titles, sheet.plain_names = {}, {}
