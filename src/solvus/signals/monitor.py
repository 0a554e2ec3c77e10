"""Judge one part while it is being welded. Data goes in by chunks of any size; a line comes out per window."""

import math
import time
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from solvus.errors import SolvusError, listed, unknown
from solvus.formats.recordings.channels import Hits, Recording, Spectra, Waveform
from solvus.formats.writing import PathLike
from solvus.signals.detector import DEFECTIVE, NO_VERDICT, Call, Detector, Tally
from solvus.signals.feeds import HitFeed, as_block, with_rate
from solvus.signals.reading import file_windows
from solvus.signals.runs import speed_from
from solvus.signals.stream import Stream, Window

PATIENCE = 5.0  # seconds
Line = dict[str, Any]


class Monitor:
    def __init__(
        self,
        detector: Detector,
        identity: str,
        rates: Mapping[str, float],
        offsets: Mapping[str, float],
        speed: float | str | None,
        patience: float,
    ) -> None:
        rig = detector.rig
        self.detector, self.identity, self.patience, self.sensors = detector, identity, patience, rig.columns
        for name in (*rates, *offsets):
            self.check_name(name)
        shifts: dict[str, Any] = {**rig.offsets, **offsets}
        if varying := [name for name, shift in shifts.items() if isinstance(shift, str)]:
            raise SolvusError(f"In training, each run had its own offset for {listed(varying)}. Give this part's.")
        if not patience > 0 or not all(0 < rate < math.inf for rate in rates.values()):
            raise SolvusError("The patience and every rate must be above zero.")
        if not all(map(math.isfinite, shifts.values())):
            raise SolvusError("An offset must be a number of seconds.")
        pace = rig.speed if speed is None else speed_from(speed)
        self.speed = pace if isinstance(pace, float) else math.nan
        self.rates = {**detector.rates, **rates}
        self.stream, self._tally = Stream(rig, shifts), Tally(detector)
        self._progress: deque[tuple[float, float]] = deque()  # when the leading sensor had come how far
        self._overdue, self._is_finished = -math.inf, False

    def push(self, sensor: str, chunk: Any, until: float | None = None) -> list[Line]:
        """Add the sensor's next data, and return the windows that it completes.

        `chunk` is an array (samples, samples x channels, or spectra x pixels), or what `read_recording` gives.
        For a list of hits, `until` says up to which time it is complete, and `chunk` may be None.
        """
        self.check_name(sensor)
        if self._is_finished:
            raise SolvusError("This part is finished. Make a new monitor for the next one.")
        feeds = self.stream.feeds_of(sensor)
        if isinstance(chunk, Waveform | Spectra | Hits):
            chunk = Recording.of([chunk])
        elif chunk is not None and not isinstance(chunk, Recording):
            if sum(not feed.sensor.detection for feed in feeds) > 1:
                raise SolvusError(f'"{sensor}" has channels of several rates or kinds. Push them as a `Recording`.')
            chunk = as_block(feeds[0], chunk, self.rates.get(sensor))
        if chunk is not None:
            self.stream.add(sensor, with_rate(chunk, self.rates.get(sensor)))
        for feed in feeds:
            if until is not None and isinstance(feed, HitFeed) and not feed.sensor.detection:
                feed.complete_until(until)
        return self.poll()

    def poll(self) -> list[Line]:
        """The windows that are complete, and those for which a sensor has kept the others waiting too long."""
        now, lead = time.monotonic(), max(self.stream.ends, default=-math.inf)
        if self.patience < math.inf and lead > (self._progress[-1][1] if self._progress else self._overdue):
            if len(self._progress) > 1 and now - self._progress[-2][0] < self.patience / 100:
                self._progress.pop()
            self._progress.append((now, lead))
        while self._progress and now - self._progress[0][0] >= self.patience:
            self._overdue = self._progress.popleft()[1]
        return [] if self._is_finished else list(self._lines(self.stream.ready(self._overdue)))

    def fail(self, reason: str) -> None:
        """Withhold the part's verdict, for a fault that no window shows."""
        self._tally.add_fault(reason)

    def finish(self) -> list[Line]:
        """The part has ended: the windows that remain."""
        was_finished, self._is_finished = self._is_finished, True
        return [] if was_finished else list(self._lines(self.stream.rest()))

    def replay(self, files: Mapping[str, PathLike]) -> Iterator[Line]:
        """The windows of a part whose files are complete."""
        for name in files:
            self.check_name(name)
        paths = {name: Path(path) for name, path in files.items()}
        try:
            yield from self._lines(file_windows(self.stream, paths, self.rates))
        except SolvusError as error:  # what was read before the damage does not clear the part
            self.fail(str(error))
            raise
        yield from self.finish()

    def part(self) -> Line:
        """The verdict on the whole part, which this finishes."""
        self.finish()
        for feed in self.stream.feeds:
            if isinstance(feed, HitFeed) and feed.tracks[0].missed:
                self.fail(f"{feed.sensor.name} is late: hits arrived after their window was judged")
        call = self._tally.call(self.stream.end - self.stream.origin)
        has_place = call.verdict in (DEFECTIVE, NO_VERDICT) and self.detector.rig.clock.window
        where = self._tally.where(self.speed) if has_place else ""
        return self._line(call) | {"defects": where, "windows": self._tally.count, "model": self.identity}

    def _lines(self, windows: Iterable[Window]) -> Iterator[Line]:
        for window in windows:
            (call,) = self.detector.judge([window])
            self._tally.add(window, call)
            place = {"start": window.start, "end": window.end}
            if not math.isnan(self.speed):
                place |= {f"{edge} (mm)": round(seconds * self.speed, 6) for edge, seconds in place.items()}
            yield place | self._line(call)

    def _line(self, call: Call) -> Line:
        """Without a verdict there is no prediction either: a reader must not find "sound" in the line."""
        line: Line = {"verdict": call.verdict, "reason": call.reason}
        for name, values in self.detector.columns([call]).items():
            is_shown = call.verdict != NO_VERDICT or (name == "anomaly score" and not call.faults)
            line[f"predicted {name}" if name in _OWN_KEYS else name] = values.tolist()[0] if is_shown else None
        return line

    def check_name(self, name: str) -> None:
        if name not in self.sensors:
            raise unknown("sensor", name, self.sensors)


_OWN_KEYS = ("verdict", "reason", "start", "end", "defects", "windows", "model", "part", "time")
