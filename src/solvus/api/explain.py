"""Explain a model's predictions."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from solvus.api.inputs import TableLike, as_table, index_of
from solvus.api.loading import as_model
from solvus.api.model import Model
from solvus.api.responses import measurements, write_page
from solvus.arrays import Array
from solvus.columns.target import Response
from solvus.errors import SolvusError
from solvus.explanation.contributions import Contributions, contributions, some_rows
from solvus.explanation.narrowing import narrowed
from solvus.explanation.quantity import quantity_named
from solvus.explanation.shapley import Budget
from solvus.formats.writing import PathLike

if TYPE_CHECKING:
    from solvus.report.page import Section

TRAINING_ROWS, TRAINING_WINDOWS = 300, 30  # how many are explained when no rows are given
LEAST_TO_NARROW = 10
_SIGNS = {"maximize": 1, "maximise": 1, "minimize": -1, "minimise": -1}


@dataclass(frozen=True, repr=False)
class Explanation(Contributions):
    model: Any

    @property
    def by_sensor(self) -> pd.DataFrame:
        """For signals: the contributions of each sensor's features, added up."""
        if self.model.kind != "signals":
            raise SolvusError("Only a model of signals has sensors.")
        sensors = dict(zip(_players(self.model), self.model.feature_table["sensor"], strict=True))
        return self.values.T.groupby(sensors, sort=False).sum().T

    def narrow(self, goal: str = "maximize") -> dict[str, Any]:
        """The range or the categories of each input that help, as `bounds` for `design`."""
        if goal not in _SIGNS:
            raise SolvusError(f'The goal to narrow for is "maximize" or "minimize", not "{goal}".')
        if not self._can_narrow:
            raise SolvusError(f"Narrowing needs an explanation of settings, with at least {LEAST_TO_NARROW} rows.")
        return narrowed(self, _SIGNS[goal])

    def verdict(self) -> list[str]:
        from solvus.report.explanation_page import explanation_verdict

        return explanation_verdict(self, self.by_sensor if self.model.kind == "signals" else None)

    def sections(self) -> "list[Section]":
        from solvus.report.explanation_page import explanation_section, sensor_section, settings_section

        if self.model.kind == "signals":
            return [sensor_section(self, self.by_sensor), explanation_section(self)]
        return [explanation_section(self), settings_section(self, with_ranges=self._can_narrow)]

    def report(self, path: PathLike) -> Path:
        return write_page(path, self.model, f"Explanation of {self.target}", self.verdict(), self.sections())

    @property
    def _can_narrow(self) -> bool:
        return self.model.kind != "signals" and len(self.values) >= LEAST_TO_NARROW

    def __repr__(self) -> str:
        return "\n".join(self.verdict())


def explain(
    model: Model | PathLike,
    rows: TableLike | None = None,
    target: str | None = None,
    *,
    exact: bool = False,
    seed: int = 0,
) -> Explanation:
    """SHAP values of the model that predicts, in the target's unit, for each of the user's own inputs.

    With no `rows`, training rows are explained. `target` defaults to the first; for classes it may name a probability,
    "P(mode = keyhole)", and defaults to that of the rarest class. For signals, each window of the runs is a row.
    """
    loaded = as_model(model)
    quantity = quantity_named(loaded.responses, target)
    given, index = _training(loaded, quantity.response) if rows is None else _new(loaded, quantity.response, rows)
    if not len(given):
        raise SolvusError("There are no rows to explain.")
    return Explanation(
        **vars(contributions(quantity, given, index, Budget(), seed, exact=exact, players=_players(loaded))),
        model=loaded,
    )


def _players(model: Any) -> list[str]:
    """One of a channel's thousand convolution features means nothing to a reader, so they are credited together."""
    if model.kind != "signals":
        return []
    features = model.feature_table
    return (
        features["feature"].mask(features["family"] == "convolutions", features["channel"] + " convolutions").tolist()
    )


def _training(model: Model, response: Response) -> tuple[Array, pd.Index]:
    if model.kind == "signals":
        chosen = some_rows(len(response.training), TRAINING_WINDOWS)
        return response.training[chosen], pd.Index(chosen + 1, name="window")
    chosen = some_rows(len(response.training), TRAINING_ROWS)
    return response.training[chosen], measurements(model)[response.name].index[chosen]


def _new(model: Any, response: Response, rows: TableLike) -> tuple[Array, pd.Index]:
    if model.kind == "signals":
        features = model.features(rows).set_index(["row", "start", "end"])
        return features.to_numpy(float), features.index
    given, index = response.encoding.encode(as_table(rows)), index_of(rows)
    return given, pd.RangeIndex(len(given)) if index is None else index
