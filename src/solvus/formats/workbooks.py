"""Spreadsheets and Parquet files, which are checked for size before they are unpacked."""

import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd

from solvus.errors import SolvusError, unknown
from solvus.formats import limits
from solvus.formats.grid import Grid, Row
from solvus.formats.packages import check_package, percent_cells

_MAGIC = {b"PK\x03\x04": "workbook", b"\xd0\xcf\x11\xe0": "workbook", b"PAR1": "parquet"}


def file_kind(path: Path) -> str:
    """By content, since machines name plain text ".xls"."""
    limits.check_size(path)
    with path.open("rb") as file:
        return _MAGIC.get(file.read(4), "text")


def sheet_names(path: Path) -> list[str]:
    if file_kind(path) != "workbook":
        return []
    with _opened(path) as book:
        return list(book.sheet_names)


def workbook_grids(path: Path, sheet: str | int | None) -> dict[str, Grid]:
    """The sheet that is asked for, or else every visible one."""
    from python_calamine import SheetTypeEnum, SheetVisibleEnum

    with _opened(path) as book:
        if sheet is None:
            shown = (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible)
            names = [about.name for about in book.sheets_metadata if (about.typ, about.visible) == shown]
        else:
            names = [_sheet_name(sheet, book.sheet_names)]
        with path.open("rb") as file:
            start = file.read(100)
        merged = b"opendocument" not in start  # the reader cannot give an ODS file's merged cells
        grids, cells = {}, 0
        for name in names:
            found = book.get_sheet_by_name(name, load_merged_cells=merged)
            cells += (found.end[0] + 1) * (found.end[1] + 1) if found.end else 0
            limits.within(cells, limits.MAX_LOOSE_CELLS, f'"{path}"', "cells, counting the blank ones between")
            rows = _rows(found)
            if start.startswith(b"PK"):
                _show_percents(rows, path, name)
            _fill_downward(rows, found.merged_cell_ranges if merged else [])
            grids[name] = Grid([row if _is_filled(row) else [] for row in rows], list(range(1, len(rows) + 1)))
        return grids


def read_parquet(path: Path) -> pd.DataFrame:
    from pyarrow import parquet

    with _damage(path, "Parquet file"):
        about = parquet.read_metadata(path)
        limits.within(about.num_columns, limits.MAX_COLUMNS, f'"{path}"', "columns")
        limits.within(about.num_columns * about.num_rows, limits.MAX_CELLS, f'"{path}"', "cells")
        unpacked = sum(about.row_group(group).total_byte_size for group in range(about.num_row_groups))
        limits.within(unpacked, limits.MAX_UNPACKED, f'"{path}"', "bytes when unpacked")
        limits.within(_text_size(path, about), limits.MAX_UNPACKED, f'"{path}"', "bytes of text when unpacked")
        table = pd.read_parquet(path)
        return table.reset_index(drop=not any(table.index.names)).rename(columns=str)


def _text_size(path: Path, about: Any) -> int:
    """Parquet stores a repeated text once, and its stated size counts it once."""
    from pyarrow import compute, parquet, types

    texts = [column.path for column in about.schema if column.physical_type == "BYTE_ARRAY"]
    columns = parquet.ParquetFile(path, read_dictionary=texts).read(texts).columns if texts else []
    return sum(
        compute.binary_length(chunk.dictionary).take(chunk.indices).sum().as_py() or 0
        for column in columns
        if types.is_dictionary(column.type)
        for chunk in column.chunks
    )


@contextmanager
def _damage(path: Path, kind: str) -> Iterator[None]:
    try:
        yield
    except (SolvusError, KeyboardInterrupt, SystemExit):
        raise
    except MemoryError:
        raise SolvusError(f'"{path}" is too large for the memory that is free.') from None
    except BaseException as error:  # a panic in the Rust reader is no Exception
        cause = " ".join(str(error).split())[:200]
        raise SolvusError(f'"{path}" is damaged, has a password, or is not a {kind} ({cause}).') from None


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    from python_calamine import CalamineWorkbook

    with _damage(path, "workbook"), path.open("rb") as file:
        if file.read(2) == b"PK":
            with zipfile.ZipFile(path) as package:
                check_package(package, f'"{path}"')
        file.seek(0)
        yield CalamineWorkbook.from_filelike(file)


def _sheet_name(sheet: str | int, names: list[str]) -> str:
    if isinstance(sheet, int) and 0 <= sheet < len(names):
        return names[sheet]
    alike = [name for name in names if name.strip().casefold() == str(sheet).strip().casefold()]
    if not alike:
        raise unknown("sheet", str(sheet), names)
    return alike[0]


def _rows(sheet: Any) -> list[Row]:
    """An error such as #DIV/0! becomes its text, and is then read and reported as it is in a text file."""
    from python_calamine import CellError

    rows = sheet.to_python(skip_empty_area=False, preserve_errors=True) if sheet.height else []
    for row in filter(_is_filled, rows):
        row[:] = [
            cell.strip() if type(cell) is str else cell.value if type(cell) is CellError else cell for cell in row
        ]
    return rows


def _is_filled(row: Row) -> bool:
    return row.count("") < len(row)


def _show_percents(rows: list[Row], path: Path, sheet: str) -> None:
    """Excel stores a typed 12% as 0.12, which under "Elongation (%)" would be a hundred times too small."""
    with zipfile.ZipFile(path) as package:
        for row, column in percent_cells(package, sheet):
            if row < len(rows) and column < len(rows[row]) and type(rows[row][column]) in (int, float):
                rows[row][column] = f"{100 * rows[row][column]:.15g}%"


def _fill_downward(rows: list[Row], merged: list[Any]) -> None:
    for (top, left), (bottom, _) in merged:
        if top < len(rows) and left < len(rows[top]):
            for row in rows[top + 1 : bottom + 1]:
                row[left] = rows[top][left]
