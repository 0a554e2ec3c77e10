"""New measurements against what the model predicted for them."""

import logging
from typing import Any

import numpy as np
import pandas as pd

from solvus.api.inputs import TableLike, as_table
from solvus.api.loading import as_model
from solvus.api.model import Model
from solvus.columns.cells import as_labels, as_numbers, bounds
from solvus.columns.matching import matched_columns
from solvus.columns.target import Target
from solvus.errors import SolvusError, listed
from solvus.formats.places import numbered
from solvus.formats.writing import PathLike
from solvus.learning.intervals import DEFAULT_LEVEL
from solvus.report.wording import amount

log = logging.getLogger("solvus")
_SURPRISING = 0.05


def check(model: Model | PathLike, measured: TableLike, level: float = DEFAULT_LEVEL) -> pd.DataFrame:
    """A line per measurement: its prediction and interval, the error, the accuracy, and whether it lies inside.

    Accuracy is 1 - |error| / measured. A class is "inside" when it is the one called. Rows count from 1. Blanks
    and bounds are passed over. For curves, `measured` has the settings beside properties or beside points.
    """
    loaded, table = as_model(model), as_table(measured)
    targets = {name: response.target for name, response in loaded.responses.items()}
    wanted = [*targets, *([loaded.y] if loaded.kind == "curves" else [])]
    inputs = [name for name in getattr(loaded, "inputs", []) if name in table]
    found = matched_columns(table.drop(columns=inputs), wanted, optional=wanted)
    if loaded.kind == "curves" and loaded.y in found and loaded.y not in targets:
        found[loaded.y] = found[loaded.y][as_labels(matched_columns(table, [loaded.x])[loaded.x]).notna()]
    filled = {name: values for name, cells in found.items() if len(values := _measured(cells))}
    if not filled:
        raise SolvusError(f"The table has no measured value of {listed(wanted)} to check.")
    used = table[table.index.isin(np.concatenate([cells.index for cells in filled.values()]))]
    predicted = (loaded.properties if loaded.kind == "curves" else loaded.predict)(used, level=level)
    parts = [
        _lines(
            name,
            targets.get(name),
            cells,
            predicted.loc[cells.index] if name in targets else _at_points(loaded, table.loc[cells.index], level),
        )
        for name, cells in filled.items()
    ]
    return pd.concat(parts, ignore_index=True)


def check_verdict(lines: pd.DataFrame, level: float = DEFAULT_LEVEL) -> list[str]:
    from scipy.stats import binom

    sentences = []
    for name, own in lines.groupby("target", sort=False):
        inside, count = int(own["inside"].sum()), len(own)
        if "error" not in own or own["error"].isna().all():
            sentences.append(f"{name}: {inside} of {count} classes were called right.")
            continue
        accuracy = f", mean accuracy {own['accuracy'].mean():.3f}" if own["accuracy"].notna().any() else ""
        sentences.append(
            f"{name}: mean absolute error {amount(own['error'].abs().mean(), str(name))}{accuracy}; "
            f"{inside} of {count} inside the {100 * level:g}% interval."
        )
        if binom.cdf(inside, count, level) < _SURPRISING:
            sentences.append("That is fewer than the interval promises. Add these rows to the data and fit again.")
    if outside := lines.loc[~lines["in_domain"], "row"].nunique():
        sentences.append(
            f"{outside} of {lines['row'].nunique()} rows lie outside the data that the model learned from."
        )
    return sentences


def _measured(cells: pd.Series) -> pd.Series:
    """A run-out such as ">1000" is no value to take an error from."""
    if (limited := bounds(cells)).any():
        rows = numbered("row", (cells.index[limited] + 1).tolist())
        log.warning(f'"{cells.name}" is a bound, not a value, in {rows}, so it is not checked there.')
    return cells[as_labels(cells).notna() & ~limited]


def _lines(name: str, target: Target | None, cells: pd.Series, predicted: pd.DataFrame) -> pd.DataFrame:
    lines = pd.DataFrame({"row": cells.index + 1, "target": name, "measured": cells, "predicted": predicted[name]})
    if target and target.classes:
        codes = target.column.encode(cells).astype(int)
        shares = np.nan_to_num(predicted[target.probability_names].to_numpy(float))[np.arange(len(codes)), codes]
        inside = (codes == target.column.encode(predicted[name])) & (codes >= 0)
        return lines.assign(probability=np.where(codes < 0, 0, shares), inside=inside, in_domain=predicted["in_domain"])
    values, lower, upper = (
        pd.Series(as_numbers(cells), cells.index),
        predicted[f"{name} lower"],
        predicted[f"{name} upper"],
    )
    error = predicted[name] - values
    accuracy = 1 - error.abs() / values.abs().where(values != 0)
    return lines.assign(
        measured=values, lower=lower, upper=upper, error=error, accuracy=accuracy,
        inside=values.between(lower, upper), in_domain=predicted["in_domain"],
    )  # fmt: skip


def _at_points(model: Any, points: pd.DataFrame, level: float) -> pd.DataFrame:
    """Each point's curve at the point's x. Beyond either end, a curve keeps its value there and is outside."""
    x = as_numbers(matched_columns(points, [model.x])[model.x])
    given = np.nan_to_num(model.fit.encoding.encode(points), nan=np.inf)
    _, first, setting = np.unique(given, return_index=True, return_inverse=True, axis=0)
    parts = []
    for number, curve in model.predict(points.iloc[first], level=level).groupby("row"):
        own = setting.ravel() == number
        values = {
            name: np.interp(x[own], curve[model.x], curve[name])
            for name in (model.y, f"{model.y} lower", f"{model.y} upper")
        }
        in_domain = curve["in_domain"].all() & (x[own] >= curve[model.x].min()) & (x[own] <= curve[model.x].max())
        parts.append(pd.DataFrame(values | {"in_domain": in_domain}, points.index[own]))
    return pd.concat(parts).loc[points.index]
