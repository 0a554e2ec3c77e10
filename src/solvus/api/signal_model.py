"""The model of recorded runs."""

import hashlib
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from solvus.api.inputs import TableLike, as_table, index_of
from solvus.api.model import Model
from solvus.columns.target import Response
from solvus.learning.intervals import DEFAULT_LEVEL
from solvus.signals import candidates  # noqa: F401  (its predictors occur in model files)
from solvus.signals.detector import NO_VERDICT, Call, Tally
from solvus.signals.health import SIGNS
from solvus.signals.monitor import PATIENCE, Monitor
from solvus.signals.reading import Recorded, read_runs
from solvus.signals.result import SignalFit
from solvus.signals.runs import runs_of
from solvus.signals.stream import Window
from solvus.storable import to_tree

if TYPE_CHECKING:
    from solvus.report.page import Page


class SignalModel(Model[SignalFit]):
    kind = "signals"

    @property
    def sensors(self) -> list[str]:
        """The columns of the table of runs that name files."""
        return self.fit.detector.rig.columns

    @property
    def feature_table(self) -> pd.DataFrame:
        """A row per feature, in their order: its name, sensor, channel and family."""
        return self.fit.detector.rig.features.copy()

    @property
    def responses(self) -> dict[str, Response]:
        response = self.fit.detector.response
        return {response.name: response} if response else {}

    @property
    def scores(self) -> pd.DataFrame:
        return pd.DataFrame([self.fit.scores], pd.Index(list(self.responses) or ["anomaly score"], name="target"))

    @property
    def leaderboard(self) -> pd.DataFrame:
        return self.fit.leaderboard

    @property
    def held_out(self) -> pd.DataFrame:
        return self.fit.held_out

    @cached_property
    def identity(self) -> str:
        """A digest of all that decides a verdict. It is the same before saving and after loading."""
        digest = hashlib.sha256()

        def add(tree: Any) -> None:
            if isinstance(tree, dict | list):
                for item in tree.values() if isinstance(tree, dict) else tree:
                    add(item)
            else:
                digest.update(tree.astype("<f8").tobytes() if isinstance(tree, np.ndarray) else repr(tree).encode())

        add(to_tree(self.fit.detector))
        return digest.hexdigest()[:12]

    def predict(self, new: TableLike, level: float = DEFAULT_LEVEL) -> pd.DataFrame:
        """A row per row of `new`, for the whole run: the target, the verdict, and `in_domain`."""
        detector, calls = self.fit.detector, {}
        recorded = self._read(new)
        for run in {id(run): run for run in recorded}.values():
            tally = Tally(detector)
            for window, call in zip(run.windows, detector.judge(run.windows, level), strict=True):
                tally.add(window, call)
            calls[id(run)] = tally.call(run.length)
        predicted = self._table([calls[id(run)] for run in recorded])
        return predicted if (index := index_of(new)) is None else predicted.set_axis(index)

    def predict_windows(self, new: TableLike, level: float = DEFAULT_LEVEL) -> pd.DataFrame:
        """A row per window: "row" (its run's position in `new`), "start" and "end" in seconds, then as `predict`."""
        recorded = self._read(new)
        calls = [call for run in recorded for call in self.fit.detector.judge(run.windows, level)]
        return _places(recorded).join(self._table(calls))

    def features(self, new: TableLike) -> pd.DataFrame:
        """A row per window, and after "row", "start" and "end" a column per feature."""
        recorded, names = self._read(new), self.fit.detector.rig.features["feature"].tolist()
        values = np.array([window.features for run in recorded for window in run.windows]).reshape(-1, len(names))
        return _places(recorded).join(pd.DataFrame(values, columns=names))

    def monitor(
        self,
        rates: Mapping[str, float] | None = None,
        offsets: Mapping[str, float] | None = None,
        speed: float | str | None = None,
        patience: float = PATIENCE,
    ) -> Monitor:
        """A monitor for one part. It waits `patience` seconds for a sensor that lags behind the others."""
        return Monitor(self.fit.detector, self.identity, rates or {}, offsets or {}, speed, patience)

    def verdict(self) -> list[str]:
        from solvus.report.signal_verdict import signal_verdict

        return signal_verdict(self.fit)

    def page(self) -> "Page":
        from solvus.report.signal_page import signal_page

        return signal_page(self.fit)

    def self_check(self) -> None:
        detector = self.fit.detector
        signs = np.ones((len(detector.rig.channels), SIGNS))
        detector.columns(detector.judge([Window(0, 1, np.zeros(len(detector.rig.features)), signs, 0, ())]))
        self.held_out, self.scores, self.leaderboard  # noqa: B018

    def _read(self, new: TableLike) -> list[Recorded]:
        """Per row. Rows that name the same files share what was read."""
        detector, table = self.fit.detector, as_table(new)
        runs = runs_of(table, self.sensors, detector.rig.offsets, None)
        recorded = read_runs(detector.rig, runs, detector.rates) if runs else []
        by_row = {row: own for run, own in zip(runs, recorded, strict=True) for row in run.rows}
        return [by_row[row] for row in table.index]

    def _table(self, calls: Sequence[Call]) -> pd.DataFrame:
        in_domain = np.array([call.verdict != NO_VERDICT for call in calls], dtype=bool)
        reasons = [call.reason if call.verdict == NO_VERDICT else "" for call in calls]
        columns = self.fit.detector.columns(calls)
        verdict = "part verdict" if "verdict" in columns else "verdict"  # the user's target may have that name
        return pd.DataFrame(
            columns | {verdict: [call.verdict for call in calls], "in_domain": in_domain, "why_outside": reasons}
        )


def _places(recorded: Sequence[Recorded]) -> pd.DataFrame:
    places = [(row, window.start, window.end) for row, run in enumerate(recorded) for window in run.windows]
    return pd.DataFrame(places, columns=["row", "start", "end"])
