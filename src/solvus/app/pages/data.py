"""Data: what was read, what looks wrong, and the part that each column plays."""

from functools import partial

from nicegui import ui

from solvus.app.blocks import table_card
from solvus.app.pages.fit import start_fit
from solvus.app.source import review
from solvus.app.widgets import box, bullets, button, card, choice
from solvus.app.workspace import Workspace
from solvus.report.page import Table


def show(workspace: Workspace) -> None:
    source = workspace.source
    assert source
    inputs, lines = review(source)
    with box("split"):
        with card("Columns"):
            choice(
                "Targets", list(source.table), source.chosen("target"), partial(source.choose, "target"), multiple=True
            )
            choice("Inputs", list(source.table), inputs, partial(source.choose, "inputs"), multiple=True)
            button("Fit", partial(start_fit, workspace), "play_arrow")
        with box("stack"):
            with card("Plan"):
                bullets(lines)
            table_card(Table(source.data.name, source.table), source.simulated)
