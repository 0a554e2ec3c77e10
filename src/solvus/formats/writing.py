"""Write files so that a crash, a full disk or a second run never leaves half a result or destroys a whole one."""

import itertools
import os
import shutil
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from solvus.errors import SolvusError, listed

PathLike = str | os.PathLike[str]
_LOCKED = "If it is open in Excel or another program, close it."


def write_bytes(path: PathLike, content: bytes) -> Path:
    """The file is either the old one or the whole new one."""
    path = Path(path)
    draft = _draft_in(path.parent)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise _cannot_write(path, error) from None
    finally:
        if draft.exists():
            draft.unlink()
    return path


def refuse_existing(paths: Iterable[Path]) -> None:
    if taken := [path for path in paths if path.exists()]:
        raise SolvusError(f"This would replace {listed(taken, most=3)}. Choose another place, or add --overwrite.")


def free_name(path: Path) -> Path:
    """`results`, or else the first of `results-2`, `results-3`, ... that does not exist."""
    numbered = (path.with_name(f"{path.name}-{number}") for number in itertools.count(2))
    return next(option for option in itertools.chain([path], numbered) if not option.exists())


@contextmanager
def writing_folder(folder: Path, *, overwrite: bool = False) -> Iterator[Path]:
    """Give a place to write in; what is there at the end moves into `folder`, all of it or none.

    Finished results that cannot be moved in are kept in a new folder, which the error names.
    """
    folder = folder.resolve()
    draft = _draft_in(folder if folder.is_dir() else folder.parent)
    try:
        try:
            draft.mkdir(parents=True)
            yield draft
        except OSError as error:
            raise _cannot_write(folder, error) from None
        except SolvusError as error:  # the user knows nothing of the draft
            raise SolvusError(str(error).replace(str(draft), str(folder))) from None
        try:
            _move_in(draft, folder, overwrite)
        except SolvusError as error:
            kept = draft.rename(free_name(draft.parent / "new-results"))
            raise SolvusError(f'{error} The new results are in "{kept}".') from None
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _move_in(draft: Path, folder: Path, overwrite: bool) -> None:
    moves, earlier = [(draft, folder)], _draft_in(folder)
    if folder.exists():
        names = [item.name for item in draft.iterdir()]
        if not overwrite:
            refuse_existing(folder / name for name in names)
        # Old files step aside first: that is the move which fails on a file that is open elsewhere.
        moves = [(folder / name, earlier / name) for name in names if (folder / name).exists()]
        moves += [(draft / name, folder / name) for name in names]
    done: list[tuple[Path, Path]] = []
    try:
        for source, destination in moves:
            destination.parent.mkdir(exist_ok=True)
            source.replace(destination)
            done.append((source, destination))
    except BaseException as error:
        for origin, place in reversed(done):
            place.replace(origin)
        shutil.rmtree(earlier, ignore_errors=True)
        if isinstance(error, OSError):
            raise _cannot_write(source if source.parent == folder else destination, error) from None
        raise
    shutil.rmtree(earlier, ignore_errors=True)


def _draft_in(folder: Path) -> Path:
    return folder / f".solvus-{uuid.uuid4().hex[:12]}"


def _cannot_write(path: Path, error: OSError) -> SolvusError:
    hint = f" {_LOCKED}" if isinstance(error, PermissionError) else ""
    return SolvusError(f'"{path}" cannot be written: {error.strerror or error}.{hint}')
