"""Fit a model of recorded runs."""

import logging
from collections.abc import Sequence
from typing import Any

from solvus.api.inputs import TableLike, as_table
from solvus.api.signal_model import SignalModel
from solvus.signals.fitting import fit_recordings
from solvus.signals.options import SignalOptions
from solvus.signals.selection import select

log = logging.getLogger("solvus")


def fit_signals(
    runs: TableLike,
    target: str | None = None,
    sensors: Sequence[str] | None = None,
    group: str | None = None,
    window: float | None = None,
    **options: Any,
) -> SignalModel:
    """Fit a model that tells a run's label, or a number, from its recordings; validated on runs that it has not seen.

    `runs` has a row per run and a column of file paths per sensor. `window` is in seconds; with none, the run is one
    sample. With no `target`, every run is sound and the model gives an anomaly score.
    Further `options` are the fields of `solvus.signals.options.SignalOptions`, described in docs/signals.md.
    """
    asked = SignalOptions.checked(target=target, sensors=sensors, group=group, window=window, **options)
    selection = select(as_table(runs), asked)
    fit = fit_recordings(selection)
    for note in selection.notes:
        log.warning(note)
    return SignalModel(fit, selection.notes, selection.options.as_given())
