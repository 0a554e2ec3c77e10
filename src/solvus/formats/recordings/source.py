"""Where a recording's bytes come from: a finished file, a file that is still written, or a pipe."""

from collections.abc import Iterator
from dataclasses import dataclass
from io import BufferedIOBase
from pathlib import Path

from solvus.errors import SolvusError
from solvus.formats.recordings.channels import Recording

BLOCK_BYTES = 2**20
BLOCK_VALUES = 2**18
MAX_VALUES = 500_000_000  # held in memory at once
MAX_CHANNELS = 1024
MAX_UNPACKED = 2 * 2**30  # bytes, of a format that cannot be read in blocks
_RATE_TOLERANCE = 0.01


@dataclass
class Source:
    """A reader yields a block, if only an empty one, for every chunk it takes, so that its caller can stop to wait."""

    path: Path
    rate: float | None = None
    encoding: str | None = None
    whole: bool = False  # the caller keeps every block
    growing: bool = False
    waiting: bool = False
    pipe: BufferedIOBase | None = None
    pipe_head: bytes = b""

    def chunks(self) -> Iterator[bytes]:
        """The bytes in order, with an empty chunk whenever the writer has nothing new."""
        if self.pipe is not None:
            yield self.pipe_head
            while chunk := self.pipe.read1(BLOCK_BYTES):
                yield chunk
            return
        position = 0
        while (chunk := self.bytes_at(position, BLOCK_BYTES)) or self.growing:
            position += len(chunk)
            self.waiting = not chunk
            yield chunk

    def bytes_at(self, position: int, count: int) -> bytes:
        # Opened anew each time: on Windows an open file cannot be renamed or removed by its writer.
        with self.path.open("rb") as file:
            if file.seek(0, 2) < position:
                raise SolvusError("it became shorter while it was read.")
            file.seek(position)
            return file.read(count)

    def wait(self) -> Recording:
        """The block to yield, for a reader that takes no chunks, once it has caught up with the writer."""
        self.waiting = True
        return Recording({})

    def rate_or(self, stated: float | None) -> float | None:
        """The file's own rate if it states one, or else the user's."""
        if stated and self.rate and abs(self.rate / stated - 1) > _RATE_TOLERANCE:
            raise SolvusError(f"it was sampled at {stated:g} Hz, not at the {self.rate:g} Hz given. Give no rate.")
        return self.rate if stated is None else stated

    def expect(self, values: int, channels: int = 1) -> None:
        """Refuse what is too large before it is read."""
        if channels > MAX_CHANNELS:
            raise SolvusError(f"it has {channels:,} channels, and the limit is {MAX_CHANNELS:,}.")
        if self.whole:
            must_fit(values)


def must_fit(values: int) -> None:
    if values > MAX_VALUES:
        raise SolvusError(f"it holds more than {MAX_VALUES:,} values, the most that is read at once. Split it.")


def cut_off(where: str) -> SolvusError:
    return SolvusError(f"it is cut off {where}. Copy or export it again.")


def must_unpack(size: int) -> None:
    if size > MAX_UNPACKED:
        raise SolvusError(f"it unpacks to more than {MAX_UNPACKED // 2**30} GB. Save it as HDF5, TDMS, WAV or .npy.")
