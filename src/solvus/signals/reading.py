"""From the files of runs to their windows."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from solvus.formats.recordings.channels import Recording
from solvus.learning.parallel import run_all
from solvus.signals.rig import Rig
from solvus.signals.runs import Run
from solvus.signals.stream import Stream, Window


@dataclass(frozen=True)
class Recorded:
    """The windows of one run, and how its sensors lay on the clock."""

    windows: list[Window]
    length: float
    lag: float
    ragged: float


def read_runs(rig: Rig, runs: Sequence[Run], rates: Mapping[str, float]) -> list[Recorded]:
    rig.blocks  # noqa: B018  (worked out once, before the rig is shared)
    return run_all([partial(_read_run, rig, run, rates) for run in runs], "Reading recordings")


def file_windows(stream: Stream, files: Mapping[str, Path], rates: Mapping[str, float]) -> Iterator[Window]:
    """All but the stream's `rest`. The file that is furthest behind is read next, which keeps memory constant."""
    from solvus.formats.recordings import read_blocks

    sources: dict[str, Iterator[Recording]] = {
        column: iter(read_blocks(path, rate=rates.get(column))) for column, path in files.items()
    }
    while sources:
        column = min(sources, key=stream.reached)
        block = next(sources[column], None)
        if block is None:
            stream.close(column)
            del sources[column]
        else:
            stream.add(column, block)
        yield from stream.ready()


def _read_run(rig: Rig, run: Run, rates: Mapping[str, float]) -> Recorded:
    stream = Stream(rig, run.offsets)
    windows = [*file_windows(stream, run.files, rates), *stream.rest()]
    lag, ragged = (float(np.ptp(times or [0])) for times in (stream.starts, stream.ends))
    return Recorded(windows, stream.end - stream.origin, lag, ragged)
