"""The candidates of the default blend, by effort."""

from functools import partial
from typing import Any, Literal

from solvus.errors import SolvusError
from solvus.learning import learners
from solvus.learning.samples import Candidate
from solvus.learning.scaling import Learner, fit_scaled

Effort = Literal["quick", "normal", "best"]

_BUDGETS = {  # optimiser steps of a Gaussian process, trees in a forest, rounds of boosting
    "quick": (10, 40, 250),
    "normal": (25, 100, 500),
    "best": (60, 300, 1500),
}
_BOOSTING: dict[str, Any] = {
    "min_data_in_leaf": 3, "feature_fraction": 0.3, "bagging_fraction": 0.8, "bagging_freq": 1, "max_bin": 63,
}  # fmt: skip


def default_candidates(effort: Effort = "normal", *, classes: bool = False, monotonic: bool = False) -> list[Candidate]:
    """Members differ in how they scale the inputs as well as in family, since unlike errors cancel."""
    if classes and monotonic:
        raise SolvusError("An input can be declared rising or falling only for a target that is a number.")
    processes = [] if monotonic else _processes(effort)  # they cannot keep to a direction
    return [*processes, *_trees(effort, classes), _member("linear", 0.1, learners.ridge)]


def _processes(effort: Effort) -> list[Candidate]:
    def process(name: str, prior: float, kernel: str, **scaling: Any) -> Candidate:
        learner = partial(learners.gaussian_process, kernel=kernel, prior_width=0.7, steps=_BUDGETS[effort][0])
        return _member(f"Gaussian process, {name}", prior, learner, **scaling)

    members = [process("rough", 1.0, "exponential", logs=False, spread="range")]
    if effort != "quick":
        members.append(process("smooth", 1.0, "matern32"))
    if effort == "best":
        members.append(process("given inputs", 0.5, "matern52", logs=False, spread="range", derived=False))
        members.append(process("rough on logs", 0.5, "exponential", spread="range"))
    return members


def _trees(effort: Effort, classes: bool) -> list[Candidate]:
    _, count, rounds = _BUDGETS[effort]
    forest = partial(learners.extra_trees, count=count)
    boosting = partial(learners.boosted_trees, rounds=rounds // 3 if classes else rounds, **_BOOSTING)
    members = [
        _member("extra trees", 1.0, forest, logs=False, log_target=False),
        _member("boosted trees", 0.4, partial(boosting, num_leaves=6, learning_rate=40 / rounds)),
    ]
    if effort != "quick" and not classes:
        randomised = partial(boosting, extra_trees=True, num_leaves=12, learning_rate=50 / rounds)
        members.append(_member("boosted trees on a trend", 0.4, partial(learners.on_trend, learner=randomised)))
    if effort == "best" and not classes:
        members.append(_member("extra trees on a trend", 0.7, partial(learners.on_trend, learner=forest)))
    return members


def _member(name: str, prior: float, learner: Learner, **scaling: Any) -> Candidate:
    return Candidate(name, partial(fit_scaled, learner=learner, **scaling), prior)
