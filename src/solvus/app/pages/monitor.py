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
from solvus.report.page import COLOURS
from solvus.signals.detector import DEFECTIVE, NO_VERDICT, RISK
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
        workspace.start_for(result, "replay", "Replaying", partial(replay, model, run))
        form["autoplay"] = True

    async def take(files: list[ui.upload.FileUpload]) -> None:
        work = partial(dropped_welds, model, await workspace.receive(files))
        form.update(weld=0, files={})
        result.forms.pop("replay", None)
        workspace.start_for(result, "dropped welds", "Reading", work)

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
                _Player(result.forms["replay"], model.simulated, form.pop("autoplay", False))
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
    def __init__(self, weld: Replay, simulated: bool, play: bool) -> None:
        self.weld, self.start, self.end = weld, weld.windows[0]["start"], weld.windows[-1]["end"]
        self.seconds = min(max(self.end - self.start, _SHORTEST), _LONGEST)
        self.verdict = box("readings")
        with card(classes="player"), box("line"):
            self.button = button("", self._toggle, "play_arrow", "round dense unelevated aria-label='Play or pause'")
            self.slider = ui.slider(min=0, max=1, step=0.001, value=0 if play else 1, on_change=self._draw).classes(
                "grow"
            )
            self.clock = hint("")
        self.figure = FigureCard(weld.figure, simulated)
        self.timer, self.ticked = ui.timer(0.15, self._tick, active=False), 0.0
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
        now, shapes = self.start + share * (self.end - self.start), list(self.weld.figure.layout["shapes"])
        if share < 1:
            span = {"yref": "paper", "y0": 0, "y1": 1, "x0": now}
            shapes += [
                span | {"type": "rect", "x1": self.end, "fillcolor": "white", "line": {"width": 0}},
                span | {"type": "line", "x1": now, "line": {"color": COLOURS[0], "width": 1}},
            ]
        self.figure.relayout(shapes=shapes)
        self.clock.text = f"{now:.2f} s"
        judged = [window for window in self.weld.windows if window["end"] <= now]
        with self.verdict.clear():
            if share == 1:
                _remark("This weld", self.weld.part)
            elif judged:
                _remark(f"From {judged[-1]['start']:g} to {judged[-1]['end']:g} s", judged[-1])
            else:
                remark("Waiting for the first window.")


def _remark(subject: str, line: dict[str, Any]) -> None:
    risk = None if line.get(RISK) is None else f"{RISK} {line[RISK]:.0%}"
    parts = [f"{subject}: {line['verdict']}", risk, line["reason"], line.get("defects")]
    remark(" · ".join(filter(None, parts)), _TONES.get(line["verdict"], "plain"))
