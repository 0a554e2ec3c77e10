"""Tests as labs keep them: one long table, a folder of files, or specimens side by side in a sheet."""

import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from solvus.columns.cells import as_labels, label_key
from solvus.columns.matching import find_column
from solvus.curves.options import CurveOptions
from solvus.curves.quantities import says
from solvus.errors import SolvusError, listed
from solvus.formats.tables import read_sheet, read_table, sheet_names, side_by_side
from solvus.progress import tracked

SUFFIXES = {".csv", ".tsv", ".txt", ".dat", ".asc", ".tra", ".prn", ".xlsx", ".xlsm", ".xls", ".ods", ".parquet"}
_SPECIMEN = r"^(specimen|sample|test|curve|coupon|run|probe|section|시편|시험)?( ?(id|name|no|number|명|번호))?$"


@dataclass
class Records:
    """Each specimen's readings, and what else is known of it."""

    tables: dict[str, pd.DataFrame]
    notes: list[str] = field(default_factory=list)
    index: pd.DataFrame | None = None  # the index sheet, if one lay beside the readings
    preambles: dict[str, dict[str, Any]] = field(default_factory=dict)  # the lines above each file's table
    specimen: str | None = None  # the column that the names came from


def from_table(table: pd.DataFrame, options: CurveOptions) -> Records:
    notes = list(table.attrs.get("notes", []))
    column = find_column(options.specimen, table) if options.specimen else _specimen_column(table, options)
    if table.empty:
        raise SolvusError("The table has no rows.")
    if column is None and not (options.inputs and options.x):
        return Records({"test 1": table}, notes)
    if column is None:
        names = _names_from_settings(table, options.inputs or [], str(options.x))
        notes.append("No column names the specimens, so each run of rows with the same settings is one test.")
    else:
        names = as_labels(table[column])
        if names.isna().all():
            raise SolvusError(f'"{column}" is blank, so it cannot name the specimens.')
        if names.isna().any():
            notes.append(f'"{column}" is blank in {names.isna().sum()} rows; they belong to the specimen above them.')
            names = names.ffill().fillna("unnamed")
    table = table.drop(columns=column or [])
    table.attrs = {key: value for key, value in table.attrs.items() if key != "notes"}
    return Records({str(name): rows for name, rows in table.groupby(names, sort=False)}, notes, specimen=column)


def from_file(path: Path, options: CurveOptions) -> Records:
    """A workbook may hold a sheet per specimen, and its index as another sheet."""
    sheets = sheet_names(path)
    if not options.sheet and not options.specimen and len(sheets) > 2:
        records = _from_parts({name: (path, name) for name in sheets}, options)
        layouts = Counter(tuple(table) for table in records.tables.values())
        if layouts and max(layouts.values()) > 1:
            return records
    sheet = read_sheet(path, options.sheet, **options.reading)
    if not options.specimen and (tables := side_by_side(sheet)):
        records = Records(tables, [f"Read {len(tables)} specimens that stand side by side."])
    else:
        records = from_table(sheet.table, options)
    has_settings = (next(iter(records.tables.values())).nunique() == 1).any()
    for name in sheets if len(sheets) > 1 and not (has_settings or options.index or options.pattern) else []:
        with suppress(SolvusError):  # a sheet of notes or charts
            other = read_table(path, name, **options.reading)
            if list(other) != list(sheet.table) and _adopt_index(records, other, name):
                break
    return records


def from_folder(folder: Path, options: CurveOptions) -> Records:
    """Subfolders are searched for the index, and for the tests if the folder itself holds none."""
    index = index_path(folder, options.index).resolve() if options.index else None
    files = [
        path for path in sorted(folder.rglob("*"), key=lambda path: _natural(path.as_posix()))
        if path.suffix.lower() in SUFFIXES and path.is_file() and path.resolve() != index
        and not any(part.startswith((".", "~$")) for part in path.relative_to(folder).parts)
        and not (path.parent / "model.solvus").exists()
    ]  # fmt: skip
    if not files:
        raise SolvusError(f'The folder "{folder}" holds no tables ({", ".join(sorted(SUFFIXES))}).')
    on_top = [path for path in files if path.parent == folder]
    tests = on_top if len(on_top) > 2 else files
    names = [path.stem for path in tests]
    if len(set(names)) < len(names):
        names = [path.relative_to(folder).with_suffix("").as_posix() for path in tests]
    if twice := [name for name, count in Counter(names).items() if count > 1]:
        raise SolvusError(f'"{folder}" holds {listed(twice)} in more than one format. Keep one file per specimen.')
    records = _from_parts({name: (path, options.sheet) for name, path in zip(names, tests, strict=True)}, options)
    for path in files:
        if path not in tests and records.index is None and not options.index:
            try:
                _adopt_index(records, read_table(path, **options.reading), path.relative_to(folder).as_posix())
            except SolvusError as error:
                records.notes.append(f"Not read: {error}")
    return records


def index_path(data: Path | None, index: str) -> Path:
    """Beside the data, as a study file has it, or else as it was typed."""
    beside = None if data is None else (data if data.is_dir() else data.parent) / index
    return beside if beside is not None and beside.is_file() else Path(index)


def index_rows(index: pd.DataFrame, names: Iterable[str], column: str | None = None) -> tuple[str, pd.Series]:
    """The column of the index that names most specimens, and the specimen of each row (blank if it has none)."""
    known = {_name_key(name): name for name in names}
    matches: dict[Any, pd.Series] = {
        header: as_labels(index[header]).map(lambda label: known.get(_name_key(label)), na_action="ignore")
        for header in ([column] if column in index else index)
    }
    best = max(matches, key=lambda header: matches[header].nunique())
    return best, matches[best]


def settings_in_names(pattern: str, names: Iterable[str]) -> pd.DataFrame:
    """`{column}` captures a setting and `*` skips anything."""
    parts = re.split(r"\{([^{}]+)\}", _without_suffix(pattern))
    columns = parts[1::2]
    if not columns or len(set(columns)) < len(columns):
        raise SolvusError(f'The pattern "{pattern}" must name each setting once in braces, as "{{alloy}}_{{T}}C_*".')
    expression = re.compile("(.+?)".join(re.escape(text).replace(r"\*", ".*?") for text in parts[::2]), re.IGNORECASE)
    found = {name: expression.fullmatch(name) or expression.fullmatch(name.rsplit("/")[-1]) for name in names}
    if odd := [name for name, match in found.items() if not match]:
        raise SolvusError(f'The pattern "{pattern}" does not fit {listed(odd)}. Rename or exclude them.')
    table = pd.DataFrame([match.groups() for match in found.values() if match], list(found), columns)
    numbers = table.apply(
        lambda cells: pd.to_numeric(cells.str.replace(r"(?<=\d)[p,](?=\d)", ".", regex=True), "coerce")
    )
    return table.assign(**{name: numbers[name] for name in columns if np.isfinite(numbers[name]).all()})


def restarts(cells: pd.Series) -> pd.Series:
    """The rows in which x returns to its start, as it does when another test begins."""
    x = pd.to_numeric(cells, errors="coerce").abs()
    return (x < 0.1 * x.shift()) & (x.shift() > 0.05 * x.max())


def _from_parts(parts: dict[str, tuple[Path, str | None]], options: CurveOptions) -> Records:
    records, remarks = Records({}), Counter[str]()
    for name, (path, sheet_name) in tracked(parts.items(), "Reading", len(parts)):
        try:
            sheet = read_sheet(path, sheet_name, **options.reading)
        except SolvusError as error:
            records.notes.append(f'"{name}" cannot be used: {error}')
            continue
        records.tables[name], records.preambles[name] = sheet.table, sheet.preamble
        remarks.update(sheet.table.attrs.get("notes", []))
    for name in sorted(records.tables, key=lambda name: len(records.tables[name]))[:5]:
        if records.index is None and _adopt_index(records, records.tables[name], name):
            del records.tables[name]
    records.notes += [f"In {count} of {len(parts)} tables: {note}" for note, count in remarks.most_common(5)]
    return records


def _adopt_index(records: Records, table: pd.DataFrame, name: str) -> bool:
    """An index names the specimens, each once. A column of readings such as 1, 2, 3 may do that by chance."""
    if table.empty or len(table) > 10 * len(records.tables) + 100:
        return False
    _, matched = index_rows(table, records.tables)
    is_unlike = sum(list(other) == list(table) for other in records.tables.values()) <= 1
    if not is_unlike or matched.nunique() < max(2, (len(records.tables) - 1) / 2):
        return False
    records.index = table
    records.notes.append(f'The settings come from the index "{name}".')
    return True


def _specimen_column(table: pd.DataFrame, options: CurveOptions) -> str | None:
    named = (name for name in table if name.strip() and says(name, _SPECIMEN) and name not in (options.inputs or []))
    return next((name for name in named if 1 < table[name].nunique() <= len(table) / 3), None)


def _names_from_settings(table: pd.DataFrame, inputs: list[str], along: str) -> pd.Series:
    settings = table[[find_column(name, table) for name in inputs]].apply(as_labels).ffill().fillna("")
    begins = (settings != settings.shift()).any(axis=1) | restarts(table[find_column(along, table)])
    return "test " + begins.cumsum().astype(str)


def _name_key(name: str) -> str:
    key = label_key(_without_suffix(name.replace("\\", "/")))
    return key.lstrip("0") or key if key.isdigit() else key  # a spreadsheet drops the zeros of 007


def _without_suffix(name: str) -> str:
    stem, dot, suffix = name.rpartition(".")
    return stem if f"{dot}{suffix}".lower() in SUFFIXES else name


def _natural(text: str) -> list[Any]:
    return [int(part) if place % 2 else part for place, part in enumerate(re.split(r"([0-9]+)", text))]
