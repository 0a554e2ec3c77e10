"""Bytes to text."""

from pathlib import Path

from solvus.errors import SolvusError

CODE_PAGES = ["utf_8", "utf_16", "cp1252", "euc_kr"]


def read_text(path: Path, encoding: str | None = None) -> str:
    import charset_normalizer

    try:
        best = charset_normalizer.from_path(path, cp_isolation=[encoding] if encoding else CODE_PAGES).best()
    except OSError as error:
        raise SolvusError(f'"{path}" cannot be opened: {error.strerror}.') from None
    if best is None:
        raise SolvusError(f'"{path}" is not text in {encoding or "a Western or Korean encoding"}. Give its encoding.')
    return str(best)
