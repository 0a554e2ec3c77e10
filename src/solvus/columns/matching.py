"""Find named columns in a table."""

from collections.abc import Collection, Iterable, Sequence

import pandas as pd

from solvus.columns.cells import label_key
from solvus.errors import SolvusError, listed, unknown


def find_column(name: str, headers: Iterable[str]) -> str:
    """The header that a user means: the same, or the only one that differs just in spacing or case."""
    headers = list(headers)
    found = _alike(name, headers)
    if found is None:
        raise unknown("column", name, headers)
    return found


def matched_columns(table: pd.DataFrame, names: Sequence[str], optional: Collection[str] = ()) -> dict[str, pd.Series]:
    """The table's column for each of a model's inputs."""
    spare = [header for header in table if header not in names]
    found = {name: name if name in table else _alike(name, spare) for name in names}
    claimed = list(found.values())
    found = {name: header for name, header in found.items() if header is not None and claimed.count(header) == 1}
    if missing := [name for name in names if name not in found and name not in optional]:
        others = f" The other columns are {listed(spare)}." if spare else ""
        raise SolvusError(f"The model needs the input {listed(missing)}, which the table lacks.{others}")
    return {name: table[header] for name, header in found.items()}


def _alike(name: str, headers: list[str]) -> str | None:
    if name in headers:
        return name
    alike = [header for header in headers if label_key(header) == label_key(name)]
    return alike[0] if len(alike) == 1 else None
