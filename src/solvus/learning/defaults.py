"""The candidates of the default blend, by effort."""

from functools import partial
from typing import Any, Literal

from solvus.learning import learners
from solvus.learning.samples import Candidate
from solvus.learning.scaling import Learner, fit_scaled

Effort = Literal["quick", "normal", "best"]

_BOOSTING: dict[str, Any] = {
    "learning_rate": 0.08, "num_leaves": 6, "min_data_in_leaf": 3, "feature_fraction": 0.3, "bagging_fraction": 0.8,
    "bagging_freq": 1, "max_bin": 63,
}  # fmt: skip


def _candidate(name: str, prior: float, learner: Learner, **scaling: Any) -> Candidate:
    return Candidate(name, partial(fit_scaled, learner=learner, **scaling), prior)


def default_candidates(effort: Effort = "normal", *, classes: bool = False, monotonic: bool = False) -> list[Candidate]:
    """Members differ in how they scale the inputs as well as in family, since unlike errors cancel."""
    smooth = partial(learners.gaussian_process, kernel="matern32", prior_width=0.7)
    rough = partial(learners.gaussian_process, kernel="exponential", prior_width=0.7)
    boosted = partial(learners.boosted_trees, rounds=150 if classes else 500, **_BOOSTING)
    candidates = [
        _candidate("Gaussian process, smooth", 1.0, smooth),
        _candidate("Gaussian process, rough", 1.0, rough, logs=False, spread="range"),
        _candidate("extra trees", 1.0, learners.extra_trees, logs=False, log_target=False),
        _candidate("boosted trees", 0.4, boosted),
        _candidate("linear", 0.1, learners.ridge),
    ]
    if not classes:
        candidates.append(_candidate("boosted trees on a trend", 0.4, partial(learners.on_trend, learner=boosted)))
    return candidates
