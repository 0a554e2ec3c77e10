"""Predict for an uploaded sheet."""

from functools import partial

import pandas as pd
from nicegui import ui

from solvus.app.answers import predictions
from solvus.app.blocks import save_excel, show_blocks
from solvus.app.project import Result
from solvus.app.widgets import box, card, drop_zone, hint, link_button, remark
from solvus.app.workspace import Workspace


def show(workspace: Workspace) -> None:
    assert workspace.result
    result, model = workspace.result, workspace.result.model
    needed = model.sensors if model.kind == "signals" else model.inputs
    with card("Predict for a sheet"):
        text = "Drop a list of runs with its recordings" if model.kind == "signals" else "Drop a sheet of new rows"
        drop_zone(text, "Excel or CSV", partial(_take, workspace, result))
        with box("line"):
            hint(f"It needs the columns {', '.join(needed)}.").classes("grow")
            empty = pd.DataFrame(columns=needed)
            link_button("Empty sheet", partial(save_excel, "new rows", empty, False), "download")
    if blocks := result.forms.get("predictions"):
        in_domain = blocks[0].numbers["in_domain"]
        if outside := int((~in_domain).sum()):
            remark(f"{outside} of {len(in_domain)} rows lie outside the data that the model learned from.", "warning")
        show_blocks(blocks, model.simulated)


async def _take(workspace: Workspace, result: Result, files: list[ui.upload.FileUpload]) -> None:
    folder = await workspace.receive(files)
    workspace.start_for(result, "predictions", "Predicting", partial(predictions, result.model, folder))
