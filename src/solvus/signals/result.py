"""A fit of recordings as it is stored, and its scores as tables."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from solvus.arrays import Array, Indices, Mask
from solvus.columns.groups import Grouping
from solvus.columns.target import Target
from solvus.learning.leaderboard import leaderboard, scores_of
from solvus.learning.paper_validation import PaperScore
from solvus.learning.scores import Scores
from solvus.learning.validation import Validation
from solvus.signals.confounding import Confounder
from solvus.signals.decision import Decision
from solvus.signals.detector import ANOMALY, Detector
from solvus.signals.parts import Parts
from solvus.storable import storable


@storable("window index")
@dataclass(frozen=True)
class WindowIndex:
    """Where each training window comes from."""

    runs: Indices
    rows: Indices  # of its run in the user's table
    starts: Array
    ends: Array
    hits: Indices


@storable("signal fit")
@dataclass(frozen=True)
class SignalFit:
    detector: Detector
    index: WindowIndex
    grouping: Grouping  # per window
    measured: Array  # numbers or class codes; zeros where all runs are sound
    folds: Indices
    anomaly: Array  # held-out scores
    validation: Validation | None = None
    parts: Parts | None = None
    alone: tuple[tuple[str, Array], ...] = ()  # the held-out predictions from each sensor, or channel, by itself
    confounders: tuple[Confounder, ...] = ()
    papers: tuple[PaperScore, ...] = ()
    recall: float | None = None  # what the threshold was chosen for
    false_alarms: float | None = None

    @property
    def target(self) -> Target | None:
        return self.detector.response.target if self.detector.response else None

    @property
    def out(self) -> Mask:
        """The windows that were held out."""
        return self.folds >= 0

    @property
    def run_count(self) -> int:
        return len(np.unique(self.index.runs))

    @property
    def group_count(self) -> int:
        return len(np.unique(self.grouping.numbers))

    def groups_of(self, runs: Indices) -> Indices:
        return self.grouping.numbers[np.searchsorted(self.index.runs, runs)]

    @property
    def held_out_decision(self) -> Decision:
        """The likeliest class, relative to the frequencies in each held-out window's own training folds."""
        assert self.validation is not None
        frequencies = None if self.detector.decision.frequencies is None else self.validation.baseline[self.out]
        return replace(self.detector.decision, frequencies=frequencies, threshold=None)

    @property
    def doubted_runs(self) -> pd.Series:
        """For each held-out run, whether it was unlike the runs of the other folds."""
        return pd.Series(self.anomaly[self.out] > 1).groupby(self.index.runs[self.out]).any()

    @property
    def unvalidated_classes(self) -> list[str]:
        classes = self.target.classes if self.target else ()
        return [name for code, name in enumerate(classes) if len(np.unique(self.folds[self.measured == code])) < 2]

    @property
    def scores(self) -> Scores:
        if self.validation is None or self.parts is None:
            return {"false_alarms": float(self.doubted_runs.mean())}
        scores, parts, decision = scores_of(self.validation, self.measured), self.parts, self.detector.decision
        if decision.frequencies is not None:
            scores["run_accuracy"] = float(np.mean(parts.calls == parts.measured))
        if decision.knows_defects:
            flags, is_defect = pd.Series(parts.flags), decision.is_defect(parts.measured)
            scores |= {"recall": flags[is_defect].mean(), "false_alarms": flags[~is_defect].mean()}
        return scores

    @property
    def leaderboard(self) -> pd.DataFrame:
        if self.validation is None:
            return pd.DataFrame([{"model": "distance from sound runs", **self.scores, "failure": ""}])
        return pd.DataFrame(leaderboard(self.validation, self.measured))

    @property
    def held_out(self) -> pd.DataFrame:
        """Each window's fold and held-out prediction. Windows that always stayed in training have neither."""
        index, out, target, validation = self.index, self.out, self.target, self.validation
        numbers, labels = self.grouping.numbers, np.array(self.grouping.labels, dtype=object)
        rows = pd.DataFrame({
            "row": index.rows + 1, "start": index.starts, "end": index.ends,
            "group": labels[numbers] if len(labels) else numbers + 1,
            "fold": pd.Series(self.folds + 1, dtype="Int64").where(out),
        })  # fmt: skip
        if target and validation and target.classes:
            calls = pd.DataFrame(target.columns(validation.predicted[out], validation.baseline[out]), rows.index[out])
            rows["measured"] = target.column.original(self.measured)
            rows = rows.join(calls.rename(columns={target.name: "predicted"}))
        elif validation:
            rows = rows.assign(
                measured=self.measured, predicted=validation.predicted, lower=validation.lower, upper=validation.upper
            )
        return rows.assign(**{ANOMALY: self.anomaly})
