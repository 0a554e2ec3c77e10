"""What surrounds every page: the tabs, the downloads, the progress of running work, and the latest problem."""

from collections.abc import Callable
from importlib import resources

from nicegui import run, ui

from solvus.api.model import SIMULATED
from solvus.app.pages import data, design, explain, fit, monitor, predict, start, what_if
from solvus.app.project import Project, Result
from solvus.app.widgets import box, button, hint, link_button, remark, tabs
from solvus.app.workspace import Workspace

_PAGES: dict[str, Callable[[Workspace], None]] = {
    "Start": start.show, "Data": data.show, "Fit": fit.show, "What if": what_if.show, "Predict": predict.show,
    "Explain": explain.show, "Design": design.show, "Monitor": monitor.show,
}  # fmt: skip
_STYLE = resources.files("solvus.app").joinpath("style.css").read_text("utf-8")


class Frame:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace, self.version, self.problem = workspace, -1, ""
        ui.add_css(_STYLE)
        ui.on_exception(workspace.fail)
        with box("top"):
            self.bar = box("bar")
            with box("working") as self.working:
                self.title, self.stage = ui.label().classes("card-title"), hint("")
                self.progress = ui.linear_progress(show_value=False, size="8px").props("rounded instant-feedback")
                button("Cancel", workspace.cancel, look="outline dense padding='0 14px'")
            self.alert = box("")
        self.page = box("page stack")
        self.follow()
        ui.timer(0.1, self.follow)

    def follow(self) -> None:
        """Bring the page up to date with the workspace."""
        workspace = self.workspace
        workspace.collect()
        if self.version != workspace.version:
            self.version = workspace.version
            self._draw()
        self.working.visible = workspace.job is not None
        if job := workspace.job:
            self.title.text, self.progress.value = job.title, round(job.share, 2)
            self.stage.text = " · ".join(filter(None, [f"{job.seconds:.0f} s", job.stage]))
        if self.problem != workspace.problem:
            self.problem = workspace.problem
            with self.alert.clear():
                if self.problem:
                    remark(self.problem, "error")

    def _draw(self) -> None:
        workspace, usable = self.workspace, _usable_pages(self.workspace)
        with self.bar.clear():
            ui.label("Solvus").classes("brand")
            with tabs(workspace.page, workspace.go):
                for name in _PAGES:
                    if name in usable or not workspace.result:
                        ui.tab(name).set_enabled(name in usable)
            ui.label(workspace.project.folder.name if workspace.project else "").classes("open-name")
            if workspace.project and workspace.result:
                _downloads(workspace.project, workspace.result)
        with self.page.clear():
            self.page.props["data-name"] = workspace.page
            shown = workspace.source if workspace.page == "Data" else workspace.result and workspace.result.model
            if shown and shown.simulated and workspace.page != "Start":
                remark(SIMULATED, "warning")
            try:
                _PAGES[workspace.page](workspace)
            except Exception as error:  # the tabs must survive, or a reload would fail for ever
                workspace.fail(error)


def _usable_pages(workspace: Workspace) -> list[str]:
    pages = ["Start", *(["Data", "Fit"] if workspace.source else [])]
    if model := workspace.result and workspace.result.model:
        pages += ["Fit", "Predict", *(["Explain"] if model.responses else [])]
        pages += ["Monitor"] if model.kind == "signals" else ["What if", "Design"]
    return pages


def _downloads(project: Project, result: Result) -> None:
    prefix = "simulated-" * result.model.simulated + project.folder.name

    def send(name: str) -> None:
        ui.download.file(result.folder / name, f"{prefix}-{name}")

    async def send_study() -> None:
        assert result.study
        await run.io_bound(project.pack, result.study, result.folder / "study.zip")
        send("study.zip")

    with box("line"):
        link_button("Model", lambda: send("model.solvus"), "download").props("color=white size=14px")
        link_button("Report", lambda: send("report.html"), "download").props("color=white size=14px")
        if result.study:
            study = link_button("Study", send_study, "download").props("color=white size=14px")
            study.tooltip("The study file with its data. Unpack it, then: solvus run study.toml")
