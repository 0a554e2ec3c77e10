"""Search on the samples given, then fit the winner on all of them. As a candidate's `fit`, this is nested in a fold."""

import numpy as np

from solvus.errors import SolvusError
from solvus.learning.parallel import leave_worker
from solvus.learning.samples import Samples
from solvus.learning.search.genetic import genetic
from solvus.learning.search.grid import grid, halving
from solvus.learning.search.hyperband import hyperband
from solvus.learning.search.plan import Plan
from solvus.learning.search.record import Search, Searched
from solvus.learning.search.trials import Trial, Trials, Tunable, ranked
from solvus.learning.splits import grouped_folds

METHODS = {"grid": grid, "halving": halving, "hyperband": hyperband, "genetic": genetic}
_RECORDED = ("stage", "effort", "folds", "loss", "score")


def fit_searched(model: Tunable, plan: Plan, samples: Samples, seed: int) -> Searched:
    """One group cannot be split, so it gets the model's defaults."""
    leave_worker()
    done: list[Trial] = []
    winner = None
    if samples.group_count > 1:
        trials = Trials(model, samples, grouped_folds(samples, seed, plan.folds), seed, plan.resource)
        METHODS[plan.method](plan, trials, np.random.default_rng(seed))
        done = trials.done
        winner = ranked([trial for trial in done if trial.effort == 1 and trial.folds == len(trials.held_out)])[0]
        if winner.failure:
            raise SolvusError(f"Every trial of the search failed. {winner.failure}")
    point = winner.point if winner else {}
    search = Search(
        model.name, plan.method, model.text_at(point), done.index(winner) if winner else -1,
        {name: tuple(trial.point[name] for trial in done) for name in plan.space.axes},
        **{name: np.array([getattr(trial, name) for trial in done]) for name in _RECORDED},
        classes=bool(samples.classes), units=len(samples), groups=samples.group_count,
        failure=next((trial.failure for trial in done if trial.failure), ""),
    )  # fmt: skip
    return Searched(model.fit_at(point, samples, seed), search)
