"""What explaining, designing and checking need from a model of any kind."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from solvus.api.model import SIMULATED, Model
from solvus.columns.target import Response
from solvus.errors import SolvusError
from solvus.formats.writing import PathLike, write_bytes

if TYPE_CHECKING:
    from solvus.report.page import Section


def recipe_responses(model: Model) -> dict[str, Response]:
    if model.kind == "signals":
        raise SolvusError("A model of signals reads recordings, not settings. Use a model of a table or of curves.")
    return dict(model.responses)


def measurements(model: Any) -> dict[str, pd.Series]:
    """For each response, the measured value of each of its training rows, labelled as in the user's file."""
    if model.kind == "curves":
        return {
            own.name: pd.Series(own.measured, pd.Index(model.fit.names, name="specimen"))
            for own in model.fit.properties
        }
    return {
        fit.name: pd.Series(
            fit.response.target.column.original(fit.measured) if fit.classes else fit.measured,
            pd.Index(fit.rows + 1, name="row"),
        )
        for fit in model.fit.targets
    }


def write_page(
    path: PathLike,
    model: Model,
    title: str,
    verdict: Sequence[str],
    sections: "Sequence[Section]",
    notes: Sequence[str] = (),
) -> Path:
    from solvus.report.html import render
    from solvus.report.page import Page

    return write_bytes(path, render(Page(title, verdict, sections, notes, SIMULATED * model.simulated)).encode())
