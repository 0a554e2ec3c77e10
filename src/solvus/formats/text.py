"""Bytes to text."""

from pathlib import Path
from typing import Any

from solvus.errors import SolvusError
from solvus.formats.limits import check_size

CODE_PAGES = ["utf_8", "utf_16", "cp1252", "euc_kr"]


def read_text(path: Path, encoding: str | None = None) -> str:
    check_size(path)
    try:
        text = path.read_bytes().decode(encoding) if encoding else _best_match(path.read_bytes())
    except (LookupError, ValueError) as error:
        raise SolvusError(f'"{path}" is not text in the encoding {encoding}: {error}.') from None
    if text is None:
        raise SolvusError(f'"{path}" is not text in a Western or Korean encoding. Give its encoding, such as cp1250.')
    return str(text).removeprefix("\ufeff")


def encoding_of(content: bytes) -> str | None:
    best = _best_match(content)
    return None if best is None else best.encoding


def _best_match(content: bytes) -> Any:
    import charset_normalizer

    # Valid UTF-8 is never an accident, yet the library's ranking can put Korean above it and turn °C into 째C.
    matches = charset_normalizer.from_bytes(content, cp_isolation=CODE_PAGES, threshold=1.0)
    return next((match for match in matches if "utf_8" in match.could_be_from_charset), matches.best())
