"""The label of each window, from labels of whole runs or of stretches, and which labels mean "sound"."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from solvus.arrays import Array
from solvus.columns.cells import as_numbers, label_key
from solvus.columns.target import Target
from solvus.errors import SolvusError, unknown
from solvus.metallurgy.headers import split_header
from solvus.signals.decision import Decision
from solvus.signals.runs import Run, in_unit

_SOUND = re.compile(
    r"ok|okay|io|sound|good|normal|healthy|nominal|pass(ed)?|accept(ed|able)?|intact|baseline|none"
    r"|(no|non|not|un)(crack|defect|fault)(s|ed|ive|y)?|(crack|defect|fault)free|정상|양호|양품|합격|건전"
)
_DEFECT = re.compile(r"crack|defect|fault|fail|reject|pore|poros|^(ng|nok|bad)$|균열|결함|불량")
_NO, _YES = ("0", "false", "no", "n"), ("1", "true", "yes", "y")
_TIME_UNITS = ("", "s", "sec", "ms", "min")


def sound_classes(target: Target, named: Sequence[str]) -> tuple[int, ...]:
    """The classes that the user names, or else those whose name says so. A yes or no is read with its header."""
    keys = [label_key(label) for label in target.classes]
    for name in named:
        if label_key(name) not in keys:
            raise unknown("class", name, target.classes)
    if named:
        sound = [keys.index(label_key(name)) for name in named]
        if len(set(sound)) == len(keys):
            raise SolvusError(f'Every class of "{target.name}" is named as sound, which leaves no defect to find.')
        return tuple(sorted(set(sound)))
    header = _bare(split_header(target.name).label)
    answers = _YES if _SOUND.fullmatch(header) else _NO if _DEFECT.search(header) else ()
    sound = [code for code, key in enumerate(keys) if means_sound(key) or key in answers]
    return tuple(sound) if len(sound) < len(keys) else ()


def means_sound(label: str) -> bool:
    return bool(_SOUND.fullmatch(_bare(label)))


def run_label(run: Run, y: pd.Series, rows: Sequence[int]) -> float:
    """The one label that these rows give a run; NaN if there is none."""
    labels = y[list(rows)].dropna()
    if labels.nunique() > 1:
        raise SolvusError(
            f'Rows {" and ".join(str(row + 1) for row in labels.drop_duplicates().index[:2])} give "{run.name}" '
            'different labels. If they are for stretches of it, name their two columns with the option "stretches".'
        )
    return float(labels.iloc[0]) if len(labels) else np.nan


def stretch_labels(
    run: Run, y: pd.Series, limits: pd.DataFrame, starts: Array, ends: Array, decision: Decision
) -> Array:
    """A row without limits labels the rest of its run. A window that no label clearly owns gets NaN.

    A defect owns a window when it fills a quarter of it, or when half of the defect lies in it. Any other label
    must fill half of a window that no defect touches.
    """
    edges = _seconds(run, limits.loc[list(run.rows)])
    is_rest = edges.isna().all(axis=1)
    rest = run_label(run, y, edges.index[is_rest].tolist())
    labels, best, touched = np.full(len(starts), rest), np.zeros(len(starts)), np.zeros(len(starts), dtype=bool)
    for row, (first, last) in edges[~is_rest].iterrows():
        if not first <= last:
            raise SolvusError(f"The stretch in row {row + 1} needs a start, and an end that does not lie before it.")
        last = max(last, first + 1e-6)  # a pore is marked by a point
        shared = np.clip(np.minimum(ends, last) - np.maximum(starts, first), 0, None)
        filled, held = shared / (ends - starts), shared / (last - first)
        is_defect = decision.knows_defects and bool(decision.is_defect(np.array([y[row]]))[0]) and not np.isnan(y[row])
        claim = np.where((filled >= 0.25) | (held >= 0.5), 1 + filled, 0) if is_defect else (filled >= 0.5) * filled
        labels = np.where(claim > best, y[row], labels)
        best, touched = np.maximum(best, claim), touched | (is_defect & (filled > 1e-7))
    return np.where(touched & (best <= 1), np.nan, labels)


def _seconds(run: Run, limits: pd.DataFrame) -> pd.DataFrame:
    """The unit in the headers says whether stretches are of time or of weld length."""
    units = [split_header(name).unit for name in limits]
    columns = {}
    for name, unit in zip(limits, units, strict=True):
        unit = (unit or max(units)).lower()
        if unit not in _TIME_UNITS and not run.speed > 0:
            raise SolvusError(f'"{name}" is a length along the weld, so "{run.name}" needs a "speed".')
        scale = in_unit(unit, "s") if unit in _TIME_UNITS else in_unit(unit, "mm") / run.speed
        columns[name] = as_numbers(limits[name]) * scale
    return pd.DataFrame(columns, limits.index)


def _bare(label: str) -> str:
    return re.sub(r"[\W_]", "", label.casefold())
