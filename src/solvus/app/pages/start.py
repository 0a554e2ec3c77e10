"""Start: drop files, open a built-in study, or return to earlier results."""

from collections import Counter
from collections.abc import Callable
from datetime import datetime
from functools import partial
from pathlib import Path

from nicegui import ui

from solvus.app.project import Opened, Project, earlier_results, reopen
from solvus.app.uploads import safe_name, store
from solvus.app.widgets import box, button, card, drop_zone, hint, link_button
from solvus.app.workspace import Workspace
from solvus.errors import SolvusError

_STUDIES = {
    "hardness": ("Age hardening", "science", "Hardness of Al-Sc alloys from composition and ageing."),
    "weld-depth": ("Weld depth", "vertical_align_bottom", "Penetration of a laser weld from its process."),
    "pulse-heating": ("Pulse heating", "bolt", "Temperature curves under a pulse of current."),
    "compression": ("Compression", "compress", "Stress-strain curves of a printed metal from its build settings."),
    "hot-cracking": ("Hot cracking", "graphic_eq", "Cracks in a weld from its sound, light and acoustic emission."),
}
_EARLIER_SHOWN = 8


def show(workspace: Workspace) -> None:
    with box(""):
        ui.label("From lab files to the next experiment").classes("headline")
        hint("Fit a model whose stated error holds on new alloys and welds. Nothing leaves this computer.")
    drop_zone(
        "Drop files here, or click to choose",
        "A table (Excel, CSV), curves, recordings with their list of runs, a saved model, or a study with its data. "
        "Drop a folder as a zip file.",
        partial(_take, workspace),
    )
    ui.label("Or try a built-in study, on simulated data").classes("heading")
    with box("tiles"):
        for name, (title, icon, about) in _STUDIES.items():
            with card(classes="tile"):
                ui.icon(icon)
                ui.label(title).classes("card-title")
                hint(about)
                button("Open", partial(_run_demo, workspace, name), look="outline")
    if folders := earlier_results(workspace.root)[:_EARLIER_SHOWN]:
        with card("Earlier results"):
            for folder in folders:
                with box("line"):
                    link_button(f"{folder.parent.name} / {folder.name}", partial(_reopen, workspace, folder), "history")
                    hint(f"{datetime.fromtimestamp((folder / 'model.solvus').stat().st_mtime):%Y-%m-%d %H:%M}")
            hint(f"All are kept in {workspace.root}")


async def _take(workspace: Workspace, files: list[ui.upload.FileUpload]) -> None:
    workspace.require_idle()
    names = [Path(safe_name(file.name)) for file in files]
    suffixes = Counter(name.suffix for name in names)  # among many recordings, the list of runs gives the name
    project = Project.new(workspace.root, min(names, key=lambda name: suffixes[name.suffix]).stem)
    try:
        await store(files, project.data)
        _open_new(workspace, "Reading", project, project.open_files)
    except SolvusError:
        project.remove()
        raise


def _run_demo(workspace: Workspace, name: str) -> None:
    workspace.require_idle()
    project = Project.new(workspace.root, name)
    _open_new(workspace, _STUDIES[name][0], project, partial(project.run_demo, name))


def _reopen(workspace: Workspace, folder: Path) -> None:
    workspace.start("Opening", partial(reopen, folder), lambda opened: workspace.open(Project(folder.parent), *opened))


def _open_new(workspace: Workspace, title: str, project: Project, work: Callable[[], Opened]) -> None:
    workspace.start(title, work, lambda opened: workspace.open(project, *opened), project.remove)
