"""Read a table from CSV, Excel or Parquet."""

import csv
import io
from pathlib import Path

import pandas as pd

from solvus.errors import SolvusError
from solvus.formats.text import read_text
from solvus.formats.writing import PathLike


def read_table(path: PathLike, sheet: str | int | None = None, encoding: str | None = None) -> pd.DataFrame:
    path = Path(path)
    try:
        if path.suffix.lower() == ".parquet":
            return pd.read_parquet(path)
        if path.suffix.lower() in (".xlsx", ".xlsm", ".xls", ".xlsb", ".ods"):
            return pd.read_excel(path, sheet_name=sheet or 0, engine="calamine")
        text = read_text(path, encoding)
        separator = csv.Sniffer().sniff(text.partition("\n")[0], ",;\t|").delimiter
        return pd.read_csv(io.StringIO(text), sep=separator, float_precision="round_trip")
    except (OSError, ValueError, csv.Error) as error:
        raise SolvusError(f'"{path}" cannot be read: {error}') from None
