"""The sections that explain a model."""

from dataclasses import replace
from typing import Any

import pandas as pd

from solvus.columns.target import Response
from solvus.explanation.contributions import Contributions, contributions, some_rows
from solvus.explanation.narrowing import narrowed
from solvus.explanation.quantity import main_quantity
from solvus.explanation.shapley import Budget
from solvus.explanation.slices import can_vary, sliced, typical_row
from solvus.report import explanation_figures as figures
from solvus.report.page import Figure, Section, Table
from solvus.report.response_figures import contour_figure, curve_figure
from solvus.report.selector import selectable
from solvus.report.wording import amount, shown

_GLANCE = Budget(calls=0, mixes=3000, rounds=80)
_GLANCE_CELLS = 1000  # rows x inputs
_MOST_CURVES = 8
_NOT_CAUSES = "Contributions describe the model, not causes: inputs that moved together in the data share their credit."


def explanation_verdict(explained: Contributions, by_sensor: pd.DataFrame | None = None) -> list[str]:
    def largest(sizes: pd.Series) -> str:
        return ", ".join(f"{name} ({_amount(size, explained)})" for name, size in sizes.nlargest(3).items())

    sentences = [
        f"{explained.target} owes most to {largest(explained.importance)}, by the mean size of their contributions."
    ]
    if by_sensor is not None:
        sentences.append(f"By sensor: {largest(by_sensor.abs().mean())}.")
    return [*sentences, _precision(explained), _NOT_CAUSES]


def explanation_section(explained: Contributions) -> Section:
    blocks = [
        figures.importance_bars(explained.values, explained.target),
        figures.summary(explained),
        figures.dependence(explained),
    ]
    return Section(
        f"Explanation: {explained.target}", [*blocks * (len(explained.values) > 1), figures.waterfalls(explained)]
    )


def glance_section(response: Response, rows: pd.Index) -> Section:
    """A rough explanation that is cheap enough for the report of every fit. `rows` labels the training rows."""
    chosen = some_rows(len(rows), min(max(_GLANCE_CELLS // len(response.encoding.columns), 20), 100))
    explained = contributions(main_quantity(response), response.training[chosen], rows[chosen], _GLANCE)
    section = explanation_section(explained)
    note = f'SHAP values of {len(chosen)} training rows; "solvus explain" gives more. {_precision(explained)}'
    return replace(section, blocks=[f"{note} {_NOT_CAUSES}", *section.blocks])


def sensor_section(explained: Contributions, by_sensor: pd.DataFrame) -> Section:
    table = Table("Contributions by sensor", by_sensor.reset_index(allow_duplicates=True), wide=False)
    return Section(
        "By sensor", [figures.importance_bars(by_sensor, explained.target, "Which sensor matters most"), table]
    )


def settings_section(explained: Contributions, *, with_ranges: bool) -> Section:
    """Response curves and a map of the strongest inputs, around the one explained row or else a typical one."""
    response, names = explained.quantity.response, explained.encoding.names
    free = can_vary(response)
    places = [place for place in map(names.index, explained.importance.index) if place in free][:_MOST_CURVES]
    centre = explained.given[0] if len(explained.given) == 1 else typical_row(response, places)
    blocks: list[Figure | Table] = []
    if curves := {names[place]: curve_figure(sliced(explained.quantity, centre, [place], 80)) for place in places}:
        caption = "One input varies; the others are held as under the map. Grey lies outside the data."
        blocks.append(selectable("Response curves", curves, caption, by="input", wide=False))
    if len(places) > 1:
        blocks.append(contour_figure(sliced(explained.quantity, centre, places[:2], 45)))
    if with_ranges:
        blocks.append(ranges_table(explained))
    return Section("Response to the inputs", blocks)


def ranges_table(explained: Contributions) -> Table:
    columns = {
        label: {name: range_text(bound) for name, bound in narrowed(explained, sign).items()}
        for label, sign in (("to raise it", 1), ("to lower it", -1))
    }
    caption = "Where each input's contribution is better than its average. Inputs that hardly matter are left out."
    return Table(
        f"Ranges that help {explained.target}", pd.DataFrame(columns).rename_axis("input").reset_index(), caption
    )


def range_text(bound: Any) -> str:
    return (" to " if isinstance(bound, tuple) else ", ").join(
        dict.fromkeys(shown(value) or "blank" for value in bound)
    )


def _precision(explained: Contributions) -> str:
    start = f"A row's contributions lead from the mean, {_amount(explained.base, explained)}, to its prediction."
    if not explained.error:
        return f"{start} They are exact."
    return f"{start} They are sampled, with a standard error of at most {_amount(explained.error, explained)}."


def _amount(value: float, explained: Contributions) -> str:
    return amount(value, explained.target if explained.quantity.label is None else "")
