"""Which rows must stay together in validation."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from solvus.arrays import Array, Indices
from solvus.columns.cells import as_labels, label_key
from solvus.columns.encoding import Encoding
from solvus.errors import SolvusError, listed
from solvus.learning.splits import joined, same_rows
from solvus.metallurgy.elements import element_columns
from solvus.metallurgy.headers import split_header
from solvus.storable import storable

ENOUGH_COMPOSITIONS = 5
# Where on a piece it was measured: rows that differ in nothing else come from one piece.
_PLACE = re.compile(r"(position|distance|depth) (on|along|from|below)\b|\blocation\b|^(position|distance)$|측정 ?위치")
_LARGEST_SHARE = 0.5  # of the rows, that a name such as "unspecified" may pull into one group


@storable("grouping")
@dataclass(frozen=True)
class Grouping:
    numbers: Indices
    noun: str  # what one group is, to follow "a new"
    rule: str  # how the groups were formed, as a sentence
    labels: tuple[str, ...] = ()  # by group number, where the user's own column gave them


def named_groups(cells: pd.Series) -> Grouping:
    labels = as_labels(cells)
    if labels.isna().any():
        raise SolvusError(
            f'The group column "{cells.name}" is blank in {labels.isna().sum()} of the rows used, first in row '
            f"{labels.index[labels.isna()][0] + 1}. Fill it in, or exclude those rows."
        )
    numbers = label_numbers(cells)
    first = labels.iloc[np.unique(numbers, return_index=True)[1]]
    return Grouping(numbers, f'"{cells.name}"', f'Rows with the same "{cells.name}" stay together.', tuple(first))


def default_groups(encoding: Encoding, given: Array, table: pd.DataFrame, names: dict[str, str]) -> Grouping:
    """Repeats of a setting, and the rows of one alloy when there are enough alloys.

    `names` gives the kind of the table's columns that may name a group, such as "group", "alloy" or "weld".
    """
    grouping = Grouping(same_rows(given), "setting", "Repeats of one setting stay together.")
    places = [name for name in encoding.names if _PLACE.search(split_header(name).words)]
    if places and len(places) < len(encoding.names):
        settings = same_rows(given[:, [name not in places for name in encoding.names]])
        if settings.max() + 1 >= ENOUGH_COMPOSITIONS:
            grouping = Grouping(settings, "setting", f"Rows of one setting stay together, at any {listed(places)}.")
    if elements := [encoding.names.index(name) for name in element_columns(encoding.names)]:
        compositions = same_rows(np.nan_to_num(given[:, elements]))
        if compositions.max() + 1 >= ENOUGH_COMPOSITIONS:
            grouping = Grouping(compositions, "alloy", "Rows of one alloy (one composition) stay together.")
    for name, kind in names.items():
        merged = joined(grouping.numbers, label_numbers(table[name]))
        sizes = np.bincount(merged)
        enough = len(sizes) >= ENOUGH_COMPOSITIONS and sizes.max() <= _LARGEST_SHARE * len(merged)
        if (enough or (kind == "group" and len(sizes) > 1)) and merged.max() < grouping.numbers.max():
            noun = "alloy" if grouping.noun == "alloy" and kind != "group" else kind
            grouping = Grouping(merged, noun, f'{grouping.rule} So do rows with the same "{name}".')
    return grouping


def label_numbers(cells: pd.Series) -> Indices:
    """A number per distinct label; each blank stands alone."""
    codes = pd.factorize(as_labels(cells).map(label_key, na_action="ignore"))[0]
    return np.where(codes < 0, codes.max() + np.cumsum(codes < 0), codes)
