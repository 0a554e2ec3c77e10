"""From the models that a user names to candidates for whole curves."""

from collections.abc import Sequence
from difflib import get_close_matches
from functools import partial
from typing import Any

from solvus.curves.laws import LAWS, fit_corrected, fit_law, why_not
from solvus.curves.pointwise import as_points, fit_point_by_point
from solvus.curves.samples import CurveSamples, Regression
from solvus.curves.shapes import fit_fixed, fit_stretched
from solvus.errors import SolvusError, unknown
from solvus.learning import learners
from solvus.learning.catalogue import candidates_for
from solvus.learning.defaults import Effort
from solvus.learning.samples import Candidate
from solvus.learning.scaling import fit_scaled

CORRECTED = " + correction"
NAMES = ("auto", "shape", "physical", *LAWS, *(name + CORRECTED for name in LAWS))
_STAGES = {"values", "end", "shape", "name"}


def process(kernel: str, effort: Effort = "normal") -> Regression:
    steps = {"quick": 8, "normal": 20, "best": 50}[effort]
    learner = partial(learners.gaussian_process, kernel=kernel, prior_width=0.7, steps=steps)
    return partial(fit_scaled, learner=learner, log_target=False)


def curve_candidates(models: Sequence[Any], samples: CurveSamples, effort: Effort = "normal") -> list[Candidate]:
    found = [candidate for model in models for candidate in _named(model, samples, effort)]
    return list({candidate.name: candidate for candidate in found}.values())


def with_end_model(models: Sequence[str], end: str) -> list[Any]:
    """The same models, with `end` as the first stage of those that go point by point."""
    staged = [model if _plain(model) in map(_plain, NAMES) else {"values": model, "end": end} for model in models]
    if staged == list(models):
        raise SolvusError('A model for the end goes with a point-by-point model, such as "xgboost".')
    return staged


def _plain(name: str) -> str:
    return " ".join(name.casefold().replace("+", " + ").split())


def _named(model: Any, samples: CurveSamples, effort: Effort) -> list[Candidate]:
    if isinstance(model, dict) and model.keys() & {"values", "end", "shape"}:
        return _staged(model, samples, effort)
    name = _plain(model) if isinstance(model, str) else ""
    law = next((law for law in LAWS if law.casefold() == name.removesuffix(CORRECTED)), None)
    if law:
        if reason := why_not(law, samples):
            raise SolvusError(f'The model "{law}" does not suit these curves: {reason}.')
        return [_law(law, name.endswith(CORRECTED), 1.0, effort)]
    suited = [law for law in LAWS if not why_not(law, samples)]
    if name == "physical":
        if not suited:
            reasons = "; ".join(f"{law}: {why_not(law, samples)}" for law in LAWS)
            raise SolvusError(f"No physical model suits these curves. {reasons}.")
        return [_law(law, corrected, 1.0, effort) for law in suited for corrected in (False, True)]
    if name == "shape":
        return _shapes(effort)
    if name == "auto":
        alone = [_law(law, False, 0.0, effort) for law in suited if effort != "quick"]
        corrected = [_law(law, True, LAWS[law].prior, effort) for law in suited if LAWS[law].prior]
        return [*_shapes(effort), _trees(effort), *corrected, *alone]
    if get_close_matches(name, map(_plain, NAMES), cutoff=0.85):
        raise unknown("model", model, NAMES)
    return _staged({"values": model}, samples, effort)


def _shapes(effort: Effort) -> list[Candidate]:
    smooth, rough = process("matern52", effort), process("matern32", effort)
    members = [
        Candidate("stretched shape, smooth", partial(fit_stretched, learner=smooth)),
        Candidate("fixed shape, smooth", partial(fit_fixed, learner=smooth)),
        Candidate("stretched shape, rough", partial(fit_stretched, learner=rough)),
        Candidate("fixed shape, rough", partial(fit_fixed, learner=rough)),
    ]
    return members[: {"quick": 2, "normal": 3, "best": 4}[effort]]


def _trees(effort: Effort) -> Candidate:
    forest = partial(learners.extra_trees, count=60 if effort == "best" else 24, share=1.0)
    trees = partial(fit_scaled, learner=forest, log_target=False)
    fit = partial(fit_point_by_point, values=trees, end=process("matern32", effort), every=4)
    return Candidate("point by point: extra trees", fit, 0.3)


def _law(law: str, corrected: bool, prior: float, effort: Effort) -> Candidate:
    fit = partial(fit_corrected if corrected else fit_law, law=law, learner=process("matern52", effort))
    return Candidate(law + CORRECTED * corrected, fit, prior)


def _staged(model: dict[str, Any], samples: CurveSamples, effort: Effort) -> list[Candidate]:
    """Models of the catalogue: {"values": ..., "end": ...} point by point, or {"shape": ...} for the whole curve."""
    if set(model) - _STAGES or ("values" in model) == ("shape" in model) or {"shape", "end"} <= set(model):
        raise SolvusError(f'A curve model has "values" (and perhaps "end") or else "shape", not {sorted(model)}.')
    per_curve = samples.of(samples.knots[:, -1])
    if "shape" in model:
        return [
            Candidate(model.get("name", f"shape: {one.name}"), partial(fit_stretched, learner=one.fit, together=False))
            for one in candidates_for([model["shape"]], per_curve, effort)
        ]
    stages = candidates_for([model["values"]], as_points(samples), effort)
    ends = candidates_for([model.get("end", model["values"])], per_curve, effort)
    if "end" in model and len(ends) > 1:
        raise SolvusError(f'The end takes one model, and "{model["end"]}" names {len(ends)}.')
    found = []
    for values in stages:
        end = next((one for one in ends if one.name == values.name), ends[0])
        name = f"point by point: {values.name}" + f", end by {end.name}" * (end.name != values.name)
        fit = partial(fit_point_by_point, values=values.fit, end=end.fit)
        found.append(Candidate(model.get("name", name) if len(stages) == 1 else name, fit))
    return found
