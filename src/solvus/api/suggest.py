"""Choose the next experiments."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtri

from solvus.api.inputs import TableLike, as_table
from solvus.api.loading import as_model
from solvus.api.model import SIMULATED, Model
from solvus.api.suggest_evidence import Evidence, from_model, from_nothing, from_table
from solvus.arrays import Array, Indices
from solvus.errors import SolvusError
from solvus.learning.intervals import DEFAULT_LEVEL
from solvus.learning.parallel import one_blas_thread
from solvus.learning.splits import same_rows
from solvus.learning.surrogate import fit_surrogate
from solvus.optimisation.building import recipe_space
from solvus.optimisation.goals import goals_of
from solvus.optimisation.space import RecipeSpace
from solvus.optimisation.suggest_batch import FAIR_CHANCE, filling, promising
from solvus.optimisation.suggest_options import SuggestOptions
from solvus.optimisation.suggest_pool import allowed_rows, as_few_additions_as_measured, drawn_pool
from solvus.optimisation.suggest_prospects import Belief, Prospects

log = logging.getLogger("solvus")


@dataclass(frozen=True)
class Batch:
    runs: pd.DataFrame
    expected: pd.DataFrame  # apart from the runs, so that a later fit cannot learn from predictions
    targets: list[str]
    notes: list[str]

    @property
    def sheet(self) -> pd.DataFrame:
        """The runs, with a blank column for each result."""
        return self.runs.assign(**dict.fromkeys(self.targets, np.nan))


def suggest(
    data: Model | TableLike | None = None,
    maximize: str | Sequence[str] | None = None,
    minimize: str | Sequence[str] | None = None,
    match: Mapping[str, Any] | None = None,
    candidates: TableLike | None = None,
    n: int = 4,
    *,
    expected: bool = False,
    **options: Any,
) -> pd.DataFrame:
    """`n` runs that are promising, uncertain and unlike each other, from a table, a model, or no data at all.

    With `candidates`, they are `n` of its rows, with their index. `planned` is a table of runs that are under way.
    Further `options` are the fields of `solvus.optimisation.suggest_options.SuggestOptions`; see docs/suggest.md.
    """
    batch = plan(data, maximize=maximize, minimize=minimize, match=match, candidates=candidates, n=n, **options)
    for note in batch.notes:
        log.warning(note)
    return pd.concat([batch.runs, batch.expected], axis=1) if expected else batch.runs


def plan(
    data: Model | TableLike | None = None,
    candidates: TableLike | None = None,
    planned: TableLike | None = None,
    **options: Any,
) -> Batch:
    """As `suggest`, with the run sheet, what is expected of each run, and the notes."""
    asked = SuggestOptions.checked(**options)
    listed = None if candidates is None else as_table(candidates)
    evidence, notes = _evidence(data, listed, asked)
    encoding = evidence.encoding
    under_way = evidence.given[:0] if planned is None else encoding.encode(as_table(planned))
    offered = evidence.given[:0] if listed is None else encoding.encode(listed)
    predicted = [*evidence.quantities, *([] if evidence.quantities else evidence.targets)]
    space = recipe_space(encoding, np.vstack([evidence.given, offered]), asked, within_data=False, predicted=predicted)
    if listed is None:
        space = as_few_additions_as_measured(space, evidence.given) if evidence.quantities else space
        notes += space.notes
        offered = drawn_pool(space, evidence.given if evidence.quantities else offered, asked.seed)
    rows = _open_rows(space, offered, under_way, asked, is_listed=listed is not None)
    with one_blas_thread():
        prospects = _prospects(evidence, space, offered, asked) if evidence.quantities else None
        if prospects:
            pool, chosen = promising(prospects, offered[rows], evidence.given, under_way, asked, listed is not None)
        else:
            notes.append("Too little has been measured to go by, so these runs are spread evenly over the ranges.")
            pool, chosen = (
                offered[rows],
                filling(encoding, offered[rows], np.vstack([evidence.given, under_way]), asked.n),
            )
        expected = _expected(evidence, prospects, pool[chosen]) if prospects else {}
    if listed is None:
        runs = space.table(pool[chosen])
    else:
        runs = (candidates if isinstance(candidates, pd.DataFrame) else listed).iloc[rows[chosen]]
    if unlikely := int(np.sum(expected.get("chance", np.ones(1)) < FAIR_CHANCE)):
        notes.append(f"{unlikely} of the runs will probably miss the constraints; nothing likelier was found.")
    return Batch(runs, pd.DataFrame(expected, index=runs.index), evidence.targets, notes)


def is_model_file(data: Any) -> bool:
    return isinstance(data, str | Path) and (Path(data).is_dir() or Path(data).suffix == ".solvus")


def _evidence(data: Any, candidates: pd.DataFrame | None, asked: SuggestOptions) -> tuple[Evidence, list[str]]:
    if isinstance(data, Model) or is_model_file(data):
        if asked.inputs:
            raise SolvusError('A model has its own inputs. To choose others with "inputs", give the data instead.')
        model = as_model(data)
        return from_model(model), [SIMULATED] * model.simulated
    table = None if data is None else as_table(data)
    evidence = from_nothing(candidates, asked) if table is None or table.empty else from_table(table, candidates, asked)
    return evidence, list(evidence.notes)


def _open_rows(space: RecipeSpace, offered: Array, under_way: Array, asked: SuggestOptions, is_listed: bool) -> Indices:
    labels = same_rows(np.vstack([offered, under_way]))
    is_open = ~np.isin(labels[: len(offered)], labels[len(offered) :])
    rows = np.flatnonzero(is_open & allowed_rows(space, offered, asked) if is_listed else is_open)
    if len(rows) < asked.n:
        among = f"of the {len(offered)} candidates" if is_listed else "different recipes"
        raise SolvusError(
            f"{asked.n} runs were asked for, but only {len(rows)} {among} are allowed and not yet planned."
        )
    return rows


def _prospects(evidence: Evidence, space: RecipeSpace, offered: Array, asked: SuggestOptions) -> Prospects:
    encoding, beliefs = evidence.encoding, {}
    goals = goals_of(asked, [*evidence.quantities, *encoding.names])
    read = {name for part in (*goals, *space.on_predictions) for name in part.names}
    if not goals or not read & set(evidence.quantities):
        raise SolvusError('Say which measured quantity to improve, with "maximize", "minimize" or "match".')
    for name, own in evidence.quantities.items():
        if name in read:
            x, untried = encoding.extend(own.given), encoding.extend(offered)
            beliefs[name] = Belief(fit_surrogate(x, own.values, encoding.layout, untried, asked.seed), own.model)
    return Prospects(space, goals, beliefs)


def _expected(evidence: Evidence, prospects: Prospects, given: Array) -> dict[str, Array]:
    columns, reach = {}, ndtri((1 + DEFAULT_LEVEL) / 2)
    for name, belief in prospects.beliefs.items():
        own = evidence.quantities[name]
        values = belief.values(prospects.space, given, np.array([0, -reach, reach]))
        if own.target.classes:
            values = np.clip(values, 0, 1)
        elif own.response:
            values[1:] = own.response.estimate(given).bounds()
        else:
            values = np.clip(values, *own.target.limits(evidence.encoding, given))
        columns |= dict(zip((f"expected {name}", f"{name} lower", f"{name} upper"), values, strict=True))
    return columns | ({"chance": prospects.judge(given, 0).chance} if prospects.space.on_predictions else {})
