"""Spreadsheets and Parquet files, which are checked for size before they are unpacked."""

import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd

from solvus.errors import SolvusError, unknown
from solvus.formats import limits
from solvus.formats.grid import Grid
from solvus.formats.places import counted

_MAGIC = {b"PK\x03\x04": "workbook", b"\xd0\xcf\x11\xe0": "workbook", b"PAR1": "parquet"}
_FILLED_CELL = re.compile(rb"""<(?:\w+:)?c\s[^<>]*?\br=["']([A-Za-z]+)([0-9]+)["'][^<>]*(?<!/)>""")
_ERROR_CELL = re.compile(rb"""<(?:\w+:)?c\s[^<>]*?\bt=["']e["']""")


def file_kind(path: Path) -> str:
    """By content, since machines name plain text ".xls"."""
    limits.check_size(path)
    with path.open("rb") as file:
        return _MAGIC.get(file.read(4), "text")


def sheet_names(path: Path) -> list[str]:
    if file_kind(path) != "workbook":
        return []
    with _opened(path) as (book, _):
        return list(book.sheet_names)


def workbook_grids(path: Path, sheet: str | int | None) -> dict[str, Grid]:
    """The sheet that is asked for, or else every visible one."""
    from python_calamine import SheetTypeEnum, SheetVisibleEnum

    with _opened(path) as (book, errors):
        if sheet is None:
            shown = (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible)
            names = [about.name for about in book.sheets_metadata if (about.typ, about.visible) == shown]
        else:
            names = [_sheet_name(sheet, book.sheet_names)]
        note = f"The workbook has {counted(errors, 'error cell')}, such as #DIV/0!, read as blank." if errors else ""
        with path.open("rb") as file:
            merged = b"opendocument" not in file.read(100)  # the reader cannot give an ODS file's merged cells
        return {
            name: _grid(book.get_sheet_by_name(name, load_merged_cells=merged), note, path, merged) for name in names
        }


def read_parquet(path: Path) -> pd.DataFrame:
    from pyarrow import parquet

    with _damage(path, "Parquet file"):
        about = parquet.read_metadata(path)
        limits.within(about.num_columns, limits.MAX_COLUMNS, f'"{path}"', "columns")
        limits.within(about.num_columns * about.num_rows, limits.MAX_CELLS, f'"{path}"', "cells")
        unpacked = sum(about.row_group(group).total_byte_size for group in range(about.num_row_groups))
        limits.within(unpacked, limits.MAX_UNPACKED, f'"{path}"', "bytes when unpacked")
        table = pd.read_parquet(path)
        return table.reset_index(drop=not any(table.index.names)).rename(columns=str)


@contextmanager
def _damage(path: Path, kind: str) -> Iterator[None]:
    try:
        yield
    except (SolvusError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # a panic in the Rust reader is no Exception
        cause = " ".join(str(error).split())[:200]
        raise SolvusError(f'"{path}" is damaged, has a password, or is not a {kind} ({cause}).') from None


@contextmanager
def _opened(path: Path) -> Iterator[tuple[Any, int]]:
    """The workbook, and how many error cells it has, which the reader does not tell from blank ones."""
    from python_calamine import CalamineWorkbook

    with _damage(path, "workbook"), path.open("rb") as file:
        errors = _check_package(path) if file.read(2) == b"PK" else 0
        file.seek(0)
        yield CalamineWorkbook.from_filelike(file), errors


def _check_package(path: Path) -> int:
    """The reader lays a sheet out in full, so one cell in the far corner would take all memory."""
    errors = cells = 0
    with zipfile.ZipFile(path) as package:
        unpacked = sum(member.file_size for member in package.infolist())
        limits.within(unpacked, limits.MAX_UNPACKED, f'"{path}"', "bytes when unpacked")
        for member in package.infolist():
            letters, last_row, rest = {b"A"}, 0, b""
            with package.open(member) as content:
                while chunk := content.read(2**22):
                    whole, _, rest = (rest[-1000:] + chunk).rpartition(b">")
                    found = _FILLED_CELL.findall(whole + b">")
                    letters |= {column.upper() for column, _ in found}
                    last_row = max([last_row, *(int(row) for _, row in found)])
                    errors += len(_ERROR_CELL.findall(whole)) if b'"e"' in whole else 0
            width = max(sum((code - 64) * 26**power for power, code in enumerate(name[::-1])) for name in letters)
            cells += width * last_row
            limits.within(cells, limits.MAX_LOOSE_CELLS, f'"{path}"', "cells, counting the blank ones between")
    return errors


def _sheet_name(sheet: str | int, names: list[str]) -> str:
    if isinstance(sheet, int) and 0 <= sheet < len(names):
        return names[sheet]
    alike = [name for name in names if name.strip().casefold() == str(sheet).strip().casefold()]
    if not alike:
        raise unknown("sheet", str(sheet), names)
    return alike[0]


def _grid(sheet: Any, note: str, path: Path, merged: bool) -> Grid:
    limits.within(sheet.height * sheet.width, limits.MAX_LOOSE_CELLS, f'"{path}"', "cells")
    rows = sheet.to_python(skip_empty_area=False) if sheet.height else []
    rows = [[cell.strip() if isinstance(cell, str) else cell for cell in row] for row in rows]
    for (top, left), (bottom, _) in sheet.merged_cell_ranges if merged else []:
        if top < len(rows) and left < len(rows[top]):
            for row in rows[top + 1 : bottom + 1]:
                row[left] = rows[top][left]
    return Grid(rows, list(range(1, len(rows) + 1)), notes=[note] if note else [])
