"""What ties the inputs of a recipe together: steps that may be skipped, a composition's total, test conditions."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from solvus.arrays import Array, Indices, Mask
from solvus.columns.cells import label_key
from solvus.columns.encoding import Encoding
from solvus.errors import unknown
from solvus.learning.kernels import squared_distances
from solvus.metallurgy.elements import element_columns
from solvus.metallurgy.headers import split_header
from solvus.metallurgy.steps import heat_treatment_steps

SLIPS = 0.02  # the share of rows that may break a pattern
_NEARLY_ALL = 0.9
_TEST_CONDITION = re.compile(
    r"\b(test|testing|service|measur\w+)\b|\b(creep|tensile|fatigue|charpy|impact|rupture|applied) (temp|stress|load)"
    r"|^(stress|load|strain rate)$|\b(stress|strain|load) (amplitude|ratio|range|level)"
    r"|시험|^응력$|^하중$|변형률? ?속도"
)
_FAMILY = re.compile(r"^((alloy|steel|material) ?)?(class|family|series|system|grade|type|group)?$|^합금|강종|계열")
_BARE_TEMPERATURE = re.compile(r"^(t|temp|temperature|온도)$")


@dataclass(frozen=True)
class OptionalStep:
    """Columns that take set values together where a step is not done, such as 25 °C for 0 h."""

    places: Indices  # the first tells whether the step is done: its time
    off: Array

    def skipped(self, given: Array) -> Mask:
        telling = given[:, self.places[0]]
        return same(np.nan_to_num(telling), np.nan_to_num(self.off[0])) | np.isnan(telling)


@dataclass(frozen=True)
class Composition:
    """Element columns whose shares add up to a total."""

    places: Indices
    weights: Array  # what one unit of each column adds to the total
    total: float
    balance: int | None  # the column that makes up the rest; None when no element is the base of every alloy

    def remainder(self, given: Array) -> Array:
        return self.total - np.nan_to_num(given[:, self.places]) @ self.weights

    def balanced(self, given: Array) -> Array:
        """The balance element takes up what the others leave."""
        given = given.copy()
        if self.balance is not None:
            rest = self.remainder(given) / self.weights[self.places == self.balance]
            given[:, self.balance] = np.round(np.nan_to_num(given[:, self.balance]) + rest, 10)
        return given


@dataclass(frozen=True)
class Tie:
    """A number that comes with a category, as a density does with a material."""

    category: int
    place: int
    values: Array  # by the category's code


@dataclass(frozen=True)
class Family:
    """A category that only describes the composition, such as "Cu-Ti alloys": no one can choose it separately."""

    place: int
    elements: Indices
    measured: Array  # a row for each composition

    def codes(self, given: Array) -> Array:
        """Those of the nearest measured compositions. Roots let a small addition count beside a large one."""
        own, others = (np.sqrt(np.abs(np.nan_to_num(rows[:, self.elements]))) for rows in (given, self.measured))
        return self.measured[squared_distances(own, others).argmin(axis=1), self.place]


def same(values: Array, other: Array | float) -> Mask:
    """Equality under which a blank equals a blank."""
    return (values == other) | (np.isnan(values) & np.isnan(other))


def commonest(values: Array) -> Array:
    """The most frequent value or row; a blank counts as a value."""
    _, first, counts = np.unique(np.nan_to_num(values, nan=np.inf), axis=0, return_index=True, return_counts=True)
    return values[first[counts.argmax()]]


def full_name(name: str, known: Iterable[str], what: str = "input") -> str:
    """The name that a user means. Case, spacing and the unit may differ or be left out, if one name alone fits."""
    known = list(known)
    labels = [split_header(option).label for option in known]
    keys = [[label_key(text) for text in texts] for texts in (known, labels)]
    for wanted, spellings in ((name, known), (name, labels), (label_key(name), keys[0]), (label_key(name), keys[1])):
        if spellings.count(wanted) == 1:
            return known[spellings.index(wanted)]
    raise unknown(what, name, known)


def optional_steps(encoding: Encoding, training: Array) -> list[OptionalStep]:
    """The heat treatments that some rows skip, each with every column that changes with it."""
    found: list[OptionalStep] = []
    for step in heat_treatment_steps(column.name for column in encoding.columns if not column.categories):
        pair = [encoding.names.index(step.time), encoding.names.index(step.temperature)]
        taken = {int(place) for earlier in found for place in earlier.places}
        time, temperature = training[:, pair].T
        skipped = (time == 0) | (np.isnan(time) & np.isnan(temperature))
        if taken & set(pair) or not skipped.any() or not (time > 0).any():
            continue
        rows = training[skipped & same(training[:, pair], commonest(training[skipped][:, pair])).all(axis=1)]
        usual = np.array([commonest(column) for column in rows.T])
        follows = (same(rows, usual).mean(axis=0) >= 1 - SLIPS) & (
            same(training[time > 0], usual).mean(axis=0) <= SLIPS
        )
        elements = element_columns(encoding.names)
        # Skipped rows may share an ordinary value by chance. One that says "not done" is a flag, or below all others.
        is_lowest = ~(np.nan_to_num(usual) > np.nan_to_num(training[time > 0], nan=np.inf).min(axis=0))
        others = [
            int(place)
            for place in np.flatnonzero(follows)
            if place not in {*pair, *taken}
            and encoding.names[place] not in elements
            and (encoding.columns[place].categories or is_lowest[place])
        ]
        found.append(OptionalStep(np.array(pair + others), usual[pair + others]))
    return found


def ties(encoding: Encoding, training: Array) -> list[Tie]:
    """The numbers that a category settles, each with the first category that does."""
    found: dict[int, Tie] = {}
    for category, column in enumerate(encoding.columns):
        rows = training[training[:, category] >= 0]
        if not column.categories or len(rows) < 3 * len(column.categories):
            continue
        codes = rows[:, category].astype(int)
        for place in (place for place, own in enumerate(encoding.columns) if not own.categories and place not in found):
            cells, values = rows[:, place], np.full(len(column.categories), np.nan)
            for code in np.unique(codes):
                values[code] = commonest(cells[codes == code])
            if (~same(cells, values[codes])).sum() < (1 - _NEARLY_ALL) * (~same(cells, commonest(cells))).sum():
                found[place] = Tie(category, place, values)
    return list(found.values())


def families(encoding: Encoding, training: Array) -> list[Family]:
    elements, found = element_places(encoding)[0], []
    for place, column in enumerate(encoding.columns):
        if len(column.categories) > 1 and len(elements) and _FAMILY.search(split_header(column.name).words):
            rows = training[training[:, place] >= 0]
            _, first, alloy = np.unique(np.nan_to_num(rows[:, elements]), True, True, axis=0)
            if (
                len(first) > len(column.categories)
                and np.mean(rows[first[alloy.ravel()], place] != rows[:, place]) <= SLIPS
            ):
                found.append(Family(place, elements, rows[first]))
    return found


def composition_of(encoding: Encoding, training: Array) -> Composition | None:
    """The composition, if the measured ones add up to 100 or to 1."""
    places, weights = element_places(encoding)
    if len(places) < 2 or not len(training):
        return None
    shares = np.nan_to_num(training[:, places]) * weights
    for total in (100.0, 1.0):
        if np.mean(np.abs(shares.sum(axis=1) / total - 1) < 0.015) >= _NEARLY_ALL:
            base = int(np.median(shares, axis=0).argmax())
            is_base = np.mean(shares.argmax(axis=1) == base) >= _NEARLY_ALL
            return Composition(places, weights, total, int(places[base]) if is_base else None)
    return None


def element_places(encoding: Encoding) -> tuple[Indices, Array]:
    """The columns that are shares of elements, and what one unit of each is in percent."""
    shares = element_columns(column.name for column in encoding.columns if not column.categories)
    places = np.array([encoding.names.index(name) for name in shares], dtype=int)
    return places, np.array([share.percent for share in shares.values()])


def conditions_of_test(names: Iterable[str], *, under_load: bool = False) -> list[str]:
    """The inputs that say how a specimen was tested, not how it was made. `under_load`: in a mechanical test."""
    words = {name: split_header(name).words for name in names}
    found = [name for name, text in words.items() if _TEST_CONDITION.search(text)]
    # Beside a stress or a strain rate, a bare "temperature" is that of the test.
    if (found or under_load) and not any(re.search("temp|온도", words[name]) for name in found):
        found += [name for name, text in words.items() if _BARE_TEMPERATURE.match(text)]
    return found
