"""Shapley values of any function of a row, against a background of rows.

The worth of a set of inputs is the mean prediction with those inputs taken from the row and the rest from the
background. Trees that mimic the function are explained exactly, so that only what they miss is left to sampling.
"""

from collections.abc import Callable
from dataclasses import dataclass
from math import comb

import numpy as np

from solvus.arrays import Array, Indices
from solvus.columns.recipes import same
from solvus.explanation.tree_shapley import tree_shapley
from solvus.learning.learners import boosted_trees
from solvus.learning.samples import Layout, Samples
from solvus.learning.trees import Trees
from solvus.progress import tracked

Function = Callable[[Array], Array]
_CELLS_AT_ONCE = 4_000_000
_FIRST_PAIRS = 6
_LEAST_PAIRS = 200  # without a mimic, each row meets the whole background, and a small one several times
_ROUNDS = 7  # each doubles the sample of the rows that are not yet precise enough


@dataclass(frozen=True)
class Budget:
    tolerance: float = 0.004  # the standard error to reach, as a share of the range of the predictions
    calls: int = 400_000  # of the function, beyond which no further round starts
    mixes: int = 12_000  # that the mimic learns from
    rounds: int = 250  # of boosting


def sampled_shapley(
    function: Function, rows: Array, background: Array, budget: Budget, seed: int
) -> tuple[Array, Array]:
    """The values, which add up exactly, and their standard errors."""
    rng, both = np.random.default_rng(seed), np.vstack([rows, background])
    players, at_ends, values = rows.shape[1], function(both), np.zeros(rows.shape)
    tolerance, residual = budget.tolerance * np.ptp(at_ends), function
    calls_per_pair = 2 * np.mean([(~same(row, background)).sum(axis=1).mean() for row in rows[:20]])
    pairs, rounds = len(background) * -(-_LEAST_PAIRS // len(background)), 1
    if len(rows) * pairs * calls_per_pair > 2 * budget.mixes:  # else the mimic costs more than it saves
        mimic, encoded = _mimic(function, rows, background, budget, rng)
        values, pairs = (
            tree_shapley(mimic, encoded(rows), encoded(background), np.arange(players), players),
            _FIRST_PAIRS,
        )
        at_ends, rounds = at_ends - mimic.predict(encoded(both)), _ROUNDS

        def residual(given: Array) -> Array:
            return function(given) - mimic.predict(encoded(given))

    own, theirs = at_ends[: len(rows)], at_ends[len(rows) :]
    order, start = rng.permutation(len(background)), rng.integers(len(background), size=len(rows))
    sums, squares, count = np.zeros(rows.shape), np.zeros(rows.shape), np.zeros((len(rows), 1), dtype=int)
    unsure = np.arange(len(rows))
    for _ in tracked(range(rounds), "Explaining", rounds):
        if not len(unsure):
            continue
        for part in np.array_split(
            unsure, min(len(unsure), 1 + 2 * len(unsure) * pairs * players**2 // _CELLS_AT_ONCE)
        ):
            # Each row goes round the background in turn, so that none is used twice before all are used once.
            row, other = (
                np.repeat(part, pairs),
                order[(start[part, None] + count[part] + np.arange(pairs)) % len(order)].ravel(),
            )
            gains = _gains(residual, rows[row], background[other], own[row], theirs[other], rng).reshape(
                len(part), pairs, -1
            )
            sums[part] += gains.sum(axis=1)
            squares[part] += (gains**2).sum(axis=1)
            count[part] += pairs
        error = np.sqrt(np.maximum(squares / count - (sums / count) ** 2, 0) / np.maximum(count - 1, 1))
        unsure, pairs = unsure[error[unsure].max(axis=1) > tolerance], int(count[unsure[0], 0])
        affordable = int((budget.calls / max(calls_per_pair, 1) - count.sum()) // pairs)
        unsure = unsure[np.argsort(-error[unsure].max(axis=1))[: max(affordable, 0)]]
    # A sample of the background has not quite its mean. The gap goes to the inputs that are least certain.
    doubt = error**2 + 1e-300 * np.array([(~same(row, background)).any(axis=0) for row in rows])
    gap = own - theirs.mean() - (sums / count).sum(axis=1)
    return values + sums / count + gap[:, None] * doubt / np.maximum(doubt.sum(axis=1, keepdims=True), 1e-305), error


def enumerated_shapley(function: Function, rows: Array, background: Array) -> Array:
    """Exact values, from every set of the inputs that vary."""
    values, varies = np.zeros(rows.shape), varying(rows, background)
    size = len(varies)
    for number in tracked(range(2**size), "Explaining", 2**size):
        taken = np.isin(np.arange(rows.shape[1]), varies[number >> np.arange(size) & 1 == 1])
        own, back, _ = _projected(rows, taken)
        others, _, shares = _projected(background, ~taken)
        parts = np.array_split(own, 1 + own.size * len(others) // _CELLS_AT_ONCE)
        mixes = (np.where(taken, part[:, None], others).reshape(-1, len(taken)) for part in parts)
        worth = (np.concatenate([function(mix) for mix in mixes]).reshape(len(own), -1) @ shares)[back, None]
        if members := int(taken.sum()):
            values[:, taken] += worth / (size * comb(size - 1, members - 1))
        if members < size:
            values[:, varies[~taken[varies]]] -= worth / (size * comb(size - 1, members))
    return values


def enumeration_calls(rows: Array, background: Array) -> float:
    """About how many calls `enumerated_shapley` makes."""
    sets = np.random.default_rng(0).random((16, rows.shape[1])) < 0.5
    mixes = [len(_projected(rows, taken)[0]) * len(_projected(background, ~taken)[0]) for taken in sets]
    return 2.0 ** min(len(varying(rows, background)), 100) * (float(np.mean(mixes)) + 30)  # a call has its overhead


def varying(rows: Array, background: Array) -> Indices:
    return np.flatnonzero(~same(np.vstack([rows, background]), rows[0]).all(axis=0))


def _projected(rows: Array, kept: Array) -> tuple[Array, Indices, Array]:
    """One row for each that differs in the kept columns; which of them each row is; and their shares."""
    _, first, back, counts = np.unique(np.nan_to_num(np.where(kept, rows, 0), nan=np.inf), True, True, True, axis=0)
    return rows[first], back.ravel(), counts / len(rows)


def _gains(
    function: Function, rows: Array, others: Array, at_rows: Array, at_others: Array, rng: np.random.Generator
) -> Array:
    """Per pair, what each input adds as the other row turns into the row, in a random order and in its reverse."""
    differs = ~same(rows, others)
    changes, players = differs.sum(axis=1, keepdims=True), rows.shape[1]
    rank = np.argsort(np.argsort(np.where(differs, rng.random(rows.shape), 2), axis=1), axis=1)
    pair, done = np.nonzero((np.arange(players) > 0) & (np.arange(players) < changes))
    gains = np.zeros(rows.shape)
    for turn in (rank, np.where(differs, changes - 1 - rank, rank)):
        path = np.where(np.arange(players + 1) >= changes, at_rows[:, None], at_others[:, None])
        if len(pair):
            path[pair, done] = function(np.where(turn[pair] < done[:, None], rows[pair], others[pair]))
        gains += np.take_along_axis(np.diff(path, axis=1), turn, axis=1) / 2
    return gains


def _mimic(
    function: Function, rows: Array, background: Array, budget: Budget, rng: np.random.Generator
) -> tuple[Trees, Function]:
    """Trees fitted to the function on mixes of rows and background, and the encoding of their inputs."""
    both = np.nan_to_num(np.vstack([rows, background]))
    blank = both.min(axis=0) - np.ptp(both, axis=0) - 1

    def encoded(given: Array) -> Array:
        return np.where(np.isnan(given), blank, given)

    taken = rng.random((budget.mixes, rows.shape[1])) < rng.random((budget.mixes, 1))
    mixes = np.where(taken, rng.choice(rows, budget.mixes), rng.choice(background, budget.mixes))
    samples = Samples(encoded(mixes), function(mixes), np.arange(len(mixes)), Layout((0,) * rows.shape[1]))
    settings = {"num_leaves": 16, "max_depth": 6, "learning_rate": 0.25, "min_data_in_leaf": 5}
    trees = boosted_trees(samples, int(rng.integers(2**31)), rounds=budget.rounds, **settings)
    assert isinstance(trees, Trees)
    return trees, encoded
