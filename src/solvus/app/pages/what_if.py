"""What if: move an input, and the prediction follows."""

import asyncio
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from nicegui import background_tasks, ui

from solvus.app.blocks import FigureCard
from solvus.app.jobs import message
from solvus.app.profiles import Inputs, profile_figure, strongest_inputs
from solvus.app.project import Result
from solvus.app.settings import Settings
from solvus.app.widgets import box, card, choice, hint, link_button, remark
from solvus.app.workspace import Workspace
from solvus.columns.target import Response, predictions
from solvus.explanation.slices import typical_row
from solvus.report.curve_figures import predicted_curves
from solvus.report.page import GREY, Figure, line
from solvus.report.wording import amount, number

_WHOLE_CURVE = "The whole curve"
_PANELS, _CURVES_BEHIND = 6, 25


def show(workspace: Workspace) -> None:
    assert workspace.result
    _WhatIf(workspace, workspace.result)


class _WhatIf:
    def __init__(self, workspace: Workspace, result: Result) -> None:
        self.workspace, self.model, self.is_stale = workspace, result.model, False
        self.verdict = result.page.verdict
        self.responses: dict[str, Response] = result.model.responses
        self.first = next(iter(self.responses.values()))
        self.inputs = Inputs(list(self.responses.values()))
        views = [_WHOLE_CURVE] * (self.model.kind == "curves") + list(self.responses)
        self.form = result.forms.setdefault("what if", {"view": views[0], "panels": {}})
        if "setting" not in self.form:
            self.form["setting"] = typical_row(self.first)
        self.setting = self.form["setting"].copy()  # a second tab has sliders of its own
        with box("split"):
            with card(classes="settings"):
                with box("card-head"):
                    ui.label("Inputs").classes("card-title")
                    link_button("Reset", self._reset, "restart_alt")
                hint("The blue part of each track was measured.")
                if len(views) > 1:
                    choice("Plot", views, self.form["view"], self._choose_view).classes("view")
                Settings(self.inputs, self.setting, self._moved)
            with box("stack"):
                self.readings = box("readings")
                self.figure = FigureCard(self._figure(), self.model.simulated)
                self.score = hint("")
        self._show_readings()

    def _reset(self) -> None:
        del self.form["setting"]
        self.workspace.go()

    def _choose_view(self, view: str) -> None:
        self.form["view"] = view
        self._refresh_soon()

    def _moved(self, place: int) -> None:
        self.form["setting"] = self.setting.copy()
        panels = self.form["panels"].get(self.form["view"])
        if panels and place not in panels:
            panels[-1] = place
        self._refresh_soon()

    def _refresh_soon(self) -> None:
        """Moves that arrive together are drawn once, so a slow model does not fall behind a quick hand."""

        async def refresh() -> None:
            await asyncio.sleep(0.002)
            self.is_stale = False
            if not self.readings.is_deleted:
                try:
                    self._show_readings()
                    self.figure.replace(self._figure())
                except Exception as error:
                    with self.readings.clear():
                        remark(message(error), "error")

        if not self.is_stale:
            self.is_stale = True
            background_tasks.create(refresh())

    def _figure(self) -> Figure:
        view, panels = self.form["view"], self.form["panels"]
        if view == _WHOLE_CURVE:
            return self._whole_curve()
        if view not in panels:
            panels[view] = strongest_inputs(self.responses[view], self.inputs, self.setting)[:_PANELS]
        return profile_figure(self.responses[view], self.inputs, self.setting, panels[view])

    def _whole_curve(self) -> Figure:
        """Over the measured curves, which also hold the axes still while a slider moves."""
        model = self.model
        figure = predicted_curves(
            model.predict(self.inputs.encoding.decode(self.setting[None])),
            model.x,
            model.y,
            ["predicted, with its 90% band"],
        )
        return replace(figure, title="Predicted curve", traces=[self._measured, *figure.traces])

    @cached_property
    def _measured(self) -> dict[str, Any]:
        curves = [curve for _, curve in self.model.measured.groupby("specimen")]
        curves = curves[:: 1 + len(curves) // _CURVES_BEHIND]
        x, y = (np.concatenate([[*curve[name], np.nan] for curve in curves]) for name in (self.model.x, self.model.y))
        return line(x, y, "measured", line={"color": GREY, "width": 1}, opacity=0.35, hoverinfo="skip")

    def _show_readings(self) -> None:
        self.score.text = next((line for line in self.verdict if self.form["view"] in line), self.verdict[0])
        row = predictions(list(self.responses.values()), self.setting[None]).iloc[0]
        with self.readings.clear():
            for name, response in self.responses.items():
                with card(classes="reading" if row["in_domain"] else "reading outside"):
                    hint(name)
                    value, detail = _reading(response, row)
                    ui.label(value).classes("headline")
                    hint(detail)
            if row["in_domain"]:
                remark("Inside the data that the model learned from.", "good")
            else:
                remark(f"Outside the data: {row['why_outside']}.", "warning")


def _reading(response: Response, row: "pd.Series[Any]") -> tuple[str, str]:
    name = response.name
    if classes := response.target.classes:
        shares = sorted(((row[f"P({name} = {label})"], label) for label in classes), reverse=True)
        return str(row[name]), " · ".join(f"{label}: {share:.0%}" for share, label in shares[:4])
    return amount(row[name], name), f"90%: {number(row[f'{name} lower'])} to {number(row[f'{name} upper'])}"
