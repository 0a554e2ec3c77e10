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
_CELLS_AT_ONCE = 500_000
_FIRST_PAIRS = 6
_LEAST_PAIRS = 200  # without a mimic, each row meets the whole background, and a small one several times
_MOST_MIMICKED = 64  # inputs; with more, trees take long to fit and miss too much


@dataclass(frozen=True)
class Budget:
    tolerance: float = 0.004  # the standard error to reach, as a share of the range of the predictions
    calls: int = 2000  # of the function per row, beyond which no further round starts; few rows get those of 200
    mixes: int = 12_000  # that the mimic learns from
    rounds: int = 250  # of boosting


def sampled_shapley(
    function: Function, rows: Array, background: Array, budget: Budget, seed: int
) -> tuple[Array, Array]:
    """The values, which add up exactly, and their standard errors."""
    rng, players = np.random.default_rng(seed), rows.shape[1]
    calls_per_pair = max(2 * float(np.mean([(~same(row, background)).sum(axis=1).mean() for row in rows[:20]])), 1)
    thorough = len(background) * -(-_LEAST_PAIRS // len(background))
    direct = int(2 * budget.mixes / (len(rows) * calls_per_pair))  # the pairs per row that a mimic would cost
    if direct >= thorough or players > _MOST_MIMICKED:
        pairs = int(np.clip(direct, _FIRST_PAIRS // 2, thorough))
        return _sampled(function, rows, background, pairs, np.inf, 0, rng)
    mimic, encoded = _mimic(function, rows, background, budget, rng)
    tolerance = budget.tolerance * np.ptp(function(np.vstack([rows, background])))
    most_pairs = int(budget.calls * max(len(rows), 200) / calls_per_pair)

    def missed(given: Array) -> Array:
        return function(given) - mimic.predict(encoded(given))

    rest, error = _sampled(missed, rows, background, _FIRST_PAIRS, tolerance, most_pairs, rng)
    return tree_shapley(mimic, encoded(rows), encoded(background), np.arange(players), players) + rest, error


def _sampled(
    function: Function,
    rows: Array,
    background: Array,
    pairs: int,
    tolerance: float,
    most_pairs: int,
    rng: np.random.Generator,
) -> tuple[Array, Array]:
    """Each row is paired with background rows, and then with as many again for as long as it misses the tolerance."""
    own, theirs = function(rows), function(background)
    # Each row goes round the background in turn, so that none is used twice before all are used once.
    order, start = rng.permutation(len(background)), rng.integers(len(background), size=(len(rows), 1))
    sums, squares, count = np.zeros(rows.shape), np.zeros(rows.shape), np.zeros((len(rows), 1), dtype=int)
    unsure, stage = np.arange(len(rows)), "Explaining"
    while len(unsure):
        row = np.repeat(unsure, pairs)
        other = order[(start[unsure] + count[unsure] + np.arange(pairs)).ravel() % len(order)]
        step = max(1, _CELLS_AT_ONCE // (rows.shape[1] ** 2))
        for at in tracked(range(0, len(row), step), stage, -(-len(row) // step)):
            mine, partner = row[at : at + step], other[at : at + step]
            gains = _gains(function, rows[mine], background[partner], own[mine], theirs[partner], rng)
            np.add.at(sums, mine, gains)
            np.add.at(squares, mine, gains**2)
        count[unsure] += pairs
        error = np.sqrt(np.maximum(squares / count - (sums / count) ** 2, 0) / (count - 1))
        pairs, worst = int(count[unsure[0], 0]), error[unsure].max(axis=1)
        affordable = max((most_pairs - count.sum()) // pairs, 0)
        unsure = unsure[np.argsort(-worst)[: min((worst > tolerance).sum(), affordable)]]
        stage = f"Refining {len(unsure)} of {len(rows)} rows"
    # A sample of the background has not quite its mean. The gap goes to the inputs that are least certain.
    doubt = error**2 + 1e-300 * np.array([(~same(row, background)).any(axis=0) for row in rows])
    gap = own - theirs.mean() - (sums / count).sum(axis=1)
    return sums / count + gap[:, None] * doubt / np.maximum(doubt.sum(axis=1, keepdims=True), 1e-305), error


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
