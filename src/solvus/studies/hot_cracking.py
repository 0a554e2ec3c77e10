"""The hot-cracking study: cracks in laser-welded aluminium from three sensors, on simulated recordings."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import solvus
from solvus.arrays import Array
from solvus.formats.sheets import write_table
from solvus.learning.paper_validation import BLEND, SHUFFLED
from solvus.report.page import Figure, Section, Table
from solvus.report.score_figures import confusion_matrix
from solvus.report.signal_page import fusion_figures
from solvus.signals.result import SignalFit
from solvus.studies.demos import Outcome
from solvus.studies.hot_cracking_simulator import GAIN, SENSORS, simulate
from solvus.studies.study import Study

_READING: dict[str, Any] = {
    "target": "state", "sensors": list(SENSORS), "window": 0.5, "span": [0.5, 4.5], "features": ["paper"],
    "stretches": ["from (mm)", "to (mm)"], "speed": "1 m/min",
    "hits": {"emission": {"idle": "recordings/idle.flac", "gain": GAIN}},
}  # fmt: skip
_SHORT_SEARCH = "genetic-network(generations=2, population=4, trials=8, layers=2, epochs=50..100, batch=16, folds=2)"


def demo(folder: Path, full: bool) -> Outcome:
    data = write_table(simulate(folder / "recordings"), folder / "simulated-welds.csv")
    networks = ["crack-network", "genetic-network" if full else _SHORT_SEARCH]
    options = _READING | {"models": networks, "hit_classes": True, "paper_validation": True, "compare_sensors": False}
    study = Study(kind="signals", data=data, simulated=True, fit=options)
    model, default = study.run(), solvus.fit_signals(data, **_READING)
    scores = _scores(model.fit, default.fit)
    caption = (
        "Shuffling puts windows of one weld on both sides of the split, as the paper does. It reports 90% for the "
        "hand-set network and 93.75% for the tuned one, on its own measurements."
    )
    blocks: list[Figure | Table | str] = [
        f"{len(model.fit.detector.rig.features)} features. Four classes are learned: cracked or sound, hit or no hit.",
        Table("Accuracy per window (%)", scores, caption),
        *(_four_classes(model.fit, name, own) for name, own in _held_out(model.fit).items() if name != BLEND),
    ]
    sections = [
        Section("The paper's networks", blocks),
        Section("The default blend on the same features", fusion_figures(default.fit)),
    ]
    return Outcome(
        study, model, sections, ["Accuracy per window (%)", scores.round().to_string(index=False, na_rep="")]
    )


def _held_out(fit: SignalFit) -> dict[str, Array]:
    assert fit.validation is not None
    entries = {entry.name: entry.predicted for entry in fit.validation.entries if entry.predicted is not None}
    return entries | {BLEND: fit.validation.predicted}


def _scores(fit: SignalFit, default: SignalFit) -> pd.DataFrame:
    shuffled = {paper.model: 100 * paper.scores["accuracy"] for paper in fit.papers if paper.plan == SHUFFLED}
    has_hits, rows = fit.index.hits[fit.out] > 0, []
    for name, predicted in (_held_out(fit) | {"default blend": _held_out(default)[BLEND]}).items():
        right = 100.0 * (fit.held_out_decision.calls(predicted[fit.out]) == fit.measured[fit.out])
        rows.append({
            "model": _short(name), "unseen welds": right.mean(), "with a hit": right[has_hits].mean(),
            "without a hit": right[~has_hits].mean(), "shuffled windows": shuffled.get(name, np.nan),
        })  # fmt: skip
    return pd.DataFrame(rows)


def _four_classes(fit: SignalFit, name: str, predicted: Array) -> Figure:
    """Whether there was a hit is known, so it is never called wrongly."""
    assert fit.target is not None
    has_hits, calls = fit.index.hits[fit.out] > 0, fit.held_out_decision.calls(predicted[fit.out])
    classes = [f"{state}, {hit}" for state in fit.target.classes for hit in ("no hit", "hit")]
    title = f"Unseen welds: {_short(name)}"
    return confusion_matrix(2 * calls + has_hits, 2 * fit.measured[fit.out] + has_hits, classes, title)


def _short(name: str) -> str:
    known = {
        "crack-network": "hand-set network",
        "genetic-network": "genetically tuned network",
        BLEND: "both, blended",
    }
    return known.get(name.partition("(")[0], name)
