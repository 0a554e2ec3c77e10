"""The result of a table's fit in plain sentences."""

import numpy as np

from solvus.learning.classes import called
from solvus.learning.leaderboard import baseline_entry, scores_of
from solvus.learning.scores import mean_range, repeat_scatter
from solvus.learning.splits import FEW_GROUPS, same_rows
from solvus.report.paper_scores import headline, paper_sentence
from solvus.report.wording import amount
from solvus.tables.limits import beyond_limits, limits_in_words
from solvus.tables.result import TableFit, TargetFit

_DOMINANT = 0.25  # of the held-out rows in one group
_GROUPS_FOR_RANGE = 4  # fewer can agree by chance, and make the score look exact


def table_verdict(fit: TableFit) -> list[str]:
    warnings = [warning for target in fit.targets if (warning := _no_better_than_guessing(target))]
    return warnings + [sentence for target in fit.targets for sentence in _sentences(target)]


def _no_better_than_guessing(fit: TargetFit) -> str:
    validation, out = fit.validation, fit.validation.held_out
    measured, predicted, baseline = fit.measured[out], validation.predicted[out], validation.baseline[out]
    if fit.classes:
        counts = np.bincount(measured)
        right = (called(predicted, baseline) == measured) - _chance(fit)
        gain, guess, loses = right / counts[measured], "guessing the class", False
    else:
        gain, guess = np.abs(baseline - measured) - np.abs(predicted - measured), "predicting the mean"
        loses = fit.scores["r2"] <= 0
    if loses or gain.mean() <= 0:
        return f'The model of "{fit.name}" does not beat {guess}. Do not rely on its predictions.'
    if mean_range(gain, fit.grouping.numbers[out])[0] <= 0:
        return f'The model of "{fit.name}" does not clearly beat {guess}: its lead is within chance.'
    return ""


def _chance(fit: TargetFit) -> float:
    """The balanced accuracy of guessing among the classes that were held out."""
    return 1 / max(len(np.unique(fit.measured[fit.validation.held_out])), 2)


def _sentences(fit: TargetFit) -> list[str]:
    scores, out = fit.scores, fit.validation.held_out
    groups = len(np.unique(fit.grouping.numbers[out]))
    guess = scores_of(fit.validation, fit.measured, baseline_entry(fit.validation))
    if fit.classes:
        sentences = [
            f"{fit.name}: balanced accuracy {scores['balanced_accuracy']:.0%} on {fit.question}. "
            f"Guessing gives {_chance(fit):.0%}. Of all rows, {scores['accuracy']:.0%} are called right."
        ]
    else:
        low, high = mean_range(np.abs(fit.validation.predicted - fit.measured)[out], fit.grouping.numbers[out])
        spread = "" if groups < _GROUPS_FOR_RANGE else f" (90% range {amount(max(low, 0), '')} to {amount(high, '')})"
        explained = "" if np.isnan(scores["r2"]) else f", R² {scores['r2']:.2f}"
        sentences = [
            f"{fit.name}: mean error {amount(scores['mae'], fit.name)}{spread}{explained} on {fit.question}. "
            f"Predicting the mean gives {amount(guess['mae'], fit.name)}.",
            f"The 90% intervals held {scores['coverage']:.0%} of the {out.sum()} held-out measurements.",
        ]
    sentences += [
        f"On {other.question}: {headline(other.scores, fit.name)} ({other.rows} rows)." for other in fit.comparisons
    ]
    if fit.papers:
        sentences.append(paper_sentence(fit.papers, fit.name))
    scatter, repeats = repeat_scatter(fit.measured, same_rows(fit.response.training))
    if repeats >= 6 and not fit.classes:
        floor = amount(scatter, fit.name)
        sentences.append(f"The {repeats} rows that repeat a setting scatter by {floor}: no model does better on those.")
    sentences += _limits(fit)
    sentences.append(f"Learned from {len(fit.rows)} rows in {fit.group_count} groups. {fit.grouping.rule}")
    largest = np.bincount(fit.grouping.numbers[out]).max() / out.sum()
    if largest > _DOMINANT and groups >= FEW_GROUPS:
        sentences.append(f"One group holds {largest:.0%} of the held-out rows, and so that share of the score.")
    if fit.group_count < FEW_GROUPS:
        widened = "probabilities are held back from certainty" if fit.classes else "intervals are widened"
        sentences.append(
            f"With only {fit.group_count} groups the score is itself uncertain, so {widened}, "
            "and fixed weights set the blend."
        )
    sentences += [
        f'The class "{name}" is not validated: it occurs in one group or fold only.' for name in fit.unvalidated_classes
    ]
    return sentences


def _limits(fit: TargetFit) -> list[str]:
    """A floor of zero goes without saying, unless a measurement lies below it."""
    response, target = fit.response, fit.response.target
    beyond = fit.rows[beyond_limits(target, response.encoding, response.training, fit.measured)] + 1
    if target.at_least in (0, -np.inf) and target.at_most == np.inf and not len(beyond):
        return []
    breach = f" Measurements beyond that: {len(beyond)}, the first in row {beyond[0]}." if len(beyond) else ""
    return [f"Predictions and intervals are kept {limits_in_words(target)}.{breach}"]
