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
from solvus.api.model import Model
from solvus.api.suggest_columns import columns_named
from solvus.api.suggest_evidence import Evidence, from_model, from_nothing, from_table
from solvus.arrays import Array, Indices, Mask
from solvus.errors import SolvusError
from solvus.formats.places import counted
from solvus.formulas import parse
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
_MOST_UNDER_WAY = 100  # more rows without a result are gaps in a collection, not runs that are being made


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
    if listed is not None and listed.empty:
        raise SolvusError("The table of candidates has no rows.")
    evidence = _evidence(data, listed, asked)
    encoding, notes, waiting = evidence.encoding, list(evidence.notes), _not_yet_judged(evidence, asked)
    notes += [f'The constraint "{text}" is not applied: too little is known of its result.' for text in waiting]
    asked = asked.model_copy(update={"where": [text for text in asked.where if text not in waiting]})
    offered = evidence.given[:0] if listed is None else encoding.encode(listed)
    under_way = _awaiting_results(evidence, offered)
    if len(under_way):
        notes.append(f"Took {counted(len(under_way), 'row')} with no result as under way. Delete any that is not.")
    if planned is not None:
        under_way = np.vstack([under_way, encoding.encode(as_table(planned))])
    predicted = list(evidence.quantities) or evidence.targets
    space = recipe_space(encoding, np.vstack([evidence.given, offered]), asked, within_data=False, predicted=predicted)
    if listed is None:
        space = as_few_additions_as_measured(space, evidence.given) if evidence.quantities else space
        notes += space.notes
        offered = drawn_pool(space, evidence.given if evidence.quantities else offered, asked.seed)
    rows = _open_rows(space, offered, under_way, asked, is_listed=listed is not None)
    with one_blas_thread():
        prospects = _prospects(evidence, space, offered, asked) if evidence.quantities else None
        pool = offered[rows]
        if prospects:
            pool, chosen = promising(prospects, pool, evidence.given, under_way, asked, listed is not None)
        else:
            notes.append("Too little has been measured to go by, so these runs are spread evenly over the ranges.")
            chosen = filling(encoding, pool, np.vstack([evidence.given, under_way]), asked.n)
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


def _evidence(data: Any, candidates: pd.DataFrame | None, asked: SuggestOptions) -> Evidence:
    if isinstance(data, Model) or is_model_file(data):
        if asked.inputs:
            raise SolvusError('A model has its own inputs. To choose others with "inputs", give the data instead.')
        return from_model(as_model(data), candidates)
    table = None if data is None else as_table(data)
    return from_nothing(candidates, asked) if table is None or table.empty else from_table(table, candidates, asked)


def _not_yet_judged(evidence: Evidence, asked: SuggestOptions) -> list[str]:
    """The constraints on results of which nothing can be learned so far, such as cracking before any run cracked."""
    known = [*evidence.encoding.names, *evidence.targets]
    unknown = set(evidence.targets) - {own.target.name for own in evidence.quantities.values()}
    return [text for text in asked.where if unknown & set(columns_named(parse(text).names, known))]


def _awaiting_results(evidence: Evidence, offered: Array) -> Array:
    """The rows of a half-filled run sheet. Where the candidates all come from the data, such rows are the choice."""
    if not 0 < len(evidence.unmeasured) <= _MOST_UNDER_WAY:
        return offered[:0]
    rows = evidence.encoding.encode(evidence.unmeasured)
    if len(offered) and _among(offered, np.vstack([evidence.given, rows])).all():
        return offered[:0]
    return rows[~np.isnan(rows).all(axis=1)]


def _among(rows: Array, others: Array) -> Mask:
    labels = same_rows(np.vstack([rows, others]))
    return np.isin(labels[: len(rows)], labels[len(rows) :])


def _open_rows(space: RecipeSpace, offered: Array, under_way: Array, asked: SuggestOptions, is_listed: bool) -> Indices:
    is_open = ~_among(offered, under_way)
    rows = np.flatnonzero(is_open & allowed_rows(space, offered, asked) if is_listed else is_open)
    if len(rows) < asked.n:
        among = f"of the {len(offered)} candidates" if is_listed else "different recipes"
        cause = f"{asked.n} runs were asked for, but only {len(rows)} {among} are allowed and not yet planned."
        raise SolvusError(" ".join([cause, *(() if is_listed else space.notes)]))
    return rows


def _prospects(evidence: Evidence, space: RecipeSpace, offered: Array, asked: SuggestOptions) -> Prospects:
    encoding, beliefs = evidence.encoding, {}
    goals = goals_of(asked, [*evidence.quantities, *encoding.names])
    read = {name for parts in (goals, space.on_predictions) for part in parts for name in part.names}
    if not goals or not read & set(evidence.quantities):
        raise SolvusError('Say which measured quantity to improve, with "maximize", "minimize" or "match".')
    for name, own in evidence.quantities.items():
        if name in read:
            x, untried = encoding.extend(own.given), encoding.extend(offered)
            beliefs[name] = Belief(fit_surrogate(x, own.values, encoding.layout, untried, asked.seed), own.model)
    return Prospects(space, goals, beliefs)


def _expected(evidence: Evidence, prospects: Prospects, given: Array) -> dict[str, Array]:
    columns: dict[str, Array] = {}
    reach = ndtri((1 + DEFAULT_LEVEL) / 2)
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
