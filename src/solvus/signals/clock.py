"""Where the windows of a run lie on the clock that its sensors share."""

import math
from dataclasses import dataclass

from solvus.storable import storable

TICK = 1e-9  # times that differ by less are the same


@storable("clock")
@dataclass(frozen=True)
class Clock:
    window: float | None  # none: the span is one window
    overlap: float = 0.0
    span: tuple[float, float] | None = None
    # What the training runs showed to be normal, in seconds:
    shortest: float = 0.0  # the length of a run
    lag: float = math.inf  # by how much one sensor started after another
    ragged: float = math.inf  # by how much one stopped before another

    @property
    def stop(self) -> float:
        return self.span[1] if self.span else math.inf

    def bounds(self, number: int, origin: float) -> tuple[float, float] | None:
        """The start and end of a window, or None past the span."""
        if self.window is None:
            return None if number else (origin, self.stop)
        start = origin + number * self.window * (1 - self.overlap)
        return (round(start, 9), round(start + self.window, 9)) if start + self.window <= self.stop + TICK else None

    def origin(self, starts: list[float]) -> float:
        """From when a run is judged, given when its sensors started. An unusually late sensor is not waited for."""
        if self.span or not starts:
            return self.span[0] if self.span else 0.0
        return max(starts) if max(starts) - min(starts) <= self.lag + self._slack else min(starts) + self.lag

    def end(self, ends: list[float]) -> float:
        """Until when a run is judged, given when its sensors stopped. One that stops early does not shorten it."""
        return min(max(ends) if self.stops_early(min(ends), max(ends)) else min(ends), self.stop)

    def stops_early(self, end: float, others: float) -> bool:
        return others - end > self.ragged + self._slack

    @property
    def _slack(self) -> float:
        return self.window / 2 if self.window else 0.05 * self.shortest
