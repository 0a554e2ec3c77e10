"""MATLAB files of every version."""

import math
import struct
import warnings
import zlib
from collections.abc import Iterator
from typing import Any

import numpy as np

from solvus.errors import SolvusError
from solvus.formats.recordings import hdf5
from solvus.formats.recordings.arrays import MAX_ENTRIES, Path, read_tree
from solvus.formats.recordings.channels import Recording
from solvus.formats.recordings.source import BLOCK_BYTES, Source, cut_off, must_unpack

_HEADER_BYTES = 128
_MATRIX, _COMPRESSED = 14, 15
_PLAIN_TYPES = {1, 2, 3, 4, 5, 6, 7, 9, 12, 13, 16, 17, 18}
_CELL, _STRUCT, _OBJECT, _SPARSE, _FUNCTION, _OPAQUE = 1, 2, 3, 5, 16, 17
_COMPLEX = 0x800
_DEEPEST = 32


def read(source: Source) -> Iterator[Recording]:
    from pymatreader import read_mat
    from scipy.io.matlab import matfile_version

    with source.path.open("rb") as file:
        version = matfile_version(file)[0]
    if version == 2:
        yield from hdf5.read(source)
        return
    must_unpack(source.path.stat().st_size)
    if version == 1:
        _check_file(source.path.read_bytes())
    with warnings.catch_warnings(action="ignore"):  # about objects, which the notes name
        tree = dict(_flattened(read_mat(source.path), ()))
    if len(tree) > MAX_ENTRIES:
        raise SolvusError(f"it holds more than {MAX_ENTRIES:,} arrays.")
    yield from read_tree(source, tree)


def _flattened(value: Any, path: Path) -> Iterator[tuple[Path, Any]]:
    if isinstance(value, dict):
        for name, item in value.items():
            if not name.startswith("__"):
                yield from _flattened(item, (*path, name))
    elif isinstance(value, list):
        for number, item in enumerate(value, 1):
            yield from _flattened(item, (*path, str(number)))
    else:
        yield path, value if isinstance(value, str) else np.asarray(value)


def _check_file(content: bytes) -> None:
    """SciPy's compiled reader trusts the types and sizes in a file, and crashes the process on false ones."""
    order, unpacked = "<" if content[126:128] == b"IM" else ">", 0
    for kind, body in _elements(memoryview(content)[_HEADER_BYTES:], order):
        variables = [(kind, body)]
        if kind == _COMPRESSED:
            unpacked += _unpacked_size(body, unpacked)
            variables = list(_elements(memoryview(zlib.decompress(body)), order))
        for kind, body in variables:
            _require(kind == _MATRIX)
            _check_matrix(body, order, 0)


def _unpacked_size(packed: memoryview, so_far: int) -> int:
    inflater, size = zlib.decompressobj(), 0
    for first in range(0, len(packed), step := BLOCK_BYTES // 32):
        size += len(inflater.decompress(packed[first : first + step]))
        must_unpack(so_far + size)
    return size


def _elements(content: memoryview, order: str) -> Iterator[tuple[int, memoryview]]:
    position = 0
    while position < len(content):
        if position + 8 > len(content):
            raise cut_off("in a variable")
        kind, size = struct.unpack_from(f"{order}II", content, position)
        if kind >> 16:  # up to four bytes share the tag's eight
            _require(kind >> 16 <= 4)
            yield kind & 0xFFFF, content[position + 4 : position + 4 + (kind >> 16)]
            position += 8
            continue
        if position + 8 + size > len(content):
            raise cut_off("in a variable")
        yield kind, content[position + 8 : position + 8 + size]
        position += 8 + size + (0 if kind == _COMPRESSED else -size % 8)


def _check_matrix(content: memoryview, order: str, depth: int) -> None:
    if not (parts := list(_elements(content, order))):
        return
    _require(depth < _DEEPEST and len(parts) >= 3 and len(parts[0][1]) == 8)
    plain = [body for kind, body in parts if kind in _PLAIN_TYPES]
    inner = [body for kind, body in parts[len(plain) :] if kind == _MATRIX]
    _require(len(plain) + len(inner) == len(parts))
    flags = struct.unpack_from(f"{order}I", plain[0])[0]
    kind, arrays = flags & 0xFF, 2 if flags & _COMPLEX else 1
    shape = [1] if kind == _OPAQUE else np.frombuffer(plain[1], f"{order}i4").tolist()
    count = math.prod(shape)
    _require(bool(shape) and min(shape) >= 0 and (kind == _SPARSE or count <= len(content)))
    if kind in (_STRUCT, _OBJECT):
        name_bytes = struct.unpack_from(f"{order}i", plain[-2])[0]
        _require(name_bytes > 0 and (len(plain), len(inner)) == (kind + 3, count * (len(plain[-1]) // name_bytes)))
    else:
        others = {_CELL: (3, count), _SPARSE: (5 + arrays, 0), _FUNCTION: (3, 1), _OPAQUE: (4, 1)}
        _require((len(plain), len(inner)) == others.get(kind, (3 + arrays, 0)))
    for body in inner:
        _check_matrix(body, order, depth + 1)


def _require(sound: bool) -> None:
    if not sound:
        raise SolvusError("one of its variables is damaged. Save it again.")
