"""Fit: choose the models, run the study, and read the report."""

import math
from functools import partial

from nicegui import ui

from solvus.app.blocks import grid, show_blocks, show_verdict
from solvus.app.project import Result
from solvus.app.source import Source
from solvus.app.widgets import box, bullets, button, card, choice, hint, number, tabs
from solvus.app.workspace import Workspace
from solvus.curves.candidates import NAMES as CURVE_MODELS
from solvus.formats.tables import read_table
from solvus.learning.catalogue import model_names
from solvus.report.wording import shown

_EFFORTS = {"quick": "Quick", "normal": "Normal", "best": "Best"}
_NOTES = "Choices made"


def show(workspace: Workspace) -> None:
    if workspace.source:
        _controls(workspace, workspace.source)
    if workspace.result:
        _report(workspace, workspace.result)
    else:
        hint("The verdict, the leaderboard and the plots appear here when a fit has finished.")


def start_fit(workspace: Workspace) -> None:
    assert workspace.project and workspace.source

    def finished(result: Result) -> None:
        workspace.result = result
        workspace.go(None if workspace.page == "Data" else "Fit")

    project = workspace.project
    workspace.start("Fitting", partial(project.fit, workspace.source.study()), finished, project.remove_drafts)
    workspace.go("Fit")


def _controls(workspace: Workspace, source: Source) -> None:
    with card(), box("line"):
        chosen = source.chosen("models")
        if all(isinstance(model, str) for model in chosen):
            names = list(dict.fromkeys([*(CURVE_MODELS if source.kind == "curves" else []), *model_names(), *chosen]))
            label = "Models (none chosen: the default blend)"
            choice(
                label,
                names,
                chosen,
                partial(source.choose, "models"),
                multiple=True,
                with_input=True,
                new_value_mode="add-unique",
            ).style("flex: 5")
        else:
            hint("The study sets the models; they are under More options on the Data page.").classes("grow")
        choice("Effort", _EFFORTS, source.fit.get("effort", "normal"), partial(source.choose, "effort"))
        number("Seed", source.fit.get("seed", 0), lambda seed: source.choose("seed", int(seed or 0)), min=0)
        button("Fit again" if workspace.result else "Fit", partial(start_fit, workspace), "play_arrow")


def _report(workspace: Workspace, result: Result) -> None:
    page = result.page
    show_verdict(page.verdict)
    titles = [section.title for section in page.sections] + [_NOTES] * bool(page.notes)
    dialog = ui.dialog()

    def show_row(row: int) -> None:
        with dialog.clear(), card(f"Row {row}", "row-card"):
            _row(result, row)
        dialog.open()

    def show_section(place: str) -> None:
        result.forms["section"] = place
        with body.clear():
            if int(place) < len(page.sections):
                show_blocks(page.sections[int(place)].blocks, result.model.simulated, show_row)
            else:
                with card():
                    bullets(page.notes)

    first = result.forms.get("section", "0")
    with tabs(first, show_section).classes("sections").props("dense align=left active-color=primary outside-arrows"):
        for place, title in enumerate(titles):
            ui.tab(str(place), title)
    body = box("")
    show_section(first)


def _row(result: Result, row: int) -> None:
    """The row's held-out prediction and, where the data is at hand, all its cells."""
    held_out = result.model.held_out
    if "row" in held_out:
        grid(held_out[held_out["row"] == row].drop(columns="row").dropna(axis=1, how="all"))
    if (study := result.study) and study.kind != "curves" and study.data.exists():
        if "table" not in result.forms:
            result.forms["table"] = read_table(study.data, **study.read)
        with box("cells"):
            for name, cell in result.forms["table"].iloc[[row - 1]].to_dict("records")[0].items():
                with box(""):
                    hint(name)
                    ui.label(f"{cell:.12g}" if isinstance(cell, float) and not math.isnan(cell) else shown(cell))
