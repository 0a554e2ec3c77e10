"""A fitted table as it is stored, and its scores as tables."""

from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
import pandas as pd

from solvus.arrays import Array, Indices
from solvus.columns.groups import Grouping
from solvus.columns.target import Response
from solvus.learning.leaderboard import leaderboard, scores_of
from solvus.learning.learning_curve import LearningCurve, learning_curve
from solvus.learning.paper_validation import BLEND, SHUFFLED, TRAINING, PaperScore, scores_under
from solvus.learning.samples import Samples
from solvus.learning.scores import Scores
from solvus.learning.validation import Validation
from solvus.storable import storable


@storable("comparison")
@dataclass(frozen=True)
class Comparison:
    """The score for another question than the main one."""

    question: str
    rows: int
    scores: Scores


@storable("target fit")
@dataclass(frozen=True)
class TargetFit:
    response: Response
    rows: Indices  # positions in the user's table
    measured: Array  # numbers, or class codes
    grouping: Grouping
    question: str  # what the score answers, to follow "error on"
    validation: Validation
    comparisons: tuple[Comparison, ...] = ()
    papers: tuple[PaperScore, ...] = ()

    @property
    def name(self) -> str:
        return self.response.name

    @property
    def classes(self) -> tuple[str, ...]:
        return self.response.target.classes

    @property
    def group_count(self) -> int:
        return len(np.unique(self.grouping.numbers))

    @property
    def scores(self) -> Scores:
        return scores_of(self.validation, self.measured)

    @property
    def held_out_scores(self) -> pd.DataFrame:
        return pd.DataFrame(leaderboard(self.validation, self.measured))

    @property
    def leaderboard(self) -> pd.DataFrame:
        """The papers' scores, if they were asked for, stand beside the score that they would be mistaken for."""
        board = self.held_out_scores
        score = "balanced_accuracy" if self.classes else "mae"
        for plan, label in ((TRAINING, TRAINING), (SHUFFLED, "shuffled rows")):
            if scores := scores_under(plan, self.papers):
                column = board["model"].map({model: own[score] for model, own in scores.items()})
                board.insert(board.columns.get_loc(score) + 1, f"{score} ({label})", column)
        return board

    @property
    def predictions(self) -> dict[str, Array]:
        """The held-out predictions of the blend, then of each candidate that did not fail, from best to worst."""
        known = {entry.name: entry.predicted for entry in self.validation.entries if entry.predicted is not None}
        return {BLEND: self.validation.predicted} | {
            name: known[name] for name in self.held_out_scores["model"] if name in known
        }

    def paper_predictions(self, plan: str) -> dict[str, Array]:
        return {paper.model: paper.predicted for paper in self.papers if paper.plan == plan}

    def judged_by(self, candidate: str) -> "TargetFit":
        """The same fit with one candidate's held-out values and intervals in the place of the blend's."""
        entry = next(entry for entry in self.validation.entries if entry.name == candidate)
        predicted, reach = np.asarray(entry.predicted), np.asarray(entry.half_width)
        limits = self.response.target.limits(self.response.encoding, self.response.training)
        lower, upper = np.clip([predicted - reach, predicted + reach], *limits)
        return replace(self, validation=replace(self.validation, predicted=predicted, lower=lower, upper=upper))

    @cached_property
    def learning_curve(self) -> LearningCurve | None:
        """It takes further fits, so it waits until a report asks for it."""
        encoding, x = self.response.encoding, self.response.estimator.neighbourhood.x
        samples = Samples(x, self.measured, self.grouping.numbers, encoding.layout, len(self.classes))
        return learning_curve(samples, partial(self.response.target.limits, encoding))

    @property
    def unvalidated_classes(self) -> list[str]:
        """Classes that were never held out while others of their kind were in training."""
        folds = self.validation.folds
        return [name for code, name in enumerate(self.classes) if len(np.unique(folds[self.measured == code])) < 2]

    @property
    def held_out(self) -> pd.DataFrame:
        """Each row's fold and held-out prediction. Rows that always stayed in training have neither."""
        validation, target, out = self.validation, self.response.target, self.validation.held_out
        labels = np.array(self.grouping.labels, dtype=object) if self.grouping.labels else None
        rows = pd.DataFrame({
            "row": self.rows + 1,
            "group": self.grouping.numbers + 1 if labels is None else labels[self.grouping.numbers],
            "fold": pd.Series(validation.folds + 1, dtype="Int64").where(out),
            "measured": target.column.original(self.measured) if self.classes else self.measured,
        })  # fmt: skip
        if not self.classes:
            return rows.assign(predicted=validation.predicted, lower=validation.lower, upper=validation.upper)
        called = pd.DataFrame(target.columns(validation.predicted[out], validation.baseline[out]), np.flatnonzero(out))
        return rows.join(called.rename(columns={self.name: "predicted"}))


@storable("table fit")
@dataclass(frozen=True)
class TableFit:
    targets: tuple[TargetFit, ...]
