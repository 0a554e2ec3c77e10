"""From the models that a user names to candidates."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from solvus.errors import SolvusError, unknown
from solvus.learning.defaults import Effort, default_candidates
from solvus.learning.models.families import FAMILIES
from solvus.learning.models.outside import for_comparison
from solvus.learning.models.presets import PRESETS, SETS
from solvus.learning.models.recipe import Recipe, recipe_for, settings_of
from solvus.learning.models.settings import split_model
from solvus.learning.samples import Candidate, Samples
from solvus.learning.search.space import written

AUTO = "auto"


def model_names() -> list[str]:
    return [AUTO, *SETS, *FAMILIES, *PRESETS]


def expand(models: Sequence[str]) -> list[Recipe]:
    """A recipe for each model, and for each member of a set. "auto" has none."""
    return list({recipe.name: recipe for text in models for recipe in _recipes(*split_model(text))}.values())


def candidates_for(models: Sequence[Any], samples: Samples, effort: Effort = "normal") -> list[Candidate]:
    """A model that does not suit the samples is refused at once; a member of a set fails on the leaderboard.

    Estimators are only compared, so the default blend is fitted beside them if nothing else is named.
    """
    texts = [model for model in models if isinstance(model, str)] or [AUTO]
    names = [split_model(text)[0] for text in texts]
    for recipe in expand([text for text, name in zip(texts, names, strict=True) if name not in SETS]):
        if refusal := recipe.refusal(samples):
            raise SolvusError(refusal)
    candidates = [Candidate(recipe.name, recipe.fit, FAMILIES[recipe.family].prior) for recipe in expand(texts)]
    if AUTO in names:
        blend = default_candidates(effort, classes=bool(samples.classes), monotonic=any(samples.layout.monotonic))
        named = {candidate.name for candidate in candidates}
        candidates = [
            replace(one, name=f"{one.name} ({AUTO})") if one.name in named else one for one in blend
        ] + candidates
    for number, outsider in enumerate((for_comparison(model) for model in models if not isinstance(model, str)), 1):
        taken = any(candidate.name == outsider.name for candidate in candidates)
        candidates.append(replace(outsider, name=f"{outsider.name} {number}") if taken else outsider)
    return candidates


def described(text: str) -> dict[str, Any]:
    """What a name stands for, as plain values."""
    recipes, name = expand([text]), split_model(text)[0]
    if name == AUTO or name in SETS:
        about = ", ".join(recipe.name for recipe in recipes) or "The default blend of Gaussian processes and trees"
        return {"name": name, "kind": "set", "about": about}
    family = FAMILIES[recipes[0].family]
    return {
        "name": name, "kind": "preset" if name in PRESETS else "family", "about": PRESETS.get(name, family.about),
        "classes": family.classes, "monotonic": family.monotonic, "space": family.space,
    }  # fmt: skip


def settings_described(text: str) -> list[dict[str, str]]:
    """Each setting of a preset or a family, with the value that it has there."""
    name, typed = split_model(text)
    if name == AUTO or name in SETS:
        return []
    recipe = recipe_for(name, typed)
    values = split_model(PRESETS.get(name, name))[1] | typed | {key: written(one) for key, one in recipe.given.items()}
    values.setdefault("search", recipe.plan.method if recipe.plan else "")
    return [
        {
            "name": key, "value": values.get(key, written(setting.default)),
            "about": setting.about + (f" ({', '.join(setting.words)})" if setting.words else ""),
        }
        for key, setting in settings_of(name).items()
    ]  # fmt: skip


def _recipes(name: str, settings: dict[str, str]) -> list[Recipe]:
    if name not in model_names():
        raise unknown("model", name, model_names())
    if name == AUTO:
        if settings:
            raise SolvusError(f'"{AUTO}" has no settings. The option "effort" says how long it works.')
        return []
    if name not in SETS:
        return [recipe_for(name, settings)]
    known = {member: settings_of(member) for member in SETS[name]}
    for key in settings:
        if not any(key in own for own in known.values()):
            raise unknown(f"setting of {name} named", key, {key for own in known.values() for key in own})
    return [recipe_for(member, {key: settings[key] for key in settings if key in own}) for member, own in known.items()]
