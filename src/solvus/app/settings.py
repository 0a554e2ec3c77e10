"""A slider or a drop-down for each input of a model."""

from collections.abc import Callable
from typing import Any

import numpy as np
from nicegui import ui

from solvus.app.profiles import Inputs
from solvus.app.widgets import box, choice, hint, number
from solvus.arrays import Array
from solvus.columns.domain import outside_columns

_BLANK = -1


class Settings:
    """Edits `setting` in place, and then calls `changed` with the place of the input."""

    def __init__(self, inputs: Inputs, setting: Array, changed: Callable[[int], Any]) -> None:
        self.inputs, self.setting, self.changed = inputs, setting, changed
        self.rows: dict[int, ui.element] = {}
        for place in inputs.varied:
            with box("setting") as self.rows[place]:
                (self._drop_down if inputs.encoding.columns[place].categories else self._slider)(place)
        self.balance = hint("")
        self._follow()

    def _drop_down(self, place: int) -> None:
        column = self.inputs.encoding.columns[place]
        options = dict(enumerate(column.categories))
        if np.isnan(self.inputs.training[:, place]).any():
            options[_BLANK] = "(blank)"
        code = int(np.nan_to_num(self.setting[place], nan=_BLANK))
        choice(column.name, options, code, lambda code: self._set(place, None if code == _BLANK else code))

    def _slider(self, place: int) -> None:
        seen, name = self.inputs.training[:, place], self.inputs.encoding.names[place]
        stops = self.inputs.stops(place)

        def stop_of(value: float | None) -> int | None:
            return None if value is None else int(np.abs(stops - value).argmin())

        def typed(value: float | None) -> None:
            self._set(place, value)
            slider.value = stop_of(value)

        def slid(stop: int | None) -> None:
            if stop is not None and stop != stop_of(field.value):  # a typed value need not lie on a stop
                field.value = float(stops[stop])

        value = None if np.isnan(self.setting[place]) else float(self.setting[place])
        ui.label(name)
        field = number(None, value, typed, placeholder="blank")
        slider = ui.slider(min=0, max=len(stops) - 1, value=stop_of(value), on_change=lambda event: slid(event.value))
        field.props["aria-label"] = slider.props["aria-label"] = name
        first, last = np.searchsorted(stops, [np.nanmin(seen), np.nanmax(seen)]) / (len(stops) - 1)
        slider.props("dense selection-color=transparent").style(f"--first: {first:.1%}; --last: {last:.1%}")

    def _set(self, place: int, value: float | None) -> None:
        self.setting[place] = np.nan if value is None else value
        self._follow()
        self.changed(place)

    def _follow(self) -> None:
        if (place := self.inputs.balance) is not None:
            self.setting[:] = self.inputs.balanced(self.setting[None])[0]
            self.balance.text = f"{self.inputs.encoding.names[place]} is the balance: {self.setting[place]:g}"
        outside = outside_columns(self.inputs.encoding, self.inputs.training, self.setting[None])[0]
        for place, row in self.rows.items():
            row.classes(**{"add" if outside[place] else "remove": "outside"})
