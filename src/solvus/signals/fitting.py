"""Fit a model of recordings, and gather the evidence for its report."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from solvus.arrays import Array, Indices
from solvus.columns.encoding import Column, Encoding
from solvus.columns.target import Response, Target
from solvus.errors import SolvusError
from solvus.learning.classes import ClassCalibration
from solvus.learning.learn import Task, learn
from solvus.learning.paper_validation import paper_scores
from solvus.learning.splits import grouped_folds
from solvus.signals.candidates import layout_of, window_candidates
from solvus.signals.confounding import Confounder, confounders, suspects
from solvus.signals.decision import Decision
from solvus.signals.detector import Detector
from solvus.signals.features import CONVOLUTIONS
from solvus.signals.novelty import fit_novelty
from solvus.signals.parts import fit_parts, part_labels
from solvus.signals.result import SignalFit
from solvus.signals.rig import Rig
from solvus.signals.selection import Selection
from solvus.signals.training import Training, read_training

_KEPT_WINDOWS = 300  # in the model, as the background of explanations and for the width of intervals
_MOST_COMPARED = 8


def fit_recordings(selection: Selection) -> SignalFit:
    options, target, training = selection.options, selection.target, read_training(selection)
    rig, samples, runs = training.rig, training.samples, training.index.runs
    folds = grouped_folds(samples, options.seed)
    if target is None:
        return _with_novelty(selection, training, folds, rig, selection.decision, None)
    task = _task(selection, training, target, rig.features)
    estimator, validation = learn(task, samples, folds)
    papers = paper_scores(task, samples, estimator) if options.paper_validation else ()
    decision = selection.decision
    if isinstance(estimator.calibration, ClassCalibration):
        decision = replace(decision, frequencies=estimator.calibration.frequencies)
    decision, parts = fit_parts(decision, validation, samples.y, runs, (options.recall, options.false_alarms))
    if samples.layout.derived and not any(name.endswith(CONVOLUTIONS) for name in estimator.names):
        rig = rig.without_convolutions()
    some = samples.x[:: -(-len(samples) // _KEPT_WINDOWS), : len(rig.features)]
    kept = replace(estimator.neighbourhood, x=some.astype(np.float32))
    encoding = Encoding(tuple(Column(name) for name in rig.features["feature"]))
    response = Response(target, encoding, replace(estimator, neighbourhood=kept))
    fit = _with_novelty(selection, training, folds, rig, decision, response)
    alone = tuple(_each_alone(selection, training, target, folds)) if options.compare_sensors else ()
    confounded = _confounders(selection, training, fit)
    return replace(fit, validation=validation, parts=parts, alone=alone, confounders=confounded, papers=papers)


def _with_novelty(
    selection: Selection, training: Training, folds: Indices, rig: Rig, decision: Decision, response: Response | None
) -> SignalFit:
    options, samples, index = selection.options, training.samples, training.index
    groups = rig.features.groupby(["channel", "family"], sort=False)
    parts = {f"{channel} ({family})": own.index.to_numpy() for (channel, family), own in groups}
    novelty, anomaly = fit_novelty(samples, folds, index.runs, parts, None if response else options.false_alarms)
    detector = Detector(rig, training.health, novelty, decision, response, dict(options.rates))
    return SignalFit(
        detector, index, training.grouping, samples.y, folds, anomaly,
        recall=options.recall, false_alarms=options.false_alarms,
    )  # fmt: skip


def _task(selection: Selection, training: Training, target: Target, features: pd.DataFrame) -> Task:
    options = selection.options
    if options.hit_classes and not (target.classes and any(one.kind == "hits" for one in training.rig.sensors)):
        raise SolvusError('"hit_classes" needs a target of classes, and a sensor with hits.')
    candidates = window_candidates(options.models, features, training.samples, options.effort, options.hit_classes)
    return Task(candidates, options.seed, limits=lambda x: (float(target.at_least), np.inf))


def _each_alone(
    selection: Selection, training: Training, target: Target, folds: Indices
) -> Iterator[tuple[str, Array]]:
    """The same fit on the same folds, from one sensor at a time. The channels of a sole sensor are compared instead."""
    features, samples = training.rig.features, training.samples
    by = "sensor" if features["sensor"].nunique() > 1 else "channel"
    if 1 < features[by].nunique() <= _MOST_COMPARED:
        for name, own in features.groupby(by, sort=False):
            part = replace(samples, x=samples.x[:, own.index], layout=layout_of(own))
            task = _task(selection, replace(training, samples=part), target, own.reset_index(drop=True))
            yield str(name), learn(task, part, folds)[1].predicted


def _confounders(selection: Selection, training: Training, fit: SignalFit) -> tuple[Confounder, ...]:
    numbers, first = np.unique(training.index.runs, return_index=True)
    runs = [selection.runs[number] for number in numbers]
    table = selection.table.loc[training.index.rows[first]].reset_index(drop=True)
    y = part_labels(fit.detector.decision, fit.measured, training.index.runs)
    found = suspects(table, runs, selection.settings, training.rates.iloc[numbers].reset_index(drop=True))
    return tuple(confounders(found, y, training.samples.classes, fit.folds[first], selection.options.seed))
