"""The report of a fit of curves."""

from dataclasses import replace

import numpy as np
import pandas as pd

from solvus.curves.result import CurveFit
from solvus.report import score_figures
from solvus.report.curve_figures import curves_by_setting, held_out_figures
from solvus.report.curve_records import record_section
from solvus.report.curve_verdict import curve_verdict
from solvus.report.page import Figure, Page, Section, Table, axes
from solvus.report.response_figures import scale_of
from solvus.report.searches import search_sections
from solvus.report.selector import selectable


def curve_page(fit: CurveFit) -> Page:
    board = fit.leaderboard
    accuracy: list[Figure | Table] = [
        _questions(fit),
        *held_out_figures(fit),
        _leaderboard(board),
        training_times(board[1:]),
    ]
    sections = [
        Section("Curves", [curves_by_setting(fit)]), Section("Accuracy", accuracy), _properties(fit), _laws(fit),
        *search_sections(fit), record_section(fit),
    ]  # fmt: skip
    return Page(
        f"Model of {fit.axes.y} against {fit.axes.x}", curve_verdict(fit), [own for own in sections if own.blocks]
    )


def training_times(board: pd.DataFrame) -> Figure:
    numbers = board.loc[board["seconds"] > 0, ["model", "seconds"]].sort_values("seconds")
    trace = {"type": "bar", "orientation": "h", "x": numbers["seconds"], "y": numbers["model"]}
    layout = axes("Seconds for one fit", "", xaxis=scale_of(numbers["seconds"]), height=120 + 24 * len(numbers))
    return Figure("Training times", [trace], layout, numbers, wide=True)


def _leaderboard(board: pd.DataFrame) -> Table:
    table = score_figures.leaderboard_table(board)
    if "rmse (shuffled points)" not in board:
        return table
    warning = "Shuffled points come from curves that were also learned, so that score says nothing of a new condition."
    return replace(table, caption=f"{table.caption} {warning}")


def _questions(fit: CurveFit) -> Table:
    numbers = fit.training[:, [not column.categories for column in fit.encoding.columns]]
    beyond = np.zeros(len(numbers), dtype=bool)
    for fold in np.unique(fit.folds):
        own, others = fit.folds == fold, pd.DataFrame(numbers[fit.folds != fold])
        beyond[own] = ((numbers[own] < others.min().to_numpy()) | (numbers[own] > others.max().to_numpy())).any(axis=1)
    parts = {
        f"a {fit.grouping.noun} that the model has not seen": np.ones(len(numbers), dtype=bool),
        "of those, inside the design": ~fit.on_edge & fit.on_edge.any(),
        "of those, on its edges": fit.on_edge,
        "of those, beyond the range that was learned": beyond,
    }
    lines = [
        {"score on": name, "curves": int(units.sum()), **fit.scores(units)}
        for name, units in parts.items()
        if units.any()
    ]
    caption = f"{fit.grouping.rule} Each curve counts the same. An edge is the outermost values of a setting."
    return Table("What the score answers", pd.DataFrame(lines), caption)


def _properties(fit: CurveFit) -> Section:
    if not fit.properties:
        return Section("Properties", [])
    errors = pd.DataFrame({"property": own.name, **own.scores} for own in fit.properties)
    parts, figures = ("measured", "predicted", "lower", "upper"), {}
    for own in fit.properties:
        rows = pd.DataFrame({"row": fit.names, **{part: getattr(own, part) for part in parts}}).dropna()
        figures[own.name] = score_figures.measured_against_predicted(own.name, rows)
    return Section("Properties", [
        Table("Errors of the properties", errors, "Each is read from the held-out curve."),
        selectable("Measured against predicted", figures, by="property"),
    ])  # fmt: skip


def _laws(fit: CurveFit) -> Section:
    tables = []
    for name, law in sorted(fit.equations.items(), key=lambda item: len(item[1].constants)):
        lines = [{"constant": symbol, "value": f"{value:.7g}", "unit": unit} for symbol, value, unit in law.constants]
        tables.append(Table(f"{name}: {law.text}", pd.DataFrame(lines), law.remark, wide=False))
    return Section("Physical models", tables)
