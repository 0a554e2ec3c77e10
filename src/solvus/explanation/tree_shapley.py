"""Exact Shapley values of a sum of trees, against a whole background.

A mix of a row and a background row reaches a leaf when each player on the leaf's path comes from one that passes that
player's splits. So all that matters of a row at a leaf is the set of players it fails, and few such sets occur.
"""

from math import factorial

import numpy as np
import pandas as pd

from solvus.arrays import Array, Indices
from solvus.learning.trees import Trees

MOST_ON_PATH = 40  # players; a set of them and a leaf's number share one integer
_CELLS_AT_ONCE = 1_000_000  # nodes x rows
_PAIRS_AT_ONCE = 1_000_000
# The share of a leaf's value for each of a players that must come from one side, while b must come from the other.
_SHARE = np.array([
    [factorial(a - 1) * factorial(b) / factorial(a + b) if a else 0.0 for b in range(MOST_ON_PATH + 1)]
    for a in range(MOST_ON_PATH + 1)
])  # fmt: skip


def tree_shapley(trees: Trees, rows: Array, background: Array, player_of: Indices, players: int) -> Array:
    """Rows x players. `player_of` gives the player that each feature belongs to."""
    cells = np.ascontiguousarray(np.vstack([rows, background]).T, dtype=np.float32)
    values = np.zeros((players, len(rows)))
    batches = int(np.ceil(len(trees.feature) * cells.shape[1] / _CELLS_AT_ONCE))
    for roots in np.array_split(trees.roots, min(batches, len(trees.roots))):
        leaves, paths, failed = _walk(trees, roots, cells, player_of)
        if not paths.shape[1]:
            continue
        codes, own_leaf, own_set = _distinct(failed[:, : len(rows)])
        other_codes, other_leaf, other_set = _distinct(failed[:, len(rows) :])
        weights = np.bincount(other_codes.ravel()) / len(background) * trees.value[leaves][other_leaf]
        credit = _credit(own_leaf, own_set, other_leaf, other_set, weights, paths.shape[1])
        for slot, on_path in enumerate(paths.T):
            used = np.flatnonzero(on_path >= 0)
            values += (on_path[used] == np.arange(players)[:, None]) @ credit[slot][codes[used]]
    return values.T


def _walk(trees: Trees, nodes: Indices, cells: Array, player_of: Indices) -> tuple[Indices, Indices, Array]:
    """The leaves; the players on each one's path, padded with -1; per leaf and row, a bit for each that it fails."""
    paths, failed = np.full((len(nodes), MOST_ON_PATH), -1), np.zeros((len(nodes), cells.shape[1]), dtype=np.int64)
    finished = []
    while len(nodes):
        leaf = trees.is_leaf[nodes]
        finished.append((nodes[leaf], paths[leaf], failed[leaf]))
        nodes, paths, failed = nodes[~leaf], paths[~leaf], failed[~leaf]
        player = player_of[trees.feature[nodes]]
        slot = ((paths == player[:, None]) | (paths < 0)).argmax(axis=1)
        paths[np.arange(len(nodes)), slot] = player
        right, bit = cells[trees.feature[nodes]] > trees.threshold[nodes, None], (1 << slot)[:, None]
        nodes, paths = trees.children[nodes].T.ravel(), np.vstack([paths, paths])
        failed = np.vstack([failed | right * bit, failed | ~right * bit])
    leaves, paths, failed = map(np.concatenate, zip(*finished, strict=True))
    return leaves, paths[:, (paths >= 0).any(axis=0)], failed


def _distinct(failed: Array) -> tuple[Indices, Indices, Array]:
    """A code for each cell, and the leaf and the set of each code. Codes rise with the leaf."""
    codes, keys = pd.factorize(
        (failed | np.arange(len(failed))[:, None] << MOST_ON_PATH).ravel(), size_hint=len(failed)
    )
    return codes.reshape(failed.shape), keys >> MOST_ON_PATH, keys & ((1 << MOST_ON_PATH) - 1)


def _credit(leaf: Indices, own: Array, other_leaf: Indices, other: Array, weights: Array, slots: int) -> Array:
    """Slots x the rows' sets: what each player on the path gains, summed over the background's sets at that leaf."""
    credit = np.zeros((slots, len(own)))
    counts = np.bincount(other_leaf)
    first, partners = (np.cumsum(counts) - counts)[leaf], counts[leaf]
    for part in np.array_split(np.arange(len(own)), 1 + partners.sum() // _PAIRS_AT_ONCE):
        mine = np.repeat(np.arange(len(part)), partners[part])
        theirs = np.arange(len(mine)) + (first[part] - np.cumsum(partners[part]) + partners[part])[mine]
        reachable = (own[part][mine] & other[theirs]) == 0
        mine, theirs = mine[reachable], theirs[reachable]
        needed, barred = np.bitwise_count(other[theirs]), np.bitwise_count(own[part][mine])
        gain = weights[theirs] * _SHARE[needed, barred]
        loss = np.bincount(mine, weights[theirs] * _SHARE[barred, needed], len(part))
        for slot in range(slots):
            gained = np.bincount(mine, gain * (other[theirs] >> slot & 1), len(part))
            credit[slot, part] = gained - loss * (own[part] >> slot & 1)
    return credit
