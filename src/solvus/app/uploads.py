"""Put dropped files into a folder of their own, and nowhere else."""

import os
import re
import shutil
import zipfile
import zlib
from collections.abc import Sequence
from pathlib import Path, PureWindowsPath
from typing import TYPE_CHECKING

from solvus.errors import SolvusError

if TYPE_CHECKING:
    from nicegui import ui

# Zip files that do not declare UTF-8 hold names as the computer that made them spells them.
_ZIP_NAMES = "oem" if os.name == "nt" else "utf-8"
_LEFT_BEHIND = (".", "~$")  # by operating systems and Excel
_NOT_IN_NAMES = re.compile(r'[\x00-\x1f<>:"|?*]')
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d) *(\..*)?", re.IGNORECASE)


def safe_name(name: str) -> str:
    """The last part of a path, as a name that every system can hold."""
    name = _NOT_IN_NAMES.sub("_", PureWindowsPath(name).name).strip(". ")
    return f"_{name}" if not name or _DEVICE.fullmatch(name) else name


async def store(files: "Sequence[ui.upload.FileUpload]", folder: Path) -> None:
    """No file replaces another."""
    for file in files:
        path = folder / safe_name(file.name)
        try:
            _refuse_taken(path)
            await file.save(path)
        except OSError as error:
            raise SolvusError(f'"{path.name}" cannot be kept in "{folder}": {error.strerror}.') from None


def unpacked(folder: Path) -> list[Path]:
    """The files in a folder, once its zip files have given way to their content."""
    for path in files_in(folder):
        if path.suffix.lower() == ".zip":
            _unpack(path)
    if files := files_in(folder):
        return files
    raise SolvusError("What was dropped holds no file to read.")


def files_in(folder: Path) -> list[Path]:
    paths = (path for path in folder.rglob("*") if path.is_file())
    return sorted(path for path in paths if not path.name.startswith(_LEFT_BEHIND))


def _unpack(path: Path) -> None:
    try:
        with zipfile.ZipFile(path, metadata_encoding=_ZIP_NAMES) as archive:
            if sum(member.file_size for member in archive.infolist()) > shutil.disk_usage(path).free:
                raise SolvusError(f'"{path.name}" holds more than the disk has room for.')
            for member in archive.infolist():
                if not member.is_dir() and not PureWindowsPath(member.filename).name.startswith(_LEFT_BEHIND):
                    _refuse_taken(
                        place := path.parent.joinpath(*map(safe_name, PureWindowsPath(member.filename).parts))
                    )
                    place.parent.mkdir(parents=True, exist_ok=True)
                    with archive.open(member) as content, place.open("wb") as file:
                        shutil.copyfileobj(content, file)
    except (zipfile.BadZipFile, zlib.error, UnicodeError, RuntimeError, EOFError, OSError) as error:
        raise SolvusError(f'"{path.name}" cannot be unpacked: {error}. Unpack it, and drop its files.') from None
    finally:
        path.unlink()


def _refuse_taken(path: Path) -> None:
    if path.exists():
        raise SolvusError(f'There is already a file named "{path.name}". Rename one, or drop their folders as a zip.')
