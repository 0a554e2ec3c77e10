"""Monitor: replay a weld, and watch its signals and the probability of a defect."""

import time
from functools import partial
from typing import Any

from nicegui import ui

from solvus.app.blocks import FigureCard
from solvus.app.project import Result
from solvus.app.replay import Replay, dropped_welds, replay, welds_in
from solvus.app.widgets import Tone, box, button, card, choice, drop_zone, hint, remark
from solvus.app.workspace import Workspace
from solvus.errors import SolvusError, listed
from solvus.report.wording import shown
from solvus.signals.detector import ANOMALY, DEFECTIVE, NO_VERDICT, RISK
from solvus.signals.runs import Run

_TONES: dict[str, Tone] = {"OK": "good", DEFECTIVE: "error", NO_VERDICT: "warning"}
_SHORTEST, _LONGEST = 4, 20  # seconds that a replay takes; between them it runs in real time


def show(workspace: Workspace) -> None:
    assert workspace.result
    result, model = workspace.result, workspace.result.model
    form = result.forms.setdefault("monitor", {"weld": 0, "files": {}})
    welds, loose = result.forms.get("dropped welds") or (_training_welds(result), [])

    def start() -> None:
        if loose and len(set(form["files"].values())) < len(model.sensors):
            raise SolvusError(f"Choose a file of its own for each of {listed(model.sensors)}.")
        run = Run({name: loose[form["files"][name]] for name in model.sensors}) if loose else welds[form["weld"]]
        workspace.ask(result, "replay", "Replaying", replay, run)
        form["autoplay"] = True

    async def take(files: list[ui.upload.FileUpload]) -> None:
        folder = await workspace.receive(files)
        form.update(weld=0, files={})
        result.forms.pop("replay", None)
        workspace.ask(result, "dropped welds", "Reading", dropped_welds, folder)

    with box("split narrow"):
        with card("Weld"):
            if welds:
                names = {
                    place: f"{weld.rows[0] + 1}: {weld.name}" if weld.rows else weld.name
                    for place, weld in enumerate(welds)
                }
                choice("Weld", names, form["weld"], partial(form.__setitem__, "weld"), with_input=True)
            for sensor in model.sensors if loose else []:
                files = {place: file.name for place, file in enumerate(loose)}
                choice(sensor, files, form["files"].get(sensor), partial(form["files"].__setitem__, sensor))
            if welds and "dropped welds" not in result.forms:
                hint("The model learned from these welds, so it does better on them than on new ones.").classes("under")
            button("Replay", start, "play_arrow").set_enabled(bool(welds or loose))
            drop_zone("Drop a new weld", f"A recording for {listed(model.sensors)}, or a list of runs with them", take)
        with box("stack"):
            if "replay" in result.forms:
                _Player(result.forms["replay"], model, form.pop("autoplay", False))
            else:
                with card():
                    hint("A replay sends a weld through the same monitor that watches a line, window by window.")


def _training_welds(result: Result) -> list[Run]:
    if "welds" not in result.forms:
        result.forms["welds"] = []  # files that have gone are reported once, and the page still opens
        if result.study and result.study.data.exists():
            result.forms["welds"] = welds_in(result.model, result.study.data, result.study.read)
    return result.forms["welds"]


class _Player:
    def __init__(self, weld: Replay, model: Any, play: bool) -> None:
        self.weld, self.start, self.end = weld, weld.windows[0]["start"], weld.windows[-1]["end"]
        self.seconds = min(max(self.end - self.start, _SHORTEST), _LONGEST)
        self.quantities = list(model.responses) or [ANOMALY]
        self.line: dict[str, Any] | None = None
        with box("player"):
            with card(), box("line"):
                self.button = button("", self._toggle, "play_arrow", "round dense unelevated aria-label=Play")
                self.slider = ui.slider(min=0, max=1, step=0.001, value=0 if play else 1, on_change=self._draw)
                self.slider.classes("grow")
                self.clock = hint("")
            self.verdict = box("readings")
        with FigureCard(weld.figure, model.simulated).frame:
            self.curtain = box("curtain")
        self.timer, self.ticked = ui.timer(0.1, self._tick, active=False), 0.0
        self._draw()
        if play:
            self._toggle()

    def _toggle(self) -> None:
        self.timer.active, self.ticked = not self.timer.active, time.monotonic()
        self.button.icon = "pause" if self.timer.active else "play_arrow"
        if self.timer.active and self.slider.value == 1:
            self.slider.value = 0

    def _tick(self) -> None:
        before, self.ticked = self.ticked, time.monotonic()
        self.slider.value = min(1, self.slider.value + (self.ticked - before) / self.seconds)
        if self.slider.value == 1:
            self._toggle()

    def _draw(self) -> None:
        share = self.slider.value
        now = self.start + share * (self.end - self.start)
        self.curtain.style(f"--hidden: {1 - share:.4f}").set_visibility(share < 1)
        self.clock.text = f"{now:.2f} s"
        judged = [{}, *(window for window in self.weld.windows if window["end"] <= now)]
        if (line := self.weld.part if share == 1 else judged[-1]) is not self.line:
            self.line = line
            with self.verdict.clear():
                remark(self._words(line), _TONES.get(line.get("verdict", ""), "plain"))

    def _words(self, line: dict[str, Any]) -> str:
        if not line:
            return "Waiting for the first window."
        subject = "This weld" if line is self.weld.part else f"{line['start']:g} to {line['end']:g} s"
        values = [f"{name}: {shown(line[name])}" for name in self.quantities if line.get(name) is not None]
        risk = None if line.get(RISK) is None else f"{RISK} {line[RISK]:.0%}"
        parts = [f"{subject}: {line['verdict']}", *values, risk, line["reason"], line.get("defects")]
        return " · ".join(filter(None, parts))
