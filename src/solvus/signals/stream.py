"""The windows of one run, cut as its sensors deliver. Files and live data both pass through here."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from solvus.arrays import Array
from solvus.formats.recordings.channels import Recording
from solvus.signals.clock import TICK
from solvus.signals.feeds import Feed, HitFeed, feed_for
from solvus.signals.health import SIGNS, vital_signs
from solvus.signals.rig import Rig

_LARGEST = 1e15  # instruments write 9.9e37 for an overload, and the squares of such numbers overflow


@dataclass(frozen=True)
class Window:
    start: float
    end: float
    features: Array  # NaN for a sensor without data
    signs: Array  # the rig's channels x `vital_signs`
    hits: int
    faults: tuple[str, ...]


class Stream:
    def __init__(self, rig: Rig, offsets: Mapping[str, float]) -> None:
        self.rig, self.clock = rig, rig.clock
        self.feeds = [feed_for(own, offsets.get(own.column, 0.0), own.column in rig.lone) for own in rig.sensors]
        self.origin, self.end = math.nan, math.nan
        self._number = 0

    def add(self, column: str, block: Recording) -> None:
        for feed in self.feeds_of(column):
            feed.add(block)

    def close(self, column: str) -> None:
        for feed in self.feeds_of(column):
            feed.close()

    def feeds_of(self, column: str) -> list[Feed]:
        return [feed for feed in self.feeds if feed.sensor.column == column]

    def reached(self, column: str) -> float:
        return min(feed.reached for feed in self.feeds_of(column))

    @property
    def starts(self) -> list[float]:
        return [start for feed in self.feeds for start in feed.starts if not math.isnan(start)]

    @property
    def ends(self) -> list[float]:
        """Of the channels that run continuously."""
        return [end for feed in self.feeds if feed.starts for end in feed.ends if math.isfinite(end)]

    def ready(self, overdue: float = -math.inf) -> Iterator[Window]:
        """The windows that are complete, and those that end before `overdue`, for which nobody waits any longer."""
        while self.clock.window:
            origin = self.origin if self._number else self.clock.origin(self.starts)
            bounds = self.clock.bounds(self._number, origin)
            if bounds is None or self.clock.span:  # what lies outside the span is never needed
                self._forget(bounds[0] if bounds else max(self.ends, default=0.0))
            if bounds is None or bounds[1] > max(self._complete(), overdue) + TICK:
                return
            self.origin = origin
            yield self._window(*bounds)

    def rest(self) -> Iterator[Window]:
        """The windows that remain once every source has ended. A run always has at least one."""
        for feed in self.feeds:
            feed.close()
        self.origin = self.origin if self._number else self.clock.origin(self.starts)
        self.end = max(self._end(), self.origin)
        if self.clock.window is None:
            yield self._window(self.origin, self.end)
            return
        while (bounds := self.clock.bounds(self._number, self.origin)) and bounds[1] <= self.end + TICK:
            yield self._window(*bounds)
        if not self._number:
            window = self._window(self.origin, self.origin + self.clock.window)
            yield replace(window, faults=("the recording holds no whole window",)) if self.ends else window

    def _complete(self) -> float:
        """Until when all has arrived that ever will. A file that stopped far too early holds up nothing."""
        lead = max(self.ends, default=-math.inf)
        awaited = [feed for feed in self.feeds if not (feed.is_closed and self.clock.stops_early(feed.reached, lead))]
        return min((feed.reached for feed in awaited if feed.reached < math.inf), default=-math.inf)

    def _end(self) -> float:
        if any(feed.starts for feed in self.feeds):
            return self.clock.end(self.ends) if self.ends else self.origin
        if self.clock.span:
            return self.clock.stop
        # Lists of hits alone do not say when the run ended: it lasts for the window that holds the last hit.
        latest = max(0.0, *(feed.latest for feed in self.feeds if isinstance(feed, HitFeed)))
        return latest + (self.clock.window or 1e-6) - 2 * TICK

    def _window(self, start: float, end: float) -> Window:
        cuts, signs, faults, hits = [], [np.empty((0, SIGNS))], [], 0
        for feed in self.feeds:
            sensor, (x, fault) = feed.sensor, feed.cut(start, end)
            is_short = feed.reached < end - TICK and (sensor.detection or (feed.starts and (fault or x is None)))
            if not feed.heard or (is_short and "lacks" not in fault):
                fault = "is late" if not feed.is_closed else "stopped early" if feed.heard else "sent no data"
            elif x is not None and sensor.kind != "hits" and max(x.max(), -x.min()) > _LARGEST:
                x, fault = None, "is out of range"
            faults += [f"{sensor.name} {fault}"] if fault else []
            cuts.append(x)
            if sensor.kind == "hits":
                hits += 0 if x is None else x.shape[1]
            else:
                signs.append(vital_signs(sensor, x))
        self._number += 1
        self._forget((self.clock.bounds(self._number, self.origin) or (end,))[0])
        return Window(start, end, self.rig.values(cuts), np.concatenate(signs), hits, tuple(faults))

    def _forget(self, before: float) -> None:
        for feed in self.feeds:
            feed.forget(before)
