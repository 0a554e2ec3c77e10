"""The cell rules, applied to a whole table: the same for a file and for a DataFrame."""

import re
import unicodedata
from collections.abc import Collection
from itertools import pairwise

import numpy as np
import pandas as pd

from solvus.arrays import Array, Mask
from solvus.errors import SolvusError, listed
from solvus.formats.grid import cell_text
from solvus.formats.notation import NO_VALUE, Decimal, decimal_mark, plain_text, read_cell
from solvus.formats.number_columns import Cells, by_row
from solvus.formats.places import counted, place_of
from solvus.metallurgy.elements import Share, element_columns
from solvus.metallurgy.headers import split_header
from solvus.metallurgy.units import convertible, is_unit

_SAMPLE = 200
_FILE_NAME = re.compile(r"\\|\.[A-Za-z]\w{1,4}$")  # whose exact spelling matters
_MOST_CATEGORIES = 5000  # more distinct texts are names, and need no tidying


def interpreted(
    table: pd.DataFrame, decimal: Decimal = "", missing: Collection[str] = (), *, likely: Decimal = ""
) -> pd.DataFrame:
    """Number columns as numbers, and categories in one spelling. `attrs["notes"]` counts what was interpreted.

    A stray word stays in its cell, and so does a bound such as ">1000": what they mean depends on the column's use.
    `likely` is the decimal mark to assume where no cell shows it.
    """
    notes = list(table.attrs.get("notes", []))
    attrs, table = table.attrs, pd.DataFrame(table, copy=False)
    table = _with_lists_as_text(table)
    if missing:
        table = _without(table, missing, notes)
    table = _with_units_in_cells(table, notes)
    loose = [name for name, dtype in table.dtypes.items() if pd.api.types.is_string_dtype(dtype)]
    samples = {name: _sample(table[name]) for name in loose}
    mark = decimal or decimal_mark((cell for cells in samples.values() for cell in cells), likely)
    if mark == ",":
        notes.append("Decimal commas.")
    shares = element_columns(table) if loose else {}
    changed, names, balances, halved = {}, {}, {}, dict(attrs.get("halved", {}))
    for name in loose:
        only_words = len(samples[name]) >= _SAMPLE and all(read_cell(cell).form == "word" for cell in samples[name])
        column = None if only_words else Cells.of(table[name], mark, is_share=name in shares, fixed=bool(decimal))
        if column is None or not column.holds_numbers() or _are_codes(column):
            changed[name] = _as_text(table[name], notes)
            continue
        found = column.numbers()
        for meaning, cells in found.meanings.items():
            notes.append(_note(name, sum(count for _, count in cells), [cell for cell, _ in cells], meaning))
        if (unclear := column.rows("ambiguous")).any():
            row = int(unclear.argmax())
            raise SolvusError(
                f'{place_of(attrs, row, name)} has "{table[name].iloc[row]}", whose mark may be for decimals or '
                'thousands. Say which mark is the decimal one, with decimal="," or decimal="." (--decimal).'
            )
        substituted = [place for place in found.bounds if column.is_share and column.others[place].form == "below"]
        if substituted:
            halved[name] = found.values[substituted].tolist()
        as_written = sorted({*found.faults, *found.bounds} - {*substituted})
        values = found.values.astype(object) if as_written else found.values
        values[as_written] = column.distinct[as_written]
        changed[name] = _whole(by_row(values, column.codes), column)
        if found.name not in table:
            names[name] = found.name
        if column.is_share and column.rows("balance").any():
            balances[name] = column.rows("balance")
    if changed:
        table = pd.DataFrame({name: changed.get(name, table[name]) for name in table}, table.index, copy=False)
    if balances:
        _fill_balances(table, balances, shares, notes)
    table = table.rename(columns=names) if names else table
    found_out = {"notes": list(dict.fromkeys(notes)), "halved": halved, "decimal": mark}
    table.attrs = {**attrs, **{key: value for key, value in found_out.items() if value}}
    table.attrs.setdefault("notes", [])
    return table


def label_key(label: str) -> str:
    """Labels that differ only in case, spacing or a full stop at the end are one category."""
    return "".join(unicodedata.normalize("NFKC", label).casefold().split()).removesuffix(".") or label


def _note(column: object, count: int, cells: list[str], meaning: str) -> str:
    return f'"{column}": read {counted(count, "cell")} ({listed((cell[:30] for cell in cells), most=3)}) {meaning}.'


def _sample(cells: pd.Series) -> list[str]:
    spread = cells.iloc[:: max(1, len(cells) // _SAMPLE)]
    return [cell for cell in spread.tolist() if isinstance(cell, str)]


def _with_lists_as_text(table: pd.DataFrame) -> pd.DataFrame:
    """Parquet files and DataFrames can hold a list or a mapping in each cell of a column."""
    loose = (name for name, dtype in table.dtypes.items() if pd.api.types.is_object_dtype(dtype))
    nested = [name for name in loose if not all(map(pd.api.types.is_hashable, table[name].dropna().head(_SAMPLE)))]
    return table.assign(**{name: table[name].map(str, na_action="ignore") for name in nested}) if nested else table


def _without(table: pd.DataFrame, marks: Collection[str], notes: list[str]) -> pd.DataFrame:
    values = [read_cell(mark, ".").value for mark in marks if read_cell(mark, ".").form == "number"]
    is_mark = table.isin([*marks, *values])
    for name in table.select_dtypes(exclude="number") if values else ():
        is_mark[name] |= pd.to_numeric(table[name], errors="coerce").isin(values)
    notes.append(f"Read {counted(int(is_mark.sum().sum()), 'cell')} ({listed(marks)}) as blank, as asked.")
    return table.mask(is_mark)


def _with_units_in_cells(table: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """A column "Unit" gives, row by row, the unit of the column before it."""
    for name, beside in pairwise(list(table)):
        label, unit = split_header(name)
        if label_key(beside) not in ("unit", "units", "단위", label_key(f"{label} unit")) or name not in table:
            continue
        units = [cell_text(cell) for cell in table[beside].dropna().unique()]
        if units and all(is_unit(own) and convertible(own, unit or units[0]) for own in units):
            cells = table[name].map(cell_text, na_action="ignore").astype(object)
            is_number = cells.str.contains(r"[0-9]$", na=False) & table[beside].notna()
            table = table.assign(**{name: cells.mask(is_number, cells + " " + table[beside].astype(object))})
            table = table.drop(columns=beside)
            notes.append(f'Took the unit of "{name}" from "{beside}".')
    return table


def _are_codes(column: Cells) -> bool:
    """Whether turning the cells into numbers would lose something: "007", or more digits than a float holds."""
    texts = [cell for cell in column.distinct[:_MOST_CATEGORIES] if isinstance(cell, str)]
    if column.is_label and len(np.unique(column.values)) < np.isfinite(column.values).sum():  # "1.1" and "1.10"
        return len(texts) == len(column.distinct)
    return not column.others and any(re.fullmatch(r"0[0-9]+" if column.is_label else r"[0-9]{17,}", t) for t in texts)


def _whole(values: Array, column: Cells) -> Array:
    """Integers where every cell was written as one."""
    if values.dtype != float or not (np.abs(values) < 2**53).all() or (values % 1).any():
        return values
    has_decimals = any(isinstance(cell, str) and re.search(r"[.,][0-9]*$", cell) for cell in column.distinct[:_SAMPLE])
    return values if has_decimals else values.astype(np.int64)


def _as_text(cells: pd.Series, notes: list[str]) -> pd.Series:
    if cells.iloc[: 2 * _MOST_CATEGORIES].nunique() > _MOST_CATEGORIES:
        return cells.infer_objects()
    tally = cells.value_counts(sort=False)
    distinct, counts = tally.index.tolist(), tally.to_numpy()
    labels = [_tidy(cell) for cell in distinct]
    commonest = np.argsort(-counts, kind="stable")
    texts = {place: text for place in commonest if isinstance(text := labels[place], str)}
    signs = "+" in texts.values()  # a column of polarities
    spellings: dict[str, str] = {}
    blanked, respelled = [], []
    for place, text in texts.items():
        if not text or (NO_VALUE.fullmatch(plain_text(text)) and not (signs and len(text) == 1 and text != "?")):
            labels[place] = np.nan
            blanked += [place] if text else []
        elif not _FILE_NAME.search(text):
            labels[place] = spellings.setdefault(label_key(text), text)
            respelled += [place] if labels[place] != text else []
    for places, meaning in ((blanked, "as blank"), (respelled, "as the category that differs only in case or spacing")):
        if places:
            notes.append(_note(cells.name, counts[places].sum(), [texts[place] for place in places], meaning))
    return (cells if labels == distinct else cells.map(dict(zip(distinct, labels, strict=True)))).infer_objects()


def _tidy(cell: object) -> object:
    if isinstance(cell, float) and cell.is_integer():  # a workbook's 6061 among "7075-T6"
        return str(int(cell))
    if not isinstance(cell, str) or _FILE_NAME.search(cell):
        return cell.strip() if isinstance(cell, str) else cell
    return unicodedata.normalize("NFC", cell).replace("\xa0", " ").strip().strip("\u200b\ufeff")


def _fill_balances(table: pd.DataFrame, balances: dict[str, Mask], shares: dict[str, Share], notes: list[str]) -> None:
    known = {name: pd.to_numeric(table[name], errors="coerce") * share.percent for name, share in shares.items()}
    rest = 100 - pd.DataFrame(known).sum(axis=1).to_numpy(dtype=float)
    has_words = np.sum([table[name].notna() & known[name].isna() for name in shares], axis=0) > 0
    bases = {share.basis for share in shares.values()}
    # Where the sum is unknown or impossible, the word stays, and is pointed out when the column is used.
    is_clear = (np.sum(list(balances.values()), axis=0) == 1) & ~has_words & (rest > 0) & (len(bases) == 1)
    for name, rows in balances.items():
        cells = np.array(table[name], dtype=object)
        cells[rows] = np.where(is_clear, (rest / shares[name].percent).round(10).astype(object), "bal.")[rows]
        table[name] = pd.Series(cells, table.index).infer_objects()
        notes.append(
            f'"{name}": read {counted((rows & is_clear).sum(), "cell")} as 100% less the other elements given.'
        )
