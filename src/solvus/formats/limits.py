"""How large a file may be. The limits lie well above real use, and are checked before memory is spent."""

from pathlib import Path

from solvus.errors import SolvusError

MAX_FILE = 2**30  # bytes
MAX_UNPACKED = 2**30  # bytes of a workbook or a Parquet file
MAX_COLUMNS = 20_000
MAX_CELLS = 200_000_000
MAX_LOOSE_CELLS = 20_000_000  # those read one by one: a workbook's, and irregular stretches of text


def check_size(path: Path) -> None:
    try:
        with path.open("rb") as file:
            size = file.seek(0, 2)
    except OSError as error:
        hint = " If it is open in Excel, close it." if isinstance(error, PermissionError) else ""
        raise SolvusError(f'"{path}" cannot be opened: {error.strerror}.{hint}') from None
    if not size:
        raise SolvusError(f'"{path}" is empty.')
    within(size, MAX_FILE, f'"{path}"', "bytes")


def within(count: int, limit: int, what: str, things: str) -> None:
    if count > limit:
        raise SolvusError(f"{what} is too large: it has {count:,} {things}, and the limit is {limit:,}.")
