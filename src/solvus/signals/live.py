"""Feed a monitor from files that are still being written, and from pipes."""

import queue
import threading
import time
from collections.abc import Iterator, Mapping
from io import BufferedIOBase
from pathlib import Path

from solvus.formats.recordings import GrowingFile, read_pipe
from solvus.formats.recordings.channels import Recording
from solvus.signals.monitor import Line, Monitor

_PAUSE = 0.003  # seconds between looks for new data


class _File:
    def __init__(self, path: Path, rate: float | None) -> None:
        self.path, self.has_ended = path, False
        self._file = GrowingFile(path, rate=rate)
        self._blocks: Iterator[Recording] = iter(())
        self._is_last = False

    def take(self) -> Recording | None:
        if (block := next(self._blocks, None)) is None and not self._is_last:
            self._blocks = iter(self._file.read())
            block = next(self._blocks, None)
        self.has_ended = self._is_last and block is None
        return block

    def size(self) -> int:
        return self.path.stat().st_size if self.path.is_file() else 0

    def stop(self) -> None:
        if not self._is_last:
            self._blocks, self._is_last = iter(self._file.read(last=True) if self.size() else ()), True


class _Pipe:
    """Read on a thread, so that a silent pipe does not hold up the other sensors."""

    def __init__(self, pipe: BufferedIOBase, rate: float | None) -> None:
        self.has_ended = False
        self._blocks: queue.Queue[Recording | Exception | None] = queue.Queue(maxsize=16)
        threading.Thread(target=self._read, args=(pipe, rate), daemon=True).start()

    def take(self) -> Recording | None:
        if self._blocks.empty():
            return None
        block = self._blocks.get()
        if isinstance(block, Exception):
            raise block
        self.has_ended = block is None
        return block

    def _read(self, pipe: BufferedIOBase, rate: float | None) -> None:
        try:
            for block in read_pipe(pipe, rate=rate):
                self._blocks.put(block)
            self._blocks.put(None)
        except Exception as error:  # raised again by `take`
            self._blocks.put(error)


def follow(monitor: Monitor, places: Mapping[str, Path | BufferedIOBase], idle: float) -> Iterator[Line]:
    """The part's windows as they complete. It ends once its pipes are closed and no file has grown for `idle` seconds.

    A file need not exist yet: the wait begins with the first byte.
    """
    sources: dict[str, _File | _Pipe] = {}
    for name, place in places.items():
        monitor.check_name(name)
        rate = monitor.rates.get(name)
        sources[name] = _File(place, rate) if isinstance(place, Path) else _Pipe(place, rate)
    files = [source for source in sources.values() if isinstance(source, _File)]
    size, changed = 0, None if len(files) == len(sources) else time.monotonic()
    while open_sources := [name for name, source in sources.items() if not source.has_ended]:
        blocks = ((name, sources[name].take()) for name in sorted(open_sources, key=monitor.stream.reached))
        if found := next(((name, block) for name, block in blocks if block is not None and block.channels), None):
            yield from monitor.push(*found)
            continue
        if size != (size := sum(file.size() for file in files)):
            changed = time.monotonic()
        only_files = all(isinstance(sources[name], _File) for name in open_sources)
        if only_files and changed is not None and time.monotonic() - changed >= idle:
            for file in files:
                file.stop()
        yield from monitor.poll()
        time.sleep(_PAUSE)
    yield from monitor.finish()
