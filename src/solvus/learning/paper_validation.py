"""The validation that papers often report: shuffled units, and the training set. Neither scores an unseen group."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from solvus.arrays import Array, Mask
from solvus.learning.classes import ClassCalibration
from solvus.learning.estimator import Estimator
from solvus.learning.learn import Task
from solvus.learning.parallel import run_all
from solvus.learning.predictors import fit_constant
from solvus.learning.samples import Samples
from solvus.learning.scores import Scores, class_scores, number_scores
from solvus.learning.splits import ALWAYS_TRAINED, FOLDS, first_folds, grouped_folds
from solvus.learning.validation import attempt, cross_validate
from solvus.storable import storable

SHUFFLED, TRAINING, BLEND = "shuffled", "training set", "blend"


@storable("paper score")
@dataclass(frozen=True)
class PaperScore:
    plan: str  # SHUFFLED or TRAINING
    model: str  # a candidate's name, or BLEND
    predicted: Array  # NaN for the units that were not scored
    units: int
    scores: Scores


def paper_scores(
    task: Task, samples: Samples, estimator: Estimator | None = None, *, once: bool = False
) -> tuple[PaperScore, ...]:
    """Each candidate's scores under both plans, after those of the estimator's blend. One that fails is left out.

    The shuffled plan pools five 80:20 splits; `once` makes one of them.
    """
    folds = grouped_folds(replace(samples, groups=np.arange(len(samples))), task.seed, FOLDS)
    folds = first_folds(folds, 1) if once else folds
    entries = cross_validate(task.candidates, samples, folds, task.seed, "Validating on shuffled data")
    shuffled = {entry.name: entry.predicted for entry in entries}
    return (
        *_scored(SHUFFLED, shuffled, folds != ALWAYS_TRAINED, task, samples, estimator),
        *_scored(
            TRAINING, _on_training_set(task, samples, estimator), np.full(len(samples), True), task, samples, estimator
        ),
    )


def scores_under(plan: str, papers: Sequence[PaperScore]) -> dict[str, Scores]:
    return {paper.model: paper.scores for paper in papers if paper.plan == plan}


def _on_training_set(task: Task, samples: Samples, estimator: Estimator | None) -> dict[str, Array | None]:
    fitted = dict(zip(estimator.names, estimator.blend.parts, strict=True)) if estimator else {}
    unfitted = [candidate for candidate in task.candidates if candidate.name not in fitted]
    tasks = [partial(attempt, candidate, samples, task.seed, samples.x) for candidate in unfitted]
    attempts = iter(run_all(tasks, "Scoring the training set") if tasks else [])
    return {
        name: fitted[name].predict(samples.x) if name in fitted else next(attempts).predicted
        for name in (candidate.name for candidate in task.candidates)
    }


def _scored(
    plan: str,
    by_model: dict[str, Array | None],
    scored: Mask,
    task: Task,
    samples: Samples,
    estimator: Estimator | None,
) -> list[PaperScore]:
    limits = task.limits(samples.x)
    raw = {name: predicted for name, predicted in by_model.items() if predicted is not None}
    lines = raw if samples.classes else {name: np.clip(predicted, *limits) for name, predicted in raw.items()}
    if estimator and set(estimator.names) <= set(raw):
        mean = np.tensordot(estimator.blend.weights, np.array([raw[name] for name in estimator.names]), axes=1)
        calibration = estimator.calibration
        blend = calibration.apply(mean) if isinstance(calibration, ClassCalibration) else np.clip(mean, *limits)
        lines = {BLEND: blend, **lines}
    judge: Callable[[Array, Array], Scores] = number_scores
    if samples.classes:
        judge = partial(class_scores, frequencies=fit_constant(samples, task.seed).value)
    return [
        PaperScore(plan, name, predicted, int(scored.sum()), judge(predicted[scored], samples.y[scored]))
        for name, predicted in lines.items()
    ]
