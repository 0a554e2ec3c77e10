"""HDF5, and with it MATLAB's version 7.3. Nothing outside the file is ever opened."""

from collections.abc import Iterator
from typing import Any

import h5py
import numpy as np

from solvus.errors import SolvusError
from solvus.formats.recordings.arrays import MAX_ENTRIES, Path, read_tree
from solvus.formats.recordings.channels import Recording
from solvus.formats.recordings.source import Source, must_unpack

# HDF5 searches for a plug-in, which is code, to undo any filter but these: deflate, shuffle, checksum, szip, n-bit,
# scale-offset and LZF.
_FILTERS = {1, 2, 3, 4, 5, 6, 32000}
_DEEPEST = 32
_MOST_PACKED = 10_000  # times; deflate cannot pass 1,032


class _Field:
    """One member of a compound dataset."""

    def __init__(self, dataset: h5py.Dataset, name: str) -> None:
        self.shape, self.dtype, self._rows = dataset.shape, dataset.dtype[name], dataset.fields(name)

    def __getitem__(self, index: Any) -> np.ndarray:
        return self._rows[index]


def read(source: Source) -> Iterator[Recording]:
    with h5py.File(source.path, "r") as file:
        tree: dict[Path, Any] = {}
        for number, (path, entry) in enumerate(_walk(file, (), set(), source.path.stat().st_size)):
            if number > MAX_ENTRIES:
                raise SolvusError(f"it holds more than {MAX_ENTRIES:,} arrays and attributes.")
            tree[path] = entry
        yield from read_tree(source, tree)


def _walk(node: Any, path: Path, seen: set, file_size: int) -> Iterator[tuple[Path, Any]]:
    if node.id in seen or len(path) > _DEEPEST:
        return
    seen.add(node.id)
    attributes = {name: _attribute(node, name) for name in node.attrs}
    if attributes.get("MATLAB_class") in ("char", "cell") or "MATLAB_empty" in attributes:
        return
    yield from (((*path, name), value) for name, value in attributes.items() if value is not None)
    if isinstance(node, h5py.Group):
        for name in node:
            link = node.get(name, getlink=True)
            if isinstance(link, h5py.ExternalLink):
                raise _outside((*path, name))
            # A soft link is a second name for something, or a way round to an external link.
            if isinstance(link, h5py.HardLink) and name not in ("#refs#", "#subsystem#"):
                yield from _walk(node[name], (*path, name), seen, file_size)
    elif isinstance(node, h5py.Dataset) and node.shape is not None:
        _check(node, path, file_size)
        yield from [((*path, name), _Field(node, name)) for name in node.dtype.names or ()] or [(path, node)]


def _attribute(node: Any, name: str) -> Any:
    """One number or text; None for anything else."""
    stored = node.attrs.get_id(name)
    is_text = h5py.check_string_dtype(stored.dtype) is not None
    if stored.shape not in ((), (1,)) or not (is_text or stored.dtype.kind in "iuf"):
        return None
    value = np.ravel(node.attrs[name])[0]
    return (value.decode(errors="replace") if isinstance(value, bytes) else str(value)) if is_text else np.array(value)


def _check(dataset: h5py.Dataset, path: Path, file_size: int) -> None:
    layout = dataset.id.get_create_plist()
    if layout.get_layout() == h5py.h5d.VIRTUAL or layout.get_external_count():
        raise _outside(path)
    if not {layout.get_filter(number)[0] for number in range(layout.get_nfilters())} <= _FILTERS:
        raise SolvusError(f'"{"/".join(path)}" needs a compression plug-in. Save it with gzip or uncompressed.')
    if dataset.nbytes > _MOST_PACKED * file_size:
        raise SolvusError(f'"{"/".join(path)}" claims {dataset.size:,} values, far more than the file can hold.')
    must_unpack(int(np.prod(dataset.chunks or 1, dtype=float)) * dataset.dtype.itemsize)


def _outside(path: Path) -> SolvusError:
    return SolvusError(f'"{"/".join(path)}" points to another file, which is never opened. Save the data in one file.')
