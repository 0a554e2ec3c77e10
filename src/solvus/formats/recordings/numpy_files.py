"""NumPy .npy and .npz. Arrays of Python objects are pickles, and are never loaded."""

import math
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import numpy as np

from solvus.errors import SolvusError
from solvus.formats.recordings.arrays import MAX_ENTRIES, read_tree
from solvus.formats.recordings.channels import Recording
from solvus.formats.recordings.source import Source, cut_off, must_unpack


@dataclass(frozen=True)
class _OnDisk:
    """An .npy file that is mapped anew for each slice, so that what was read does not stay in memory."""

    path: Path
    shape: tuple[int, ...]
    dtype: np.dtype
    field: str | None = None

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, str):
            return _OnDisk(self.path, self.shape + self.dtype[index].shape, self.dtype[index].base, index)
        mapped = np.load(self.path, mmap_mode="r", allow_pickle=False)
        return np.array((mapped[self.field] if self.field else mapped)[index])


def read(source: Source) -> Iterator[Recording]:
    arrays: dict[str, Any] = {}
    if source.path.suffix.lower() == ".npy":
        with source.path.open("rb") as file:
            arrays["channel"] = _OnDisk(source.path, *_layout(file, source.path.stat().st_size))
    else:
        with zipfile.ZipFile(source.path) as archive:
            members = [member for member in archive.infolist() if member.filename.endswith(".npy")]
            must_unpack(sum(member.file_size for member in members))
            if len(members) > MAX_ENTRIES:
                raise SolvusError(f"it holds more than {MAX_ENTRIES:,} arrays.")
            for member in members:
                with archive.open(member) as packed:
                    _layout(packed, member.file_size)
                    packed.seek(0)
                    arrays[member.filename[:-4]] = np.lib.format.read_array(packed, allow_pickle=False)
    tree: dict[tuple[str, ...], Any] = {}
    for name, array in arrays.items():
        parent = (name,) if len(arrays) > 1 else ()
        tree |= {(*parent, field): array[field] for field in array.dtype.names or ()} or {(name,): array}
    yield from read_tree(source, tree)


def _layout(file: IO[bytes], size: int) -> tuple[tuple[int, ...], np.dtype]:
    """The shape and type that the header states, checked against the bytes that follow it."""
    old = np.lib.format.read_magic(file) == (1, 0)
    shape, _, dtype = (np.lib.format.read_array_header_1_0 if old else np.lib.format.read_array_header_2_0)(file)
    if dtype.hasobject:
        raise SolvusError("it holds pickled Python objects, which could run code. Save plain arrays of numbers.")
    if file.tell() + math.prod(shape) * dtype.itemsize > size:
        raise cut_off("in an array")
    return shape, dtype
