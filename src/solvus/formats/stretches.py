"""Read a long regular stretch of text in one go."""

import re

import pandas as pd

from solvus.formats.body import TOTALS
from solvus.formats.grid import Grid
from solvus.formats.notation import decimal_mark

_TOTAL_LABELS = [spelling for word in TOTALS for spelling in (word, word.title(), word.upper())]


def read_stretch(piece: str, grid: Grid, separator: str) -> pd.DataFrame | None:
    """The piece, if all its lines are like those before it: as wide, and with numbers in the same columns."""
    import pyarrow as pa
    from pyarrow import csv as arrow

    model = grid.rows[-10:]
    if len({len(row) for row in model}) != 1 or not model[0]:
        return None
    columns = [[cell for cell in cells if cell] for cells in zip(*model, strict=True)]
    grid.decimal = grid.decimal or decimal_mark(cell for cells in columns for cell in cells)
    # Where "1.234" could yet turn out to be a thousand, and for codes such as "007", the cells stay text.
    doubtful = re.compile(r"0\d|\d{17}" if grid.decimal or separator == "," else r"0\d|\d{17}|.*\.")
    is_number = [
        bool(cells) and all(grid.plain.fullmatch(cell) and not doubtful.match(cell) for cell in cells)
        for cells in columns
    ]
    if not any(is_number):
        return None
    if separator == " ":
        piece = "".join(" ".join(line.split()) + "\n" for line in piece.removesuffix("\n").split("\n"))
    types = {str(place): pa.float64() if number else pa.string() for place, number in enumerate(is_number)}
    try:
        found = arrow.read_csv(
            pa.py_buffer(piece.encode()),
            arrow.ReadOptions(column_names=list(types), use_threads=False, block_size=4 * len(piece) + 1),
            arrow.ParseOptions(delimiter=separator or "\x01", ignore_empty_lines=False),
            arrow.ConvertOptions(
                column_types=types, null_values=[""], strings_can_be_null=True, decimal_point=grid.decimal or "."
            ),
        )
    except (pa.ArrowInvalid, UnicodeError):
        return None
    frame = found.to_pandas().set_axis(range(len(types)), axis=1)
    if not is_number[0] and frame[0].isin(_TOTAL_LABELS).any():
        return None
    every_row_has_a_number = any(
        number and not column.null_count for number, column in zip(is_number, found.columns, strict=True)
    )
    return frame if every_row_has_a_number or frame.loc[:, is_number].notna().any(axis=1).all() else None
