"""The result of a fit of recordings in plain sentences."""

import numpy as np

from solvus.learning.splits import FEW_GROUPS
from solvus.report import signal_scores as scores
from solvus.report.paper_scores import paper_sentence
from solvus.report.wording import amount
from solvus.signals.confounding import DAY
from solvus.signals.result import SignalFit
from solvus.signals.shares import Share


def signal_verdict(fit: SignalFit) -> list[str]:
    if fit.target is None:
        first = [
            f"Anomaly score, from sound runs only: false alarms on {scores.doubted_share(fit)} of the held-out runs.",
            "How many defects it catches is unknown, since it has seen none. Test it on defective welds.",
        ]
    else:
        first = [*_confounding(fit), *_no_better_than_guessing(fit), *_accuracy(fit), *_parts(fit), *_fusion(fit)]
        if fit.papers:
            first.append(paper_sentence(fit.papers, fit.target.name, "windows"))
        doubted = scores.doubted_share(fit).value
        first.append(f"{doubted:.0%} of the held-out runs were unlike the others, and would get no verdict.")
    windows = f"{len(fit.measured)} windows of " if fit.detector.rig.clock.window else ""
    last = [f"Learned from {windows}{fit.run_count} runs in {fit.group_count} groups. {fit.grouping.rule}"]
    if fit.group_count < FEW_GROUPS and fit.target:
        last.append(
            f"With only {fit.group_count} groups the score is itself uncertain, and fixed weights set the blend."
        )
    last += [f'The class "{name}" is not validated: it occurs in one group only.' for name in fit.unvalidated_classes]
    return first + last


def _confounding(fit: SignalFit) -> list[str]:
    strong = [one for one in fit.confounders if one.is_strong]
    settings = [one for one in strong if one.name != DAY][:1]
    assert fit.target is not None
    sentences = []
    for one in [one for one in strong if one.name == DAY] + settings:
        score = f"balanced accuracy {one.score:.0%}" if fit.target.classes else f"R² {one.score:.2f}"
        if one.name != DAY:
            advice = "The model may recognise the set-up and not the defect. Record both outcomes under one set-up."
        elif one.held_apart:
            advice = "Validation holds out whole days, but whatever else changed between them is learned with it."
        else:
            advice = "The score below may only show that days can be told apart. Group the runs by day."
        sentences.append(
            f'Caution: without any sensor, "{fit.target.name}" is predicted by {one.name} alone ({score}). {advice}'
        )
    return sentences


def _no_better_than_guessing(fit: SignalFit) -> list[str]:
    assert fit.target is not None and fit.validation is not None
    score = scores.main_score(fit, fit.validation.predicted)
    if fit.target.classes:
        chance, guess = 1 / max(len(np.unique(fit.measured[fit.out])), 2), "guessing the class"
        loses, unclear = score.value <= chance, score.lower <= chance
    else:
        mean, guess = scores.main_score(fit, fit.validation.baseline).value, "predicting the mean"
        loses, unclear = score.value >= mean, score.upper >= mean
    if loses:
        return [f'The model of "{fit.target.name}" does not beat {guess}. Do not rely on its predictions.']
    return [f'The model of "{fit.target.name}" does not clearly beat {guess} on so few groups.'] * unclear


def _accuracy(fit: SignalFit) -> list[str]:
    assert fit.target is not None and fit.validation is not None
    name, unit = fit.target.name, "window" if fit.detector.rig.clock.window else "run"
    score = scores.main_score(fit, fit.validation.predicted)
    where = f"on a new {fit.grouping.noun} that the model has not seen"
    where = where if unit == fit.grouping.noun else f"per {unit} {where}"
    if fit.target.classes:
        chance = 1 / max(len(np.unique(fit.measured[fit.out])), 2)
        return [f"{name}: balanced accuracy {score} {where}. Guessing gives {chance:.0%}."]
    mean = scores.main_score(fit, fit.validation.baseline).value
    return [
        f"{name}: mean error {_amounts(score, name)} {where}. Predicting the mean gives {amount(mean, name)}.",
        f"The 90% intervals held {fit.scores['coverage']:.0%} of the held-out measurements.",
    ]


def _parts(fit: SignalFit) -> list[str]:
    per_run, decision = scores.run_scores(fit), fit.detector.decision
    if not decision.knows_defects:
        has_windows = fit.detector.rig.clock.window and scores.BALANCED in per_run
        return [f"Per run: balanced accuracy {per_run[scores.BALANCED]}."] if has_windows else []
    caught, alarms = per_run[scores.RECALL], per_run[scores.FALSE_ALARMS]
    sentences = [
        f"Of {own.runs} {kind} parts, {own} were {fate}." if own.runs else f"No {kind} part could be held out."
        for own, kind, fate in ((caught, "defective", "caught"), (alarms, "sound", "rejected"))
    ]
    if decision.threshold is not None:
        aim = f"a recall of {fit.recall:.3g}" if fit.recall else f"false alarms of {fit.false_alarms:.3g}"
        sentences.append(f"For {aim}, a part is rejected from a defect probability of {decision.threshold:.3g}.")
        miss, own = (1 - fit.recall, caught) if fit.recall else (fit.false_alarms or 1, alarms)
        if own.runs < (needed := int(np.ceil(1 / miss - 1e-9)) - 1):
            sentences.append(f"That rate is not assured: it takes {needed} such parts, and there are {own.runs}.")
    return [" ".join(sentences)]


def _fusion(fit: SignalFit) -> list[str]:
    if not fit.alone or fit.target is None or fit.validation is None:
        return []
    alone = {name: scores.main_score(fit, predicted).value for name, predicted in fit.alone}
    best = (max if fit.target.classes else min)(alone, key=lambda name: alone[name])
    values = (alone[best], scores.main_score(fit, fit.validation.predicted).value)
    own, fused = (f"{value:.0%}" if fit.target.classes else amount(value, fit.target.name) for value in values)
    return [f'The best sensor alone is "{best}", with {own}; all together give {fused}.']


def _amounts(score: Share, name: str) -> str:
    return f"{amount(score.value, name)} (90% range {amount(score.lower, '')} to {amount(score.upper, '')})"
