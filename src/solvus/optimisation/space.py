"""The recipes that can be made, as the image of a cube of genes."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from solvus.arrays import Array, Indices, Mask
from solvus.columns.encoding import Encoding
from solvus.columns.recipes import Composition, Family, OptionalStep, Tie
from solvus.optimisation.constraints import Constraint
from solvus.optimisation.variables import Variable, tidy

_SKIP_BELOW = 0.3  # the share of a step's gene that means "not done"
_SECANT_STEPS = 12
_ROUNDING = 1e-9


@dataclass(frozen=True)
class RecipeSpace:
    encoding: Encoding
    variables: tuple[Variable, ...]  # one per input; for a step that may be skipped, its values when it is done
    optional: tuple[OptionalStep, ...] = ()
    composition: Composition | None = None
    outside_balance: str = ""  # a balance element that is not among the inputs
    additions: Indices = field(default_factory=lambda: np.zeros(0, dtype=int))
    max_additions: int | None = None
    constraints: tuple[Constraint, ...] = ()  # on the inputs alone
    on_predictions: tuple[Constraint, ...] = ()
    notes: tuple[str, ...] = ()
    ties: tuple[Tie, ...] = ()
    families: tuple[Family, ...] = ()
    steps: tuple[OptionalStep, ...] = ()  # the optional ones, and those that the user's limits settle

    @cached_property
    def free(self) -> list[int]:
        """The inputs that have a gene. A gene for each optional step follows theirs."""
        settled = {
            self.composition.balance if self.composition else None,
            *(tie.place for tie in self.ties),
            *(family.place for family in self.families),
        }
        return [place for place, variable in enumerate(self.variables) if not (variable.is_fixed or place in settled)]

    @property
    def size(self) -> int:
        return len(self.free) + len(self.optional)

    @property
    def rules(self) -> list[str]:
        """What each column of `violations` stands for."""
        total = [f"the composition adds up to {self.composition.total:g}"] if self.composition else []
        kinds = [f"{self.encoding.names[own.place]} is {self.described(own.place)}" for own in self.families]
        return [*(constraint.text for constraint in self.constraints), *total, *kinds]

    def decode(self, unit: Array) -> Array:
        """Recipes that keep every range, machine step and limit on additions. `violations` tells of the rest."""
        genes, free = np.full((len(unit), len(self.variables)), 0.5), self.free
        genes[:, free] = unit[:, : len(free)]
        if self.max_additions is not None:
            self._drop_additions(genes)
        given = np.column_stack([variable.decode(gene) for variable, gene in zip(self.variables, genes.T, strict=True)])
        for tie in self.ties:
            given[:, tie.place] = np.append(tie.values, np.nan)[
                np.nan_to_num(given[:, tie.category], nan=-1).astype(int)
            ]
        for step, gene in zip(self.optional, unit[:, len(free) :].T, strict=True):
            given[np.ix_(gene < _SKIP_BELOW, step.places)] = step.off
        solved: set[int] = set()
        for constraint in self.constraints:
            self._solve(constraint, given, solved)
        given = self._closed(given)
        for family in self.families:
            given[:, family.place] = family.codes(given)
        return given

    def locate(self, given: Array) -> Array:
        """The genes of the recipe that is closest to each row."""
        genes = [self.variables[place].locate(given[:, place]) for place in self.free]
        genes += [np.where(step.skipped(given), _SKIP_BELOW / 2, (1 + _SKIP_BELOW) / 2) for step in self.optional]
        return np.array(genes).reshape(self.size, len(given)).T

    def positions(self, given: Array) -> Array:
        """Coordinates in which a whole range, another choice or skipping a step is a difference of at least 1."""
        spans = [(self.variables[at], given[:, at]) for at in self.free]
        along = [own.position(values) * max(len(own.choices), 1) for own, values in spans]
        along += [np.nan_to_num(values) != 0 for own, values in spans if own.choices]
        return np.column_stack([np.zeros(len(given)), *along, *(step.skipped(given) for step in self.optional)])

    def columns(self, given: Array) -> dict[str, Array]:
        """What a formula reads. An element that is blank counts as none."""
        columns = self.encoding.by_name(given)
        columns |= {own.name: np.nan_to_num(columns[own.name]) for own in self.variables if own.absent is not None}
        if self.composition and self.outside_balance:
            columns[self.outside_balance] = np.round(self.composition.remainder(given), 10)
        return columns

    def table(self, given: Array) -> pd.DataFrame:
        table = self.encoding.decode(given)
        for column, codes in zip(self.encoding.columns, given.T, strict=True):
            if column.categories and (codes >= 0).all():
                table[column.name] = column.original(codes.astype(int))
        if self.composition and self.outside_balance:
            table.insert(
                int(self.composition.places[0]), self.outside_balance, self.columns(given)[self.outside_balance]
            )
        return table.infer_objects()

    def violations(self, given: Array) -> Array:
        """Recipes x `rules`: 0 where a rule holds."""
        columns = self.columns(given) if self.constraints else {}
        missed = [constraint.violation(columns) for constraint in self.constraints]
        if self.composition:
            missed.append(self._unbalanced(self.composition, given))
        missed += [1.0 - self.variables[own.place].allows(given[:, own.place]) for own in self.families]
        return np.array(missed).reshape(len(missed), len(given)).T

    def allows(self, given: Array) -> Mask:
        """Whether rows from elsewhere keep the ranges and constraints; machine steps and totals are not asked."""
        inside = np.column_stack([own.allows(values) for own, values in zip(self.variables, given.T, strict=True)])
        for step in self.optional:
            inside[np.ix_(step.skipped(given), step.places)] = True
        allowed = inside.all(axis=1) & ~self.violations(given)[:, : len(self.constraints)].any(axis=1)
        if self.max_additions is not None:
            allowed &= (given[:, self.additions] > 0).sum(axis=1) <= self.max_additions
        return np.asarray(allowed)

    def described(self, place: int) -> str:
        """The values that an input can take, in words."""
        variable, column = self.variables[place], self.encoding.columns[place]
        if self.composition and place == self.composition.balance:
            return f"the balance, {variable.low:g} to {variable.high:g}"
        if tie := next((tie for tie in self.ties if tie.place == place), None):
            return f"as {self.encoding.names[tie.category]} has it"
        values = column.decode(np.array(variable.choices or sorted({variable.low, variable.high})))
        words = ["blank" if pd.isna(value) else value if isinstance(value, str) else f"{value:g}" for value in values]
        text = "0 or " * (variable.absent is not None) + (" or " if variable.choices else " to ").join(words)
        text += f" in steps of {variable.step:g}" * (variable.step > 0 and len(words) > 1)
        return text + " or not done" * any(place in step.places for step in self.optional)

    def always_added(self) -> list[int]:
        return [
            int(place)
            for place in self.additions
            if self.variables[place].absent is None and self.variables[place].decode(np.ones(1))[0] > 0
        ]

    def _drop_additions(self, genes: Array) -> None:
        """Of the additions that may be left out, those with the highest genes stay."""
        places = [place for place in self.additions if self.variables[place].absent is not None]
        shares = np.array([self.variables[place].absent_share for place in places])
        rank = np.argsort(np.argsort((shares - genes[:, places]) / (1 - shares), axis=1, kind="stable"), axis=1)
        room = (self.max_additions or 0) - len(self.always_added())
        genes[:, places] = np.where(rank < room, genes[:, places], -1)

    def _solve(self, constraint: Constraint, given: Array, solved: set[int]) -> None:
        """A search would never hit an equation by chance, so one of its inputs is calculated from the others."""
        read = [place for place in self.free if self.variables[place].name in constraint.names]
        adjustable = [place for place in read if not self.variables[place].choices and place not in solved]
        if constraint.sides is None or not adjustable:
            return
        solved.update(read)
        place = min(reversed(adjustable), key=lambda place: self.variables[place].step > 0)
        variable, trial = self.variables[place], given.copy()

        def residual(values: Array) -> Array:
            trial[:, place] = values
            columns = self.columns(self.composition.balanced(trial) if self.composition else trial)
            left, right = (constraint.formula.evaluate(columns, side).astype(float) for side in constraint.sides or ())
            return left - right

        a, b = (np.full(len(given), variable.low + share * (variable.high - variable.low)) for share in (0.4, 0.6))
        at_a = residual(a)
        for _ in range(_SECANT_STEPS):
            at_b = residual(b)
            with np.errstate(all="ignore"):
                move = np.nan_to_num(at_b * (b - a) / (at_b - at_a), posinf=0, neginf=0)
            a, at_a, b = b, at_b, np.clip(b - move, variable.low, variable.high)
        # What was left out stays out: an addition, or the whole of a step.
        is_set = np.nan_to_num(given[:, place]) != 0 if variable.absent is not None else np.ones(len(given), dtype=bool)
        for step in self.optional:
            is_set &= ~(step.skipped(given) & (place in step.places))
        given[is_set, place] = (variable.rounded(b) if variable.step else tidy(b))[is_set]

    def _closed(self, given: Array) -> Array:
        composition = self.composition
        if composition is None or self.outside_balance:
            return given
        if composition.balance is not None:
            return composition.balanced(given)
        # With no base element, all shrink or grow in proportion, and the largest takes up the rounding.
        adjustable = np.array(
            [not self.variables[place].is_fixed and not self.variables[place].choices for place in composition.places]
        )
        places, weights = composition.places[adjustable], composition.weights[adjustable]
        if not len(places):
            return given
        amounts = np.nan_to_num(given[:, places])
        factor = 1 + composition.remainder(given) / np.maximum(amounts @ weights, 1e-300)
        for place, amount in zip(places, amounts.T, strict=True):
            given[amount > 0, place] = self.variables[place].rounded(amount[amount > 0] * factor[amount > 0])
        rows, largest = np.flatnonzero(amounts.any(axis=1)), (amounts * weights).argmax(axis=1)
        rest = composition.remainder(given)[rows] / weights[largest[rows]]
        given[rows, places[largest[rows]]] = np.round(given[rows, places[largest[rows]]] + rest, 10)
        return given

    def _unbalanced(self, composition: Composition, given: Array) -> Array:
        rest = composition.remainder(given)
        missed = np.maximum(-rest, 0) if self.outside_balance else np.abs(rest)
        for place in composition.places:
            variable, values = self.variables[place], given[:, place]
            beyond = np.abs(values - variable.decode(variable.locate(values)))
            on_step = not variable.step or beyond < _ROUNDING
            missed = missed + np.where(variable.allows(values) & on_step, 0, np.nan_to_num(beyond))
        return np.where(missed > _ROUNDING, missed / composition.total, 0)
