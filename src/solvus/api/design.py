"""Design recipes from a fitted model."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
import pandas as pd

from solvus.api.inputs import TableLike
from solvus.api.loading import as_model
from solvus.api.model import Model
from solvus.api.responses import measurements, recipe_responses, write_page
from solvus.columns.recipes import conditions_of_test, optional_steps
from solvus.columns.target import Response
from solvus.errors import SolvusError
from solvus.formats.writing import PathLike
from solvus.optimisation.building import by_input
from solvus.optimisation.candidates import candidate_table
from solvus.optimisation.designing import Found, find, space_for
from solvus.optimisation.options import DesignOptions, SpaceOptions
from solvus.optimisation.space import RecipeSpace

if TYPE_CHECKING:
    from solvus.report.page import Section

log = logging.getLogger("solvus")
Asked = TypeVar("Asked", bound=SpaceOptions)
_FAIR_CHANCE = 0.6


@dataclass(frozen=True)
class Design:
    model: Model
    found: Found
    candidates: pd.DataFrame
    notes: list[str]

    def sections(self) -> "list[Section]":
        from solvus.report.design_page import design_section

        return [design_section(self.found, self.candidates, measurements(self.model))]

    def report(self, path: PathLike) -> Path:
        from solvus.report.design_page import design_verdict

        return write_page(
            path, self.model, "Design", design_verdict(self.found, self.candidates), self.sections(), self.notes
        )


def design(
    model: Model | PathLike,
    maximize: str | Sequence[str] | None = None,
    minimize: str | Sequence[str] | None = None,
    match: Mapping[str, Any] | TableLike | None = None,
    bounds: Mapping[str, Any] | None = None,
    fixed: Mapping[str, Any] | None = None,
    where: str | Sequence[str] | None = None,
    n: int | None = None,
    **options: Any,
) -> pd.DataFrame:
    """Distinct recipes that can be made, best first: the inputs, then the columns of `predict`.

    Several goals give points along their Pareto front. For a model of curves, `match` may be a table of the curve to
    match. Further `options` are the fields of `solvus.optimisation.options.DesignOptions`, described in docs/design.md.
    """
    result = search(
        model,
        maximize=maximize,
        minimize=minimize,
        match=match,
        bounds=bounds,
        fixed=fixed,
        where=where,
        n=n,
        **options,
    )
    for note in result.notes:
        log.warning(note)
    return result.candidates


def search(model: Model | PathLike, match_curve: TableLike | None = None, **options: Any) -> Design:
    """As `design`, with the notes and the report."""
    loaded = as_model(model)
    responses = recipe_responses(loaded)
    if isinstance(options.get("match"), pd.DataFrame | str | Path):
        match_curve = options.pop("match")
    asked = DesignOptions.checked(**options)
    if match_curve is not None:
        mismatch = _mismatch(loaded, match_curve)
        responses = {mismatch.name: mismatch} | responses
        asked = asked.model_copy(update={"minimize": [mismatch.name, *asked.minimize]})
    asked = _with_conditions(loaded, asked)
    found = find(responses, _narrowed(loaded, asked) if asked.narrow else asked)
    table = candidate_table(found, responses, measurements(loaded), asked.tolerances)
    return Design(loaded, found, table, [*found.notes, *_cautions(found, table, asked)])


def design_space(model: Model | PathLike, **options: Any) -> RecipeSpace:
    """The range or the choices that a design would search for each input."""
    loaded = as_model(model)
    return space_for(recipe_responses(loaded), _with_conditions(loaded, SpaceOptions.checked(**options)))


def _with_conditions(model: Any, asked: Asked) -> Asked:
    """Among the settings of stress-strain curves, a plain "temperature" is that of the test."""
    if asked.conditions is not None or model.kind != "curves" or not model.fit.axes.has_stress:
        return asked
    return asked.model_copy(update={"conditions": conditions_of_test(model.inputs, under_load=True)})


def _narrowed(model: Any, asked: DesignOptions) -> DesignOptions:
    from solvus.api.explain import explain

    if asked.match or len(goals := [*asked.maximize, *asked.minimize]) != 1:
        raise SolvusError("Narrowing needs exactly one target to maximize or minimize.")
    explained = explain(model, target=goals[0], seed=asked.seed)
    own = set(by_input(dict.fromkeys([*asked.bounds, *asked.choices, *asked.fixed]), model.inputs))
    for step in optional_steps(explained.encoding, explained.reference):
        names = {model.inputs[place] for place in step.places}
        own |= names if own & names else set()
    helping = explained.narrow("maximize" if asked.maximize else "minimize")
    bounds = {name: list(bound) for name, bound in helping.items() if name not in own}
    return asked.model_copy(update={"bounds": bounds | asked.bounds})


def _mismatch(model: Any, curve: TableLike) -> Response:
    if model.kind != "curves":
        raise SolvusError('Only a model of curves can match a curve. To match a value, give match={"HV": 120}.')
    return model.mismatch(curve)


def _cautions(found: Found, table: pd.DataFrame, asked: DesignOptions) -> list[str]:
    problem, notes = found.problem, []
    outlook = problem.outlook(found.candidates.given)
    for goal in problem.goals:
        if goal.kind == "match" and not (goal.loss(outlook.columns) <= 1).any():
            closest = goal.value(outlook.columns)[goal.loss(outlook.columns).argmin()]
            notes.append(
                f'No candidate reaches {goal.low:.4g} to {goal.high:.4g} in "{goal.name}"; the best has {closest:.4g}.'
            )
    if (
        problem.has_specification
        and problem.space.on_predictions
        and asked.chance is None
        and np.min(problem.chance(outlook)) < _FAIR_CHANCE
    ):
        notes.append(
            'Some candidates barely meet the specification. The option "chance", such as 0.8, asks for a margin.'
        )
    if outside := int((~table["in_domain"]).sum()):
        notes.append(f"{outside} of {len(table)} candidates lie outside the data that the model learned from.")
    return notes
