"""How the windows of a part add up to its verdict. The rule is chosen on held-out runs, and validated like the rest."""

from dataclasses import dataclass, replace

import numpy as np

from solvus.arrays import Array, Indices, Mask
from solvus.learning.splits import ALWAYS_TRAINED, FOLDS
from solvus.learning.validation import Validation
from solvus.signals.decision import Decision, threshold_for
from solvus.storable import storable


@storable("parts")
@dataclass(frozen=True)
class Parts:
    """A row per held-out run. Each was called by a rule that was chosen without its fold."""

    runs: Indices
    measured: Array
    outputs: Array
    calls: Array
    flags: Mask  # called defective


def held_out_outputs(validation: Validation) -> Array:
    if validation.lower is None or validation.upper is None:
        return validation.predicted
    return np.column_stack([validation.predicted, validation.lower, validation.upper])


def fit_parts(
    decision: Decision, validation: Validation, y: Array, runs: Indices, rates: tuple[float | None, float | None]
) -> tuple[Decision, Parts]:
    """`rates` are the recall or the share of false alarms that the threshold is to meet.

    Where a label holds for a whole run, the shortest stretch that errs no more often than the mean of all windows
    decides, so that a local defect is not averaged away.
    """
    members = [own for own in _by_run(np.arange(len(runs)), runs) if validation.folds[own[0]] != ALWAYS_TRAINED]
    first, outputs = np.array([own[0] for own in members]), held_out_outputs(validation)
    folds = np.unique(validation.folds[first], return_inverse=True)[1] % (2 * FOLDS)
    frequencies = None if decision.frequencies is None else validation.baseline[first]
    measured = np.array([_label(decision, y[own]) for own in members])
    is_defect = decision.is_defect(measured)

    def rule_for(parts: Mask | int, rule: Decision) -> Decision:
        return replace(rule, frequencies=None if frequencies is None else frequencies[parts])

    stretches = [decision.stretch]
    if decision.knows_defects and frequencies is not None and not decision.stretch:
        longest = max(map(len, members))
        stretches = [*(2**power for power in range(longest.bit_length()) if 2**power < longest), longest]
    pooled = {
        stretch: np.array([
            rule_for(at, replace(decision, stretch=stretch)).pooled(outputs[own]) for at, own in enumerate(members)
        ])
        for stretch in stretches
    }  # fmt: skip

    def chosen(parts: Mask) -> Decision:
        rule = rule_for(parts, decision)
        errors = [np.sum(rule.flags(pooled[own][parts]) != is_defect[parts]) for own in stretches[:-1]]
        as_mean = np.sum(rule.flags(pooled[stretches[-1]][parts]) != is_defect[parts]) if errors else 0
        stretch = next((own for own, count in zip(stretches, errors, strict=False) if count <= as_mean), stretches[-1])
        threshold = threshold_for(rule.risk(pooled[stretch][parts]), is_defect[parts], *rates) if any(rates) else None
        return replace(decision, stretch=stretch, threshold=threshold)

    result = Parts(runs[first], measured, pooled[stretches[0]].copy(), measured.copy(), np.zeros(len(first), bool))
    for fold in np.unique(folds):
        own = folds == fold
        rule = rule_for(own, chosen(~own))
        result.outputs[own] = pooled[rule.stretch][own]
        result.calls[own] = rule.calls(result.outputs[own])
        result.flags[own] = decision.knows_defects and rule.flags(result.outputs[own])
    return chosen(np.ones(len(first), dtype=bool)), result


def part_labels(decision: Decision, y: Array, runs: Indices) -> Array:
    return np.array([_label(decision, own) for own in _by_run(y, runs)])


def _by_run(values: Array, runs: Indices) -> list[Array]:
    return np.split(values, np.flatnonzero(np.diff(runs)) + 1)


def _label(decision: Decision, y: Array) -> float:
    """Of a whole part: its commonest defect, if it has one."""
    bad = y[decision.is_defect(y)] if decision.knows_defects else y[:0]
    if decision.frequencies is None:
        return float((bad if len(bad) else y).mean())
    return int(np.bincount(bad if len(bad) else y).argmax())
