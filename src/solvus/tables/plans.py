"""How a table is validated: the main plan of folds, and the scores that are shown beside its score."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from solvus.arrays import Indices, Mask
from solvus.columns.cells import as_labels
from solvus.columns.groups import Grouping, label_numbers
from solvus.errors import SolvusError
from solvus.learning import splits
from solvus.learning.estimator import Estimator
from solvus.learning.leaderboard import scores_of
from solvus.learning.learn import Task, hold_out, learn, validate_blend
from solvus.learning.samples import Samples
from solvus.learning.scores import class_scores, number_scores
from solvus.learning.validation import Validation
from solvus.tables.options import TableOptions
from solvus.tables.result import Comparison
from solvus.tables.selection import LEAVE_ONE_GROUP_OUT, rows_where

# A comparison stops after the fold that brings it to this many held-out rows. Sources differ more than settings do.
_KNOWN_GROUP_ROWS = 150
_SOURCE_ROWS = 2000


def learn_as_planned(
    task: Task, samples: Samples, table: pd.DataFrame, grouping: Grouping, options: TableOptions
) -> tuple[Estimator, Validation, str, list[Comparison]]:
    """The model, its validation, the question that this answers, and the scores for other questions."""
    unseen = _unseen(grouping)
    held_out = None if options.hold_out is None else _held_out(samples, table, options.hold_out, options.seed)
    folds = _folds(samples, table, options)
    estimator, validation = learn(task, samples, folds)
    question, comparisons = _honest(unseen, samples.groups, folds, f'your folds in "{options.folds}"'), []
    if held_out is not None:
        grouped, validation = validation, hold_out(task, samples, held_out)
        weighted = (replace(a, weight=b.weight) for a, b in zip(validation.entries, grouped.entries, strict=True))
        validation = replace(validation, entries=tuple(weighted))
        comparisons.append(Comparison(unseen, int(grouped.held_out.sum()), scores_of(grouped, samples.y)))
        which = f"the rows where {options.hold_out}" if isinstance(options.hold_out, str) else "a held-out share"
        question = _honest(f"{unseen} ({which})", samples.groups, validation.folds, which)
    for other, plan, counted in _other_plans(samples, table, grouping, options, folds):
        predicted = validate_blend(task, estimator, samples, plan, f"Scoring on {other}")[counted]
        if counted.any() and np.isfinite(predicted).all():
            measured, frequencies = samples.y[counted], getattr(estimator.calibration, "frequencies", None)
            scores = (
                number_scores(predicted, measured)
                if frequencies is None
                else class_scores(predicted, measured, frequencies)
            )
            comparisons.append(Comparison(other, len(measured), scores))
    return estimator, validation, question, comparisons


def _unseen(grouping: Grouping) -> str:
    return f"a new {grouping.noun} that the model has not seen"


def _honest(unseen: str, groups: Indices, folds: Indices, plan: str) -> str:
    """A plan that splits groups must not pass for one that holds them out."""
    split = splits.split_groups(groups, folds)
    return f"{plan}, with {split} of the groups also in training (so not on unseen groups)" if split else unseen


def _folds(samples: Samples, table: pd.DataFrame, options: TableOptions) -> Indices:
    if not isinstance(options.folds, str):
        return splits.grouped_folds(samples, options.seed, options.folds)
    if options.folds == LEAVE_ONE_GROUP_OUT:
        return splits.grouped_folds(samples, options.seed, samples.group_count)
    cells = table[options.folds]
    folds = pd.factorize(cells if pd.api.types.is_numeric_dtype(cells) else as_labels(cells), sort=True)[0]
    if len(splits.fold_numbers(folds)) < 2:  # a blank becomes -1, which always trains
        raise SolvusError(f'The column "{options.folds}" must hold at least two different folds.')
    return splits.keep_classes_trainable(samples, folds)


def _held_out(samples: Samples, table: pd.DataFrame, which: float | str, seed: int) -> Mask:
    rows = rows_where(table, which) if isinstance(which, str) else splits.held_out_groups(samples.groups, which, seed)
    if not rows.any():
        raise SolvusError(f'No measured row meets the condition "{which}", so nothing can be held out.')
    if samples.classes and (lost := ~np.isin(samples.y, samples.y[~rows])).any():
        rows = rows & ~np.isin(samples.groups, samples.groups[lost])  # a random share gives such groups back
        if isinstance(which, str) or not rows.any():
            raise SolvusError(f'Holding out "{which}" leaves no row of one of the classes to learn from.')
    if len(np.unique(samples.groups[~rows])) < 2:
        raise SolvusError(f'Holding out "{which}" leaves fewer than two groups to learn from.')
    return rows


def _other_plans(
    samples: Samples, table: pd.DataFrame, grouping: Grouping, options: TableOptions, main: Indices
) -> Iterator[tuple[str, Indices, Mask]]:
    """Per question: its folds, and the rows that count toward it."""
    if splits.split_groups(samples.groups, main):  # the user's own folds leave the usual question open
        folds = splits.grouped_folds(samples, options.seed)
        yield _unseen(grouping), folds, folds != splits.ALWAYS_TRAINED
    settings = splits.same_rows(samples.x)
    if splits.split_groups(samples.groups, settings):
        folds = splits.grouped_folds(replace(samples, groups=settings), options.seed, splits.FOLDS)
        folds, known = splits.first_folds(folds, _KNOWN_GROUP_ROWS), np.zeros(len(samples), dtype=bool)
        for fold in splits.fold_numbers(folds):
            known |= (folds == fold) & np.isin(samples.groups, samples.groups[folds != fold])
        yield f"a new setting of a known {grouping.noun}", folds, known
    if options.source and options.source != options.group:
        sources = replace(samples, groups=label_numbers(table[options.source]))
        if sources.group_count > 1:
            folds = splits.first_folds(splits.grouped_folds(sources, options.seed, splits.FOLDS), _SOURCE_ROWS)
            yield f'a new source ("{options.source}")', folds, folds != splits.ALWAYS_TRAINED
