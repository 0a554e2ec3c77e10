"""Predict for an uploaded sheet."""

from functools import partial

import pandas as pd
from nicegui import ui

from solvus.app.answers import predictions
from solvus.app.blocks import save_excel, show_answer
from solvus.app.project import Result
from solvus.app.widgets import box, card, drop_zone, hint, link_button
from solvus.app.workspace import Workspace
from solvus.errors import listed


def show(workspace: Workspace) -> None:
    assert workspace.result
    result, model = workspace.result, workspace.result.model
    needed = model.sensors if model.kind == "signals" else model.inputs
    with card():
        text = "Drop a list of runs with its recordings" if model.kind == "signals" else "Drop a sheet of new rows"
        note = "Excel or CSV. Where it also holds measured results, they are compared with the predictions."
        drop_zone(text, note, partial(_take, workspace, result))
        with box("line"):
            hint(f"Its columns: {listed(needed, most=30)}.").classes("grow")
            link_button("Empty sheet", partial(save_excel, "new rows", pd.DataFrame(columns=needed), False), "download")
    show_answer(result.forms.get("predictions"), model.simulated)


async def _take(workspace: Workspace, result: Result, files: list[ui.upload.FileUpload]) -> None:
    folder = await workspace.receive(files)
    workspace.ask(result, "predictions", "Predicting", predictions, folder)
