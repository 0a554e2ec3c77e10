"""Columns that tell how a test came out. As inputs, they would give the curve away."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from solvus.arrays import Array, Mask
from solvus.columns.cells import as_labels, label_key, numbers_or_blanks
from solvus.columns.matching import counterpart
from solvus.curves.options import CurveOptions
from solvus.curves.quantities import says, unit_of
from solvus.errors import SolvusError, listed, unknown

_STOPPED = r"^(stopped|run ?out|censored|interrupted|중단)$"
_FAILED = r"^(failed|fractured|ruptured|broke|broken|파단( ?여부)?)$"
_YES, _NO = {"1", "true", "yes", "y", "x", "예"}, {"0", "false", "no", "n", "-", "아니오"}
_STOPPED_WORDS = {"stopped", "runout", "run-out", "run out", "interrupted", "censored", "discontinued", "중단"}
_FAILED_WORDS = {"failed", "failure", "broken", "broke", "ruptured", "rupture", "fractured", "fracture", "파단"}
_RESULT = r"(strain|stress|load|force|extension|displacement|time) at (break|fracture|failure|rupture|peak|max|yield)"
_SYMBOLS = {"%": r"^(a ?(g|gt|t|\d+( ?mm)?)?|z)$", "GPa": "^e$"}  # as tensile standards write them
_SAME = 0.05  # a machine's summary and the curve differ a little, by the elastic strain for one


def status_columns(settings: pd.DataFrame, options: CurveOptions) -> list[str]:
    """Those that say which tests were stopped, by their header or by their words."""
    asked = _asked_column(settings, options)

    def is_status(name: str) -> bool:
        marks = set(_marks(settings[name]).dropna())
        in_words = marks & _STOPPED_WORDS and marks <= _STOPPED_WORDS | _FAILED_WORDS
        return bool(in_words or (marks and marks <= _YES | _NO and says(name, _FAILED)) or says(name, _STOPPED))

    return [name for name in settings if name == asked or is_status(name)]


def marked_stopped(settings: pd.DataFrame, options: CurveOptions) -> Mask:
    if options.stopped is True:
        return np.ones(len(settings), dtype=bool)
    if asked := _asked_column(settings, options):
        return _stopped_by(settings[asked])
    for name in options.stopped or []:
        if name not in settings.index and name not in options.exclude:
            raise unknown("specimen or column", name, [*settings.index, *settings])
    by_columns = [_stopped_by(settings[column]) for column in status_columns(settings, options)]
    return np.any([settings.index.isin(options.stopped or []), *by_columns], axis=0)


def read_off(curves: Sequence[tuple[Array, Array]], ends_in_failure: bool) -> dict[str, Array]:
    """What a testing machine's summary of these curves would list."""
    peaks = {"peak": np.array([y.max() for _, y in curves])}
    return peaks | ({"end": np.array([x[-1] for x, _ in curves])} if ends_in_failure else {})


def why_result(cells: pd.Series, summary: dict[str, Array]) -> str:
    """Empty unless the header names a result, or the cells repeat one, perhaps in percent or thousands."""
    name, values = str(cells.name), np.abs(numbers_or_blanks(cells))
    if says(name, _RESULT) or (unit_of(name) in _SYMBOLS and says(name, _SYMBOLS[unit_of(name)])):
        return "it looks like another measured result"
    for what, own in summary.items():
        known = (values > 0) & (own > 0)
        if len(np.unique(values[known])) < max(5, len(values) / 2):  # levels that were set
            continue
        ratios = np.log(values[known] / own[known])
        misses = np.abs(ratios - np.log(10) * np.rint(np.median(ratios) / np.log(10)))
        if np.quantile(misses, 0.8) < _SAME and np.corrcoef(values[known], own[known])[0, 1] > 0.9:
            return f"it repeats the {what} of each curve"
    return ""


def _asked_column(settings: pd.DataFrame, options: CurveOptions) -> str | None:
    names = [] if isinstance(options.stopped, bool) else options.stopped
    return counterpart(names[0], list(settings)) if len(names) == 1 else None


def _marks(cells: pd.Series) -> pd.Series:
    return as_labels(cells).map(label_key, na_action="ignore")


def _stopped_by(cells: pd.Series) -> Mask:
    """Under a header such as "failed", it is a no that marks a stopped test."""
    marks = _marks(cells)
    if odd := sorted(set(marks.dropna()) - _YES - _NO - _STOPPED_WORDS - _FAILED_WORDS):
        raise SolvusError(f'"{cells.name}" marks stopped tests with yes or no, 1 or 0, but holds {listed(odd)}.')
    return marks.isin(_STOPPED_WORDS | (_NO if says(str(cells.name), _FAILED) else _YES)).to_numpy()
