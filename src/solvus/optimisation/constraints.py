"""Conditions written as formulas, and by how much a recipe misses them."""

import ast
import contextlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

import numpy as np

from solvus.arrays import Array
from solvus.columns.cells import label_key
from solvus.columns.encoding import Column
from solvus.columns.recipes import full_name
from solvus.errors import SolvusError, unknown
from solvus.formulas import Formula, parse

_ROUNDING = 1e-12  # 0.4 + 0.2 <= 0.6 holds, whatever floating point says
_EQUAL = 1e-9
_UNDEFINED = 1.0


@dataclass(frozen=True)
class Constraint:
    formula: Formula

    @property
    def text(self) -> str:
        return self.formula.text

    @property
    def names(self) -> tuple[str, ...]:
        return self.formula.names

    @property
    def sides(self) -> tuple[ast.expr, ast.expr] | None:
        """The two sides, if this is one equation."""
        match self.formula.tree:
            case ast.Compare(left, [ast.Eq()], [right]):
                return left, right
        return None

    def violation(self, columns: Mapping[str, Any]) -> Array:
        """0 where the condition holds. Elsewhere up to 1, and less the closer it is, which guides a search."""
        return self._missed(self.formula.tree, columns)

    def _missed(self, node: ast.expr, columns: Mapping[str, Any]) -> Array:
        match node:
            case ast.BoolOp(operator, parts):
                combine = np.maximum if isinstance(operator, ast.And) else np.minimum
                return reduce(combine, (self._missed(part, columns) for part in parts))
            case ast.Compare(first, operators, others):
                terms = [self.formula.evaluate(columns, term) for term in (first, *others)]
                if all(term.dtype.kind in "fiu" for term in terms):
                    return reduce(np.maximum, map(_gap, operators, terms, terms[1:]))
        return np.where(self.formula.evaluate(columns, node), 0.0, _UNDEFINED)


def _gap(operator: ast.cmpop, left: Array, right: Array) -> Array:
    with np.errstate(all="ignore"):
        excess = (left - right) / (np.abs(left) + np.abs(right) + 1e-300)
    # Against zero, the relative gap is always 1 and would give no direction.
    size = np.where((left == 0) | (right == 0), np.abs(left - right) / (1 + np.abs(left - right)), np.abs(excess))
    holds = {
        ast.Lt: excess < -_ROUNDING, ast.LtE: excess <= _ROUNDING, ast.Gt: excess > _ROUNDING,
        ast.GtE: excess >= -_ROUNDING, ast.Eq: np.abs(excess) <= _EQUAL, ast.NotEq: np.abs(excess) > _EQUAL,
    }[type(operator)]  # fmt: skip
    return np.where(holds, 0.0, np.nan_to_num(size, nan=_UNDEFINED) + _EQUAL)


def formula_over(text: str, known: Iterable[str]) -> Formula:
    """The formula with each name spelled as the model spells it."""
    formula, known = parse(text), list(known)
    names = list(formula.names)
    for place, name in enumerate(names):
        with contextlib.suppress(SolvusError):  # `require` words it for a formula
            names[place] = full_name(name, known)
    return replace(formula, names=tuple(names)).require(known)


def constraint_of(text: str, known: Iterable[str], columns: Iterable[Column] = ()) -> Constraint:
    """`columns` are those with categories, so that a misspelt one is an error and not a condition that always holds."""
    formula = formula_over(text, known)
    if not formula.is_condition or not formula.names:
        raise SolvusError(f'The constraint "{text}" is not a condition on an input or a prediction, such as Sc <= 0.3.')
    categories = {column.name: column.categories for column in columns if column.coded_as == "text"}
    for node in ast.walk(formula.tree):
        match node:
            case ast.Compare(ast.Name(code), [_], [ast.Constant(str(label))]):
                name = formula.names[int(code[1:])]
                if name in categories and label not in categories[name]:
                    if not categories[name]:
                        raise SolvusError(f'The constraint "{text}" compares the number "{name}" with text.')
                    raise unknown(f'"{name}" called', label, sorted(categories[name], key=label_key))
    return Constraint(formula)
