"""The choices for each kind of study, as a form with the library's guesses filled in."""

import tomllib
from collections.abc import Callable
from typing import Any

import tomli_w
from nicegui import ui

from solvus.app.review import Review
from solvus.app.source import Source
from solvus.app.widgets import FIELD, box, choice, hint, link_button, number, remark, text_field
from solvus.options import as_list


class StudyForm:
    """After each choice it calls `changed`, with whether the other fields' guesses may have changed too."""

    def __init__(self, source: Source, found: Review, changed: Callable[[bool], Any], memory: dict[str, Any]) -> None:
        self.source, self.found, self.changed = source, found, changed
        self.values = source.fit | found.filled
        main, more = {
            "table": (self._table, self._more_for_table),
            "curves": (self._curves, self._more_for_curves),
            "signals": (self._signals, self._more_for_signals),
        }[source.kind]
        main()
        with (
            ui.expansion("More options").props("dense :duration=0 header-class=more").bind_value(memory, "more"),
            box("fields"),
        ):
            more()
            self._as_text()

    def _table(self) -> None:
        self._many("Targets", "target", self._choose_targets)
        self._many("Inputs", "inputs", self._choose_inputs)
        self._one("Groups", "group", "Rows with the same value are held out together. Empty: by alloy or by setting.")

    def _more_for_table(self) -> None:
        self._one("Source", "source", "The paper, lab or lot of each row.")
        self._many("Numbers that are codes", "categories")
        self._many("Blank means not done", "not_done")
        self._flag("Also score as papers do, on shuffled rows", "paper_validation")

    def _curves(self) -> None:
        with box("line"):
            self._one("x", "x")
            self._one("y", "y")
        if self.source.data.is_file():
            self._one("Specimen", "specimen")
        self._many("Inputs", "inputs")
        self._text("Settings in the names", "pattern", "{alloy}_{temperature (°C)}C_*")
        self._one("Groups", "group", "Tests with the same value are held out together. Empty: by setting.")

    def _more_for_curves(self) -> None:
        self._many("Specimens to leave out", "exclude", options=self.found.specimens)
        with box("line"):
            self._one("Loading", "loading", options=["tension", "compression"])
            self._one("Stress and strain", "measure", options=["engineering", "true"])
        with box("line"):
            self._number("Area (mm²)", "area")
            self._number("Gauge length (mm)", "length")
        self._flag("All tests were stopped before failure", "stopped")
        self._flag("Remove the toe", "toe")

    def _signals(self) -> None:
        self._one("Label", "target", "Empty: every run is sound, and the model scores anomalies.")
        self._many("Sensors", "sensors")
        with box("line"):
            self._number("Window (s)", "window", "the whole run")
            self._number("Overlap (0 to 0.95)", "overlap")
        self._one("Groups", "group", "Runs with the same value are held out together. Empty: each run alone.")

    def _more_for_signals(self) -> None:
        self._text("Label of a sound run", "sound", "ok")
        with box("line"):
            self._number("Recall (0 to 1)", "recall")
            self._number("or false alarms", "false_alarms")
        self._number("Welding speed (mm/s)", "speed")
        for sensor in as_list(self.values.get("sensors", [])):
            with box("line"):
                self._per_sensor(f"{sensor}: rate (Hz)", "rates", sensor)
                self._per_sensor("offset (s)", "offsets", sensor)

    def _choose(self, option: str, value: Any, redraw: bool = False) -> None:
        self.source.choose(option, value)
        self.changed(redraw)

    def _choose_targets(self, targets: list[str]) -> None:
        for option in ("inputs", "keep"):
            self.source.choose(option, [name for name in self.source.chosen(option) if name not in targets])
        self._choose("target", targets, redraw=True)

    def _choose_inputs(self, inputs: list[str]) -> None:
        """Kept as changes to the guess, so that another target still leaves out the columns that give it away."""
        source, before = self.source, self.values.get("inputs", [])
        self.values["inputs"] = inputs
        if "inputs" in source.fit:
            return self._choose("inputs", inputs, redraw=not inputs)
        keep, drop = source.chosen("keep"), source.chosen("drop")
        source.choose("keep", [name for name in inputs if name in keep or (name not in before and name not in drop)])
        self._choose("drop", [name for name in dict.fromkeys([*drop, *before]) if name not in inputs + keep])

    def _one(self, label: str, option: str, note: str = "", options: list[str] | None = None) -> None:
        def picked(value: str | None) -> None:
            self._choose(option, value, redraw=True)

        choice(label, options or self.found.columns, self.values.get(option), picked, clearable=True)
        if note:
            hint(note).classes("under")

    def _many(
        self, label: str, option: str, picked: Callable[[Any], Any] | None = None, options: list[str] | None = None
    ) -> None:
        picked = picked or (lambda values: self._choose(option, values, redraw=not values))
        offered = self.found.columns if options is None else options
        choice(label, offered, as_list(self.values.get(option, [])), picked, multiple=True)

    def _number(self, label: str, option: str, empty: str = "") -> None:
        if isinstance(value := self.values.get(option), str):
            return self._one(label, option)
        number(label, value, lambda value: self._choose(option, value), placeholder=empty)

    def _per_sensor(self, label: str, option: str, sensor: str) -> None:
        def typed(value: float | None) -> None:
            values = self.source.fit.get(option, {}) | {sensor: value}
            self._choose(option, {name: value for name, value in values.items() if value is not None} or None)

        value = self.values.get(option, {}).get(sensor)
        if not isinstance(value, str):
            number(label, value, typed)

    def _text(self, label: str, option: str, example: str) -> None:
        def typed(text: str) -> None:
            self._choose(option, text, redraw=True)

        if len(values := as_list(self.values.get(option) or "")) == 1:
            text_field(label, values[0], typed, f"such as {example}")

    def _flag(self, label: str, option: str) -> None:
        if isinstance(value := self.values.get(option, False), bool):
            ui.checkbox(label, value=value, on_change=lambda event: self._choose(option, event.value)).props("dense")

    def _as_text(self) -> None:
        def edit() -> None:
            with place.clear():
                text = ui.textarea("The study's options (TOML)", value=tomli_w.dumps(self.source.fit))
                text.props(f"{FIELD} autogrow input-class=code")
                link_button("Apply", lambda: apply(text.value), "check")

        def apply(text: str) -> None:
            try:
                self.source.fit = tomllib.loads(text)
            except tomllib.TOMLDecodeError as error:
                with fault.clear():
                    remark(f"The options are not valid TOML: {error}.", "error")
            else:
                self.changed(True)

        with box("fields") as place:
            link_button("Edit every option as text", edit, "edit")
        fault = box("")
