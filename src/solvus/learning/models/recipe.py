"""A named model with its settings checked, and how it is fitted."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from solvus.errors import SolvusError, listed, unknown
from solvus.learning.models.families import FAMILIES
from solvus.learning.models.network import hidden_layers
from solvus.learning.models.presets import PRESETS
from solvus.learning.models.settings import Setting, joined_model, one_of, split_model
from solvus.learning.predictors import Outputs
from solvus.learning.samples import Predictor, Samples
from solvus.learning.scaling import fit_scaled
from solvus.learning.search.plan import Plan
from solvus.learning.search.run import METHODS, fit_searched
from solvus.learning.search.space import LAYERS, Axis, Point, Space, written

COMMON = {"derived": one_of("also learn from derived inputs and formulas", "yes", "no")}
SEARCH = {
    "search": one_of("how to search; it is a grid when only ranges are given", *METHODS),
    "trials": Setting(0, "the budget: the most settings to try; 0 for the search's own"),
    "folds": Setting(Plan.folds, "the grouped folds on which a trial is scored", least=2, most=100),
    "population": Setting(Plan.population, "genetic: individuals in a generation", least=4, most=10_000),
    "generations": Setting(Plan.generations, "genetic: the least number of generations", least=1, most=10_000),
    "goal": Setting(0.0, "genetic: go on, within the budget, until accuracy or R² passes this; 0 for none", most=1),
}


@dataclass(frozen=True)
class Recipe:
    name: str
    family: str
    given: Point  # the settings that are neither left at their defaults nor searched
    plan: Plan | None = None

    def refusal(self, samples: Samples) -> str:
        """Why it cannot learn these samples, if so."""
        family = FAMILIES[self.family]
        if samples.classes and not family.classes:
            return f'"{self.name}" predicts numbers only, and this target has classes.'
        if any(samples.layout.monotonic) and samples.classes:
            return f'"{self.name}" can keep to a rising or falling input only for a target that is a number.'
        if any(samples.layout.monotonic) and not family.monotonic:
            able = listed(["auto", *(name for name, other in FAMILIES.items() if other.monotonic)])
            return f'"{self.name}" cannot keep to an input that is declared rising or falling. These can: {able}.'
        return ""

    def fit(self, samples: Samples, seed: int) -> Predictor:
        if refusal := self.refusal(samples):
            raise SolvusError(refusal)
        return fit_searched(self, self.plan, samples, seed) if self.plan else self.fit_at({}, samples, seed)

    def fit_at(self, point: Point, samples: Samples, seed: int, *, trial: bool = False) -> Predictor:
        """Inputs and target are standardised and no more, as the models' sources have it."""
        family, settings = FAMILIES[self.family], self.settings_at(point)
        if samples.y.ndim > 1 and not family.vectors:
            columns = (replace(samples, y=column) for column in samples.y.T)
            return Outputs(tuple(self.fit_at(point, column, seed, trial=trial) for column in columns))
        derived = settings.pop("derived") == "yes"
        learner = partial((trial and family.trial_learner) or family.learner, **settings)
        return fit_scaled(samples, seed, learner=learner, logs=False, log_target=False, derived=derived, tame=False)

    def settings_at(self, point: Point) -> Point:
        return (
            {name: one.default for name, one in (FAMILIES[self.family].settings | COMMON).items()} | self.given | point
        )

    def text_at(self, point: Point) -> str:
        """The model that has these settings, as a user would name it."""
        return joined_model(self.family, {name: written(value) for name, value in (self.given | point).items()})


def settings_of(name: str) -> dict[str, Setting]:
    """What can be set for a preset or a family."""
    return FAMILIES[split_model(PRESETS.get(name, name))[0]].settings | COMMON | SEARCH


def recipe_for(name: str, overrides: dict[str, str]) -> Recipe:
    """`name` is a preset or a family."""
    title, (family, texts) = joined_model(name, overrides), split_model(PRESETS.get(name, name))
    known, values = settings_of(name), {}
    for key, text in (texts | overrides).items():
        try:
            if key not in known:
                raise unknown("setting", key, known)
            values[key] = known[key].read(text)
            if key in SEARCH and isinstance(values[key], Axis):
                raise SolvusError("It takes one value.")
        except SolvusError as error:
            raise SolvusError(f'The setting "{key}" of "{title}" is not valid. {error}') from None
    try:
        return _recipe(title, family, values, typed=set(overrides))
    except SolvusError as error:
        raise SolvusError(f'The model "{title}" is not valid. {error}') from None


def _recipe(title: str, family: str, values: Point, typed: set[str]) -> Recipe:
    settings = FAMILIES[family].settings
    search = {key: values.pop(key) for key in SEARCH if key in values}
    axes = {key: values.pop(key) for key in list(values) if isinstance(values[key], Axis)}
    if search and not axes:
        own = split_model(f"{family}({FAMILIES[family].space})")[1]
        axes = {key: settings[key].read(text) for key, text in own.items() if key not in values}
    layered = [key for key, setting in settings.items() if setting.per_layer]
    if any(isinstance(values.get(key), tuple) for key in layered):
        _count_layers(values, axes, layered, typed)
    if not axes:
        if "search" in typed:
            raise SolvusError("There is nothing to search. Give a setting a range or choices.")
        return Recipe(title, family, values)
    method = search.pop("search", "grid")
    if method != "genetic" and (stray := typed & {"population", "generations", "goal"}):
        raise SolvusError(f"{listed(sorted(stray))} goes with search=genetic.")
    per_layer = tuple(key for key in layered if key in axes and not any(isinstance(v, tuple) for v in axes[key].values))
    layers = (
        max(axes[LAYERS].values) if LAYERS in axes else values.get(LAYERS, settings[LAYERS].default if layered else 1)
    )
    return Recipe(
        title, family, values, Plan(method, Space(axes, per_layer, layers), FAMILIES[family].resource, **search)
    )


def _count_layers(values: Point, axes: dict[str, Any], layered: list[str], typed: set[str]) -> None:
    """Settings that are listed layer by layer say how many layers there are."""
    count = len(hidden_layers(1, *(values.get(key, 0) for key in layered)))
    if LAYERS in typed and values.get(LAYERS) != count:
        raise SolvusError(f'Its settings list {count} layers, so "layers" cannot be anything else.')
    axes.pop(LAYERS, None)
    values[LAYERS] = count
