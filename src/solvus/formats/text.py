"""Bytes to text."""

from pathlib import Path

from solvus.errors import SolvusError
from solvus.formats.limits import check_size

CODE_PAGES = ["utf_8", "utf_16", "cp1252", "euc_kr"]


def read_text(path: Path, encoding: str | None = None) -> str:
    check_size(path)
    if encoding:
        try:
            return path.read_bytes().decode(encoding).removeprefix("\ufeff")
        except (LookupError, ValueError) as error:
            raise SolvusError(f'"{path}" is not text in the encoding {encoding}: {error}.') from None
    import charset_normalizer

    best = charset_normalizer.from_path(path, cp_isolation=CODE_PAGES).best()
    if best is None:
        raise SolvusError(f'"{path}" is not text in a Western or Korean encoding. Give its encoding, such as cp1250.')
    return str(best)
