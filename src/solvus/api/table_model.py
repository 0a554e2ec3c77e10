"""The model of a table."""

from typing import TYPE_CHECKING

import pandas as pd

from solvus.api.inputs import TableLike, as_table, index_of
from solvus.api.model import Model
from solvus.columns.target import Response, predictions
from solvus.learning.intervals import DEFAULT_LEVEL
from solvus.tables.result import TableFit

if TYPE_CHECKING:
    from solvus.report.page import Page


class TableModel(Model[TableFit]):
    kind = "table"

    @property
    def responses(self) -> dict[str, Response]:
        return {target.name: target.response for target in self.fit.targets}

    @property
    def targets(self) -> list[str]:
        return list(self.responses)

    @property
    def inputs(self) -> list[str]:
        return self.fit.targets[0].response.encoding.names

    @property
    def scores(self) -> pd.DataFrame:
        return pd.DataFrame([target.scores for target in self.fit.targets], pd.Index(self.targets, name="target"))

    @property
    def leaderboard(self) -> pd.DataFrame:
        return self._stacked([target.leaderboard for target in self.fit.targets])

    @property
    def held_out(self) -> pd.DataFrame:
        return self._stacked([target.held_out for target in self.fit.targets])

    def predict(self, new: TableLike, level: float = DEFAULT_LEVEL) -> pd.DataFrame:
        """A row per row of `new`: each target with its interval (or class probabilities), and `in_domain`."""
        responses = list(self.responses.values())
        return predictions(responses, responses[0].encoding.encode(as_table(new)), level, index_of(new))

    def verdict(self) -> list[str]:
        from solvus.report.table_verdict import table_verdict

        return table_verdict(self.fit)

    def page(self) -> "Page":
        from solvus.report.table_page import table_page

        return table_page(self.fit)

    def _stacked(self, tables: list[pd.DataFrame]) -> pd.DataFrame:
        return pd.concat(tables, keys=self.targets, names=["target"]).reset_index(level=0).reset_index(drop=True)
