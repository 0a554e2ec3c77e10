"""What the pages ask of a fitted model. The worker process runs these."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from solvus.api.check import check, check_verdict
from solvus.api.design import search
from solvus.api.explain import explain
from solvus.api.loading import load
from solvus.api.suggest import plan
from solvus.api.what_if import contour_map
from solvus.app.guessing import list_of_runs, only_table
from solvus.app.uploads import unpacked
from solvus.columns.matching import matched_columns
from solvus.errors import SolvusError, listed
from solvus.formats.places import counted
from solvus.formats.tables import read_table
from solvus.report.curve_figures import predicted_curves
from solvus.report.design_page import design_verdict
from solvus.report.page import Figure, Table
from solvus.report.response_figures import contour_figure

_CURVES_DRAWN = 10


@dataclass(frozen=True)
class Answer:
    verdict: Sequence[str]
    blocks: Sequence[Figure | Table | str]
    notes: Sequence[str] = ()
    warning: str = ""


def answer(folder: Path, question: Callable[..., Any], *arguments: Any) -> Any:
    return question(load(folder), *arguments)


def predictions(model: Any, folder: Path) -> Answer:
    files = unpacked(folder)
    path = list_of_runs(files) if model.kind == "signals" else only_table(files)
    if path is None:
        raise SolvusError(f"Drop the recordings together with a sheet that names them in {listed(model.sensors)}.")
    new = read_table(path)
    predicted = model.properties(new) if model.kind == "curves" else model.predict(new)
    caption = "Lower and upper bound a 90% interval." * any(name.endswith(" lower") for name in predicted)
    # The predictions come first: a sheet may be far wider than the page.
    given = new.rename(columns={name: f"{name} (given)" for name in predicted})
    blocks: list[Figure | Table] = [Table("Predictions", predicted.join(given), caption)]
    if model.kind == "signals" and model.fit.detector.rig.clock.window:
        blocks.append(Table("Windows", _from_one(model.predict_windows(new))))
    if model.kind == "curves":
        points = model.predict(new)
        figure = predicted_curves(points[points["row"] < _CURVES_DRAWN], model.x, model.y)
        blocks += [figure, Table("Points of the curves", _from_one(points))]
    verdict = [f"Predicted {counted(len(new), 'row')} of {path.name}."]
    targets = list(model.responses)
    others = new.drop(columns=[name for name in getattr(model, "inputs", []) if name in new])
    if any(cells.notna().any() for cells in matched_columns(others, targets, optional=targets).values()):
        lines = check(model, new)
        verdict += check_verdict(lines)
        blocks.append(Table("Against your measurements", lines))
    outside = int((~predicted["in_domain"]).sum())
    warning = f"{outside} of {len(new)} rows lie outside the data that the model learned from." * bool(outside)
    return Answer(verdict, blocks, new.attrs.get("notes", []), warning)


def explanation(model: Any, target: str) -> Answer:
    explained = explain(model, target=target)
    return Answer(explained.verdict(), [block for section in explained.sections() for block in section.blocks])


def process_window(model: Any, target: str, x: str, y: str, at: dict[str, Any] | None) -> Answer:
    return Answer([], [contour_figure(contour_map(model, x, y, at, target))])


def candidates(model: Any, options: dict[str, Any]) -> Answer:
    found = search(model, **options)
    recipes, *blocks = (block for section in found.sections() for block in section.blocks)
    assert isinstance(recipes, Table)
    # The goals come into sight, and the inputs that the report leaves out go last, so that the sheet is whole.
    names = [goal.name for goal in found.found.problem.goals]
    goals = names if len(names) > 1 else [f"{names[0]}{end}" for end in ("", " lower", " upper")]
    table = recipes.numbers.join(found.candidates.drop(columns=list(recipes.numbers), errors="ignore"))
    order = dict.fromkeys([table.columns[0], *(name for name in goals if name in table), *table])
    verdict = [line for line in design_verdict(found.found, found.candidates) if "solvus check" not in line]
    verdict.append("These are predictions. Make the candidates, then drop their results under Predict to compare.")
    has_front = len(found.found.problem.objectives) > 1  # its plot then comes before the long table
    blocks.insert(int(has_front), replace(recipes, numbers=table[list(order)]))
    return Answer(verdict, blocks, found.notes)


def experiments(model: Any, options: dict[str, Any]) -> Answer:
    batch = plan(model, **options)
    verdict = [
        f"The next {len(batch.runs)} experiments: promising, uncertain and unlike each other.",
        "Fill in the results on the run sheet, add them to your data, and fit again.",
    ]
    expected = Table("What the model expects", batch.expected.join(batch.runs), "Lower and upper bound a 90% interval.")
    return Answer(verdict, [Table("Run sheet", batch.sheet), expected], batch.notes)


def _from_one(table: pd.DataFrame) -> pd.DataFrame:
    """Rows count from 1 wherever people read them."""
    return table.assign(row=table["row"] + 1)
