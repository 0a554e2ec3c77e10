"""The model of a family of curves."""

from dataclasses import replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from solvus.api.inputs import TableLike, as_table, index_of
from solvus.api.model import SIMULATED, Model
from solvus.arrays import Array
from solvus.columns.cells import as_numbers
from solvus.columns.domain import why_outside
from solvus.columns.matching import matched_columns
from solvus.columns.target import Response, predictions
from solvus.curves.equation import Equation
from solvus.curves.export import FlowTable, flow_table
from solvus.curves.frame import split
from solvus.curves.laws import LAWS  # noqa: F401  (with the next line, registers the predictors that a file may hold)
from solvus.curves.pointwise import PointByPoint  # noqa: F401
from solvus.curves.properties import TargetCurve, slopes
from solvus.curves.quantities import slope_unit, unit_of
from solvus.curves.result import END_ERROR, CurveFit
from solvus.errors import SolvusError
from solvus.learning.intervals import DEFAULT_LEVEL, fit_intervals
from solvus.metallurgy.headers import with_unit

if TYPE_CHECKING:
    from solvus.report.page import Page


class CurveModel(Model[CurveFit]):
    kind = "curves"

    @property
    def x(self) -> str:
        return self.fit.axes.x

    @property
    def y(self) -> str:
        return self.fit.axes.y

    @property
    def inputs(self) -> list[str]:
        return self.fit.encoding.names

    @cached_property
    def responses(self) -> dict[str, Response]:
        return self.fit.responses

    @property
    def equations(self) -> dict[str, Equation]:
        """The physical laws that were fitted, with their constants."""
        return self.fit.equations

    @property
    def scores(self) -> pd.DataFrame:
        """The whole curve first, then each property."""
        rows = {self.y: self.fit.scores(), **{own.name: own.scores for own in self.fit.properties}}
        return pd.DataFrame(rows.values(), pd.Index(rows, name="target")).drop(columns=END_ERROR)

    @property
    def leaderboard(self) -> pd.DataFrame:
        return self.fit.leaderboard

    @property
    def held_out(self) -> pd.DataFrame:
        return self.fit.held_out

    @property
    def measured(self) -> pd.DataFrame:
        """The prepared curves, at the points that the model keeps of them."""
        knots, values = split(self.fit.measured)
        names = np.repeat(self.fit.names, knots.shape[1])
        return pd.DataFrame({"specimen": names, self.x: knots.ravel(), self.y: values.ravel()})

    def predict(self, new: TableLike, level: float = DEFAULT_LEVEL) -> pd.DataFrame:
        """A curve per row of `new`, in one long table: x rises to the predicted end, with y and its band."""
        fit, given = self.fit, self._given(new)
        distance = fit.estimator.neighbourhood.nearest(given)[1]
        reasons = why_outside(fit.encoding, fit.training, given, distance > fit.estimator.neighbourhood.reach)
        names = (self.x, self.y, f"{self.y} lower", f"{self.y} upper")
        table = _long(dict(zip(names, fit.with_band(given, distance, level), strict=True)))
        return table.assign(in_domain=(reasons == "")[table["row"]], why_outside=reasons[table["row"]])

    def properties(self, new: TableLike | None = None, level: float = DEFAULT_LEVEL) -> pd.DataFrame:
        """The predicted properties with intervals, a row per row of `new`. Without `new`, those that were measured."""
        if not self.responses:
            raise SolvusError("Too few tests ran to their end to give any property.")
        if new is None:
            measured = {own.name: own.measured for own in self.fit.properties}
            return (
                self.fit.encoding.decode(self.fit.training)
                .assign(**measured)
                .set_axis(pd.Index(self.fit.names, name="specimen"))
            )
        return predictions(list(self.responses.values()), self._given(new), level, index_of(new))

    def slopes(self, new: TableLike) -> pd.DataFrame:
        """The slope along each predicted curve, such as dT/dt or the hardening rate."""
        x, slope = slopes(*self.curves(self._given(new)))
        return _long({self.x: x, with_unit("slope", slope_unit(self.fit.axes)): slope})

    def curves(self, given: Array) -> tuple[Array, Array]:
        """x and y with a row per row of encoded settings: the fast path."""
        return split(self.fit.predict(given))

    def mismatch(self, target: TableLike) -> Response:
        """The distance of a predicted curve from the target curve, as a response to minimise."""
        columns = matched_columns(as_table(target), [self.x, self.y])
        points = pd.DataFrame({name: as_numbers(cells) for name, cells in columns.items()}).dropna()
        wanted = points.groupby(self.x)[self.y].mean()
        if len(wanted) < 2:
            raise SolvusError(f'A target curve needs at least two points with different "{self.x}".')
        curve, fit = TargetCurve(wanted.index.to_numpy(), wanted.to_numpy()), self.fit
        measure = partial(curve.distance, ends_in_failure=fit.axes.ends_in_failure)
        none = np.zeros(len(fit.names))
        intervals = fit_intervals(
            measure(*split(fit.predicted)), measure(*split(fit.measured)), none, none, fit.group_count
        )
        return fit.response(with_unit("mismatch", unit_of(self.y)), measure, intervals, 0.0)

    def export(self, **options: Any) -> FlowTable:
        """True stress against plastic strain for finite elements. The options are those of `ExportOptions`."""
        flow = flow_table(self.fit, **options)
        return replace(flow, notes=[SIMULATED, *flow.notes]) if self.simulated else flow

    def self_check(self) -> None:
        super().self_check()
        self.fit.with_band(self.fit.training[:1], np.zeros(1), DEFAULT_LEVEL)

    def verdict(self) -> list[str]:
        from solvus.report.curve_verdict import curve_verdict

        return curve_verdict(self.fit)

    def page(self) -> "Page":
        from solvus.report.curve_page import curve_page

        return curve_page(self.fit)

    def __repr__(self) -> str:
        return "\n\n".join([super().__repr__(), *(f"{name}: {law}" for name, law in self.equations.items())])

    def _given(self, new: TableLike) -> Array:
        table = as_table(new)
        if table.empty:
            raise SolvusError("The table of settings has no rows.")
        return self.fit.encoding.encode(table)


def _long(columns: dict[str, Array]) -> pd.DataFrame:
    rows, count = next(iter(columns.values())).shape
    return pd.DataFrame(
        {"row": np.repeat(np.arange(rows), count), **{name: values.ravel() for name, values in columns.items()}}
    )
