"""A fitted model of recordings: from windows to predictions, doubts and verdicts."""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from solvus.arrays import Array
from solvus.columns.target import Response
from solvus.learning.intervals import DEFAULT_LEVEL
from solvus.signals.decision import Decision
from solvus.signals.health import Health
from solvus.signals.novelty import Novelty
from solvus.signals.rig import Rig
from solvus.signals.stream import Window
from solvus.storable import storable

OK, DEFECTIVE, NO_VERDICT, UNGRADED = "OK", "defective", "no verdict", "ungraded"
RISK, ANOMALY = "defect probability", "anomaly score"
_MOST_LISTED = 20


@dataclass(frozen=True)
class Call:
    """What the model makes of a window, or of a whole part."""

    outputs: Array  # as `Decision` takes them; for a number, then the ends of the interval that was asked for
    anomaly: float
    faults: tuple[str, ...]  # of the sensors
    unlike: str  # how it differs from all that was seen in training, if it does
    verdict: str

    @property
    def reason(self) -> str:
        return "; ".join(self.faults) or self.unlike


@storable("detector")
@dataclass(frozen=True)
class Detector:
    rig: Rig
    health: Health
    novelty: Novelty
    decision: Decision
    response: Response | None  # none: it has seen sound runs only, and whatever is unlike them is a defect
    rates: dict[str, float] = field(default_factory=dict)  # by column, for files that state none

    def judge(self, windows: Sequence[Window], level: float = DEFAULT_LEVEL) -> list[Call]:
        x = np.array([window.features for window in windows])
        outputs = self._outputs(x, level)
        has_classes = self.decision.frequencies is not None
        classes = self.decision.calls(outputs) if has_classes else np.zeros(len(x), dtype=int)
        scores, parts = self.novelty.scores(x, classes)
        outputs = outputs if self.response else np.column_stack([scores] * 3)
        calls = []
        for window, own, score, part in zip(windows, outputs, scores, parts, strict=True):
            faults = window.faults or tuple(self.health.faults(window.signs))
            unlike = f"unlike the training runs in {self.novelty.names[part]}" if score > 1 else ""
            doubted = bool(faults or (unlike and self.response))
            calls.append(Call(own, float(score), faults, unlike, NO_VERDICT if doubted else self.verdict(own)))
        return calls

    def verdict(self, outputs: Array) -> str:
        if not self.decision.knows_defects:
            return UNGRADED
        return DEFECTIVE if self.decision.flags(outputs[None])[0] else OK

    def columns(self, calls: Sequence[Call]) -> dict[str, Array]:
        """The predictions as the user gets them."""
        scores = {ANOMALY: np.array([call.anomaly for call in calls])}
        if self.response is None:
            return scores
        target = self.response.target
        outputs = np.array([call.outputs for call in calls]).reshape(-1, len(target.classes) or 5)
        if self.decision.frequencies is None:
            name = target.name
            columns = {name: outputs[:, 0], f"{name} lower": outputs[:, 3], f"{name} upper": outputs[:, 4]}
        else:
            columns = target.columns(outputs, self.decision.frequencies)
            columns[target.name] = target.column.original(self.decision.calls(outputs))
        return columns | ({RISK: self.decision.risk(outputs)} if self.decision.knows_defects else {}) | scores

    def _outputs(self, x: Array, level: float) -> Array:
        if self.response is None:
            return np.zeros((len(x), 0))
        if self.decision.frequencies is not None:
            return self.response.value(x)
        estimate = self.response.estimate(x)
        return np.column_stack([estimate.value, *estimate.bounds(), *estimate.bounds(level)])


class Tally:
    """Adds up the windows of a part, in constant memory."""

    def __init__(self, detector: Detector) -> None:
        self.detector, self.count = detector, 0
        self.defects: list[list[float]] = []  # from when to when
        self._recent: deque[Array] = deque(maxlen=detector.decision.stretch)
        self._sum: Any = 0.0
        self._worst: tuple[float, Array] | None = None
        self._faults: dict[str, None] = {}
        self._unlike, self._unlike_count, self._anomaly = "", 0, 0.0
        self._quiet, self._hits = np.zeros(len(detector.health.channels)), 0

    def add(self, window: Window, call: Call) -> None:
        self.count += 1
        self._sum = self._sum + call.outputs
        self._recent.append(call.outputs)
        if len(self._recent) == self._recent.maxlen != 0:
            mean = np.mean(self._recent, axis=0)
            severity = float(self.detector.decision.severity(mean[None])[0])
            if self._worst is None or severity > self._worst[0]:
                self._worst = (severity, mean)
        self._quiet += self.detector.health.is_quiet(window.signs)
        self._hits += window.hits
        for fault in call.faults:
            self.add_fault(fault)
        self._unlike_count += bool(call.unlike)
        if call.anomaly > self._anomaly:
            self._anomaly, self._unlike = call.anomaly, call.unlike
        if call.verdict == DEFECTIVE:
            if self.defects and (window.start <= self.defects[-1][1] + 1e-6 or len(self.defects) == _MOST_LISTED):
                self.defects[-1][1] = window.end
            else:
                self.defects.append([window.start, window.end])

    def add_fault(self, fault: str) -> None:
        is_known = any(known.partition(" in ")[0] == fault.partition(" in ")[0] for known in self._faults)
        if not is_known and len(self._faults) < _MOST_LISTED:
            self._faults[fault] = None

    def call(self, length: float) -> Call:
        """For the whole part, which lasted `length` seconds."""
        detector, clock = self.detector, self.detector.rig.clock
        faults = list(self._faults) or detector.health.run_faults(self._quiet / self.count, self._hits)
        cut_short = clock.span and clock.window and length < clock.shortest - clock.window / 2
        if not faults and (cut_short or length < clock.shortest / 2):
            faults = [f"the recording covers {length:.3g} s, and the shortest training run {clock.shortest:.3g} s"]
        outputs = self._sum / self.count if self._worst is None else self._worst[1]
        verdict = detector.verdict(outputs)
        # A defect that familiar windows show stands, even if a few others are strange.
        stands = verdict == DEFECTIVE and self.defects and self._unlike_count < self.count / 2
        doubted = bool(faults or (self._unlike and detector.response and not stands))
        unlike = "" if stands and detector.response else self._unlike
        return Call(outputs, self._anomaly, tuple(faults), unlike, NO_VERDICT if doubted else verdict)

    def where(self, speed: float) -> str:
        """The defects' positions in words."""
        scale, unit, digits = (1.0, "s", 4) if math.isnan(speed) else (speed, "mm", 1)
        edges = [[f"{round(edge * scale, digits):.10g}" for edge in defect] for defect in self.defects]
        return "; ".join(f"{start} to {end} {unit}" for start, end in edges)
