"""Channels from a tree of named arrays, as NumPy, MATLAB and HDF5 files hold them."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from solvus.errors import SolvusError, listed
from solvus.formats.recordings.channels import Channel, Recording, Spectra
from solvus.formats.recordings.names import is_wavelength, seconds_per, stated_rate, time_unit
from solvus.formats.recordings.sampling import SpectraTimeline, Timeline
from solvus.formats.recordings.source import BLOCK_VALUES, Source

MAX_ENTRIES = 20_000
_WIDEST = 2**17  # pixels of a spectrum
Path = tuple[str, ...]


def read_tree(source: Source, tree: dict[Path, Any]) -> Iterator[Recording]:
    """An entry is text, or anything with a shape, a dtype and slices. An array's attributes lie one level below it."""
    entries = _Entries(tree)
    signals = [path for path, array in tree.items() if _is_signal(path, array)]
    source.expect(sum(math.prod(tree[path].shape) for path in signals), len(signals))
    used = {*signals, *(path for path in tree if _is_axis(path))}
    others = ["/".join(path) for path, array in tree.items() if path not in used and _size(array) > 1]
    yield Recording({}, notes=(f"Left out, as they are no real-valued signals: {listed(others)}.",) if others else ())
    # One block of each array in turn, so that the channels of a long file advance together.
    readers = [_read_array(source, entries, path) for path in signals]
    while blocks := [block for block in (next(reader, None) for reader in readers) if block is not None]:
        yield Recording.of(channel for block in blocks for channel in block)


def _size(entry: Any) -> int:
    return 1 if isinstance(entry, str) else math.prod(entry.shape)


def _is_numbers(entry: Any) -> bool:
    return not isinstance(entry, str) and entry.dtype.kind in "biuf"


def _is_axis(path: Path) -> bool:
    return time_unit(path[-1]) is not None or is_wavelength(path[-1])


def _long_axes(entry: Any) -> list[int]:
    return [axis for axis, length in enumerate(entry.shape) if length > 1]


def _is_signal(path: Path, entry: Any) -> bool:
    return _is_numbers(entry) and _size(entry) > 1 and len(_long_axes(entry)) <= 2 and not _is_axis(path)


class _Entries:
    def __init__(self, tree: dict[Path, Any]) -> None:
        self.tree = tree
        self._children: dict[Path, list[Path]] = defaultdict(list)
        for path in tree:
            self._children[path[:-1]].append(path)

    def around(self, path: Path) -> Iterator[tuple[Path, Any]]:
        """The numbers that may describe an array, nearest first: its attributes, its siblings, its parent's."""
        for depth in range(len(path), -1, -1):
            yield from (
                (near, self.tree[near]) for near in self._children[path[:depth]] if _is_numbers(self.tree[near])
            )

    def unit(self, path: Path) -> str:
        units = (self.tree[child] for child in self._children[path] if child[-1].lower() in ("unit", "units"))
        return next((unit for unit in units if isinstance(unit, str)), "")

    def rate(self, path: Path) -> float | None:
        numbers = ((near[-1], float(np.ravel(one[()])[0])) for near, one in self.around(path) if _size(one) == 1)
        return next(filter(None, (stated_rate(name, value) for name, value in numbers)), None)

    def axis(self, path: Path, wavelengths: bool, lengths: list[int]) -> Path | None:
        for near, entry in self.around(path):
            fits = _size(entry) in lengths and len(_long_axes(entry)) <= 1
            if fits and _is_axis(near) and is_wavelength(near[-1]) == wavelengths:
                return near
        return None


def _read_array(source: Source, entries: _Entries, path: Path) -> Iterator[Sequence[Channel]]:
    array, name, unit = entries.tree[path], "/".join(path), entries.unit(path)
    axes = sorted(_long_axes(array), key=lambda axis: -array.shape[axis])  # time is the longer, unless told otherwise
    lengths = [array.shape[axis] for axis in axes]
    pixels = entries.axis(path, True, lengths)
    if pixels and len(axes) == 1 and _size(array) <= _WIDEST:
        yield [
            Spectra(name, _floats(array[()])[None], _floats(entries.tree[pixels][()]), np.zeros(1), unit or "counts")
        ]
        return
    clock = entries.axis(path, False, lengths)
    if pixels and len(axes) == 2:
        axes = sorted(axes, key=lambda axis: (array.shape[axis] == _size(entries.tree[pixels]), axis))
        clock = entries.axis(path, False, [array.shape[axes[0]]])
    elif clock:
        axes.sort(key=lambda axis: array.shape[axis] != _size(entries.tree[clock]))
    width, rate = _size(array) // array.shape[axes[0]], entries.rate(path)
    if width > _WIDEST:
        raise SolvusError(f'"{name}" has {width:,} columns, and the limit is {_WIDEST:,}.')
    stretches = _stretches(array, axes[0], entries, clock)
    if pixels:
        spectra = SpectraTimeline(source, name, _floats(entries.tree[pixels][()]), rate, unit=unit or "counts")
        yield from ([spectra.push(rows, times)] for rows, times in stretches)
        return
    names = [name] if width == 1 else [f"{name} {number}" for number in range(1, width + 1)]
    timeline = Timeline(source, [(one, unit) for one in names], rate)
    yield from (timeline.push(list(rows.T), times) for rows, times in stretches)
    yield timeline.finish()


def _stretches(array: Any, axis: int, entries: _Entries, clock: Path | None) -> Iterator[tuple[np.ndarray, Any]]:
    """Blocks of rows, each with its times in seconds if there is a clock."""
    step = BLOCK_VALUES * array.shape[axis] // _size(array)
    for first in range(0, array.shape[axis], step):
        times = None
        if clock:
            stamps, scale = entries.tree[clock], seconds_per(time_unit(clock[-1]) or entries.unit(clock))
            times = _floats(_rows(stamps, _long_axes(stamps)[0], first, first + step)) * scale
        yield _rows(array, axis, first, first + step), times


def _floats(array: np.ndarray) -> np.ndarray:
    return np.array(array, float).ravel()


def _rows(array: Any, axis: int, first: int, end: int) -> np.ndarray:
    """A copy of a stretch along an axis, with a row per step of that axis."""
    part = np.moveaxis(np.array(array[(*[slice(None)] * axis, slice(first, end))]), axis, 0)
    return part.reshape(len(part), -1)
