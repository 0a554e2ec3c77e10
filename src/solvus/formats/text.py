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

    # Valid UTF-8 is never an accident, yet the library's ranking can put Korean above it and turn °C into 째C.
    matches = charset_normalizer.from_path(path, cp_isolation=CODE_PAGES, threshold=1.0)
    best = next((match for match in matches if "utf_8" in match.could_be_from_charset), matches.best())
    if best is None:
        raise SolvusError(f'"{path}" is not text in a Western or Korean encoding. Give its encoding, such as cp1250.')
    return str(best)
