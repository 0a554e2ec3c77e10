"""The scores of a fit of recordings, each with an interval that counts runs and groups."""

from dataclasses import replace

import numpy as np
import pandas as pd

from solvus.arrays import Array
from solvus.learning.scores import mean_range
from solvus.signals.parts import held_out_outputs
from solvus.signals.result import SignalFit
from solvus.signals.shares import Share, share

BALANCED, RECALL, FALSE_ALARMS, ERROR = "balanced accuracy", "defects caught", "false alarms", "mean error"


def main_score(fit: SignalFit, predicted: Array) -> Share:
    """Balanced accuracy, or the mean error, of held-out predictions for all windows."""
    out, decision = fit.out, fit.held_out_decision
    measured, runs, groups = fit.measured[out], fit.index.runs[out], fit.grouping.numbers[out]
    if decision.frequencies is not None:
        return share(decision.calls(predicted[out]) == measured, runs, groups, measured)
    return _error(np.abs(predicted[out] - measured), runs, groups)


def window_scores(fit: SignalFit) -> dict[str, Share]:
    assert fit.validation is not None
    out, decision = fit.out, fit.held_out_decision
    outputs, measured = held_out_outputs(fit.validation)[out], fit.measured[out]
    runs, groups = fit.index.runs[out], fit.grouping.numbers[out]
    flags = decision.flags(outputs) if decision.knows_defects else None
    scores = _scores(fit, decision.calls(outputs), flags, measured, runs, groups)
    if decision.frequencies is not None and fit.index.hits.any():
        right, has_hits = decision.calls(outputs) == measured, fit.index.hits[out] > 0
        for name, own in (("with a hit", has_hits), ("without a hit", ~has_hits)):
            scores[f"accuracy {name}"] = share(right[own], runs[own], groups[own])
    return scores


def run_scores(fit: SignalFit) -> dict[str, Share]:
    parts = fit.parts
    assert parts is not None
    flags = parts.flags if fit.detector.decision.knows_defects else None
    return _scores(fit, parts.calls, flags, parts.measured, parts.runs, fit.groups_of(parts.runs))


def doubted_share(fit: SignalFit) -> Share:
    """Of held-out runs, those that were unlike the others."""
    doubted = fit.doubted_runs
    runs = doubted.index.to_numpy()
    return share(doubted.to_numpy(), runs, fit.groups_of(runs))


def trade_off(fit: SignalFit) -> pd.DataFrame:
    """Recall and false alarms of held-out parts at each threshold."""
    assert fit.parts is not None
    decision = replace(fit.detector.decision, threshold=None)
    risk, is_defect = decision.risk(fit.parts.outputs), decision.is_defect(fit.parts.measured)
    thresholds = np.unique(np.quantile(risk, np.linspace(0, 1, 200), method="nearest"))
    flags = pd.DataFrame(risk[:, None] >= thresholds)
    rates = {f"{RECALL} (%)": flags[is_defect].mean() * 100, f"{FALSE_ALARMS} (%)": flags[~is_defect].mean() * 100}
    return pd.DataFrame({"threshold": thresholds, **rates})


def _scores(
    fit: SignalFit, calls: Array, flags: Array | None, measured: Array, runs: Array, groups: Array
) -> dict[str, Share]:
    decision = fit.detector.decision
    if decision.frequencies is None:
        scores = {ERROR: _error(np.abs(calls - measured), runs, groups)}
    else:
        right = calls == measured
        scores = {BALANCED: share(right, runs, groups, measured), "accuracy": share(right, runs, groups)}
    if flags is not None:
        is_defect = decision.is_defect(measured)
        for name, own in ((RECALL, is_defect), (FALSE_ALARMS, ~is_defect)):
            scores[name] = share(flags[own], runs[own], groups[own])
    return scores


def _error(errors: Array, runs: Array, groups: Array) -> Share:
    low, high = mean_range(errors, groups)
    return Share(float(errors.mean()), max(low, 0), high, len(np.unique(runs)))
