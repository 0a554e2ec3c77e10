"""The ways to read a recording. All of them run the same reader, so all give the same numbers."""

import math
import re
from collections.abc import Iterator
from dataclasses import replace
from io import BufferedIOBase
from pathlib import Path

import numpy as np

from solvus.errors import SolvusError
from solvus.formats.recordings.catalogue import HEAD_BYTES, TEXT, Format, format_of
from solvus.formats.recordings.channels import Channel, Hits, Recording
from solvus.formats.recordings.source import BLOCK_BYTES, Source
from solvus.formats.writing import PathLike

# Rows of numbers follow every mark, so a file that shows these and no mark is a plain table.
_ROWS_OF_NUMBERS = re.compile(rb'(?:[\r\n]+[ \t"]*[-+.\d][^\r\n]*){4}')


def read_recording(path: PathLike, rate: float | None = None, encoding: str | None = None) -> Recording:
    """The channels of a sensor file. `rate`, in Hz, serves a file that states none."""
    return Recording.joined(_blocks(_source(path, rate, encoding, whole=True)))


def read_blocks(path: PathLike, rate: float | None = None, encoding: str | None = None) -> Iterator[Recording]:
    """The same channels piece by piece, in time order and constant memory. Hits come last, without their waveforms."""
    with_hits = []
    for block in _blocks(_source(path, rate, encoding)):
        # Instruments write a hit when it ends, so hits are in time order only once all are known.
        hits = {channel.name: channel for channel in block.hits}
        if hits:
            with_hits.append(replace(block, channels=dict(hits)))
        if not hits or len(block.channels) > len(hits):
            yield replace(block, channels={name: one for name, one in block.channels.items() if name not in hits})
    if with_hits:
        yield Recording.joined(with_hits)


class GrowingFile:
    """A file that another program is writing, or has yet to create."""

    def __init__(self, path: PathLike, rate: float | None = None, encoding: str | None = None) -> None:
        self._source = _source(path, rate, encoding)
        self._blocks = _blocks(self._source)

    def read(self, last: bool = False) -> Iterator[Recording]:
        """What is new and complete, without waiting. `last` says that the writer has finished."""
        self._source.growing, self._source.waiting = not last, False
        for block in self._blocks:
            if block.channels or block.notes:
                yield block
            if self._source.waiting:
                return


def read_pipe(pipe: BufferedIOBase, rate: float | None = None, encoding: str | None = None) -> Iterator[Recording]:
    """WAV or text as it arrives, until the pipe closes."""
    source = _source("the pipe", rate, encoding)
    source.pipe = pipe
    while not _tells_format("", source.pipe_head) and (more := pipe.read1(BLOCK_BYTES)):
        source.pipe_head += more
    return (block for block in _blocks(source) if block.channels or block.notes)


def _source(path: PathLike, rate: float | None, encoding: str | None, whole: bool = False) -> Source:
    if rate is not None and not (isinstance(rate, int | float | np.number) and 0 < rate < math.inf):
        raise SolvusError(f"A sampling rate is a positive number of Hz, not {rate!r}.")
    return Source(Path(path), None if rate is None else float(rate), encoding, whole)


def _tells_format(suffix: str, head: bytes) -> bool:
    rows = _ROWS_OF_NUMBERS.search(head[:HEAD_BYTES].replace(b"\0", b""))
    return len(head) >= HEAD_BYTES or format_of(suffix, head) is not TEXT or bool(rows)


def _known_format(source: Source) -> Format | None:
    """None while a growing file has too few bytes to tell, or cannot be read before it is finished."""
    if source.growing and not source.path.exists():
        return None
    head = source.pipe_head if source.pipe else source.bytes_at(0, HEAD_BYTES)
    known = format_of(source.path.suffix, head)
    if source.growing:
        return known if known.live and head and _tells_format(source.path.suffix, head) else None
    if not head:
        raise SolvusError("it is empty.")
    return known


def _blocks(source: Source) -> Iterator[Recording]:
    known, values, channels = TEXT, 0, 0
    try:
        while (found := _known_format(source)) is None:
            yield source.wait()
        known = found
        for block in known.read(source):
            channels = max(channels, len(block.channels))
            values += sum(map(_size, block.channels.values()))
            source.expect(values, channels)
            yield replace(block, format=known.name)
        if not channels:
            raise SolvusError("it holds no samples.")
    except SolvusError as error:
        named = str(source.path) in str(error)
        raise SolvusError(str(error) if named else f'"{source.path}" cannot be read: {error}') from None
    except (FileNotFoundError, IsADirectoryError, NotADirectoryError, PermissionError) as error:
        raise SolvusError(f'"{source.path}" cannot be opened: {error.strerror}.') from None
    except MemoryError:
        raise SolvusError(f'"{source.path}" is damaged, or too large for the memory of this computer.') from None
    except Exception as error:  # each library shows damage as any of a dozen errors
        cause = f"{type(error).__name__}: {str(error)[:200]}"
        raise SolvusError(f'"{source.path}" is damaged, or is not of the format "{known.name}" ({cause}).') from error


def _size(channel: Channel) -> int:
    if isinstance(channel, Hits):
        return len(channel) * len(channel.features) + sum(map(len, channel.waveforms))
    return channel.values.size
