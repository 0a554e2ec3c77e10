"""Keep the finished trials of searches in a file, so that an interrupted fit goes on where it stopped."""

import json
import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from solvus.errors import SolvusError
from solvus.formats.writing import PathLike, write_bytes
from solvus.learning.search.trials import Outcome, remembered_in

log = logging.getLogger("solvus")
_HEADING = b"Solvus: the finished trials of an unfinished search. Run the same fit again to go on with it."


@contextmanager
def resumable(path: PathLike) -> Iterator[None]:
    """Within this context, searches write each finished trial to `path`, and repeat none that they find there.

    The file holds scores and checksums only. It is made by the first trial and removed when the context ends well.
    """
    journal = _FileJournal(Path(path))
    with remembered_in(journal):
        yield
    if journal.consulted:
        with suppress(OSError):
            journal.path.unlink()


def journal_for(folder: Path) -> Path:
    """Where the trials of a folder of results are kept: in it, or beside it as long as it does not exist."""
    return folder / "unfinished.trials" if folder.is_dir() else folder.with_name(f"{folder.name}.trials")


class _FileJournal:
    def __init__(self, path: Path) -> None:
        self.path, self.consulted, self._writable = path, False, True
        self._outcomes: dict[str, Outcome] = {}
        try:
            heading, *lines = path.read_bytes().split(b"\n") if path.exists() else [_HEADING]
        except OSError as error:
            raise SolvusError(f'"{path}" cannot be opened: {error.strerror}.') from None
        if heading.strip() != _HEADING:
            raise SolvusError(f'"{path}" is not a file of trials, and would be lost. Move it, or choose another name.')
        for line in lines:
            with suppress(ValueError, TypeError):  # a power cut can leave half a line
                key, loss, misses, units = json.loads(line)
                self._outcomes[key] = Outcome(float(loss), float(misses), int(units))

    def get(self, key: str) -> Outcome | None:
        self.consulted = True
        return self._outcomes.get(key)

    def update(self, outcomes: dict[str, Outcome]) -> None:
        """A failure is not written, since its cause may have passed by the next run."""
        self._outcomes |= outcomes
        lines = [f"\n{json.dumps([key, *outcome[:3]])}" for key, outcome in outcomes.items() if not outcome.failure]
        if not self._writable:
            return
        try:
            if not self.path.exists():
                write_bytes(self.path, _HEADING)
            with self.path.open("ab") as file:
                file.write("".join(lines).encode())
        except (OSError, SolvusError) as error:
            self._writable = False
            log.warning(f"The search goes on, but could not be resumed if it were interrupted: {error}")
