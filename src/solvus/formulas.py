"""Formulas over named columns. They are parsed and walked, never executed as Python."""

import ast
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache, reduce
from typing import Any

import numpy as np

from solvus.arrays import Array
from solvus.errors import SolvusError, unknown

MAX_LENGTH = 20_000
MAX_DEPTH = 200

FUNCTIONS: dict[str, tuple[Callable[..., Any], range]] = {  # name: the function, and how many arguments it takes
    "abs": (np.abs, range(1, 2)),
    "blank": (lambda value: value != value, range(1, 2)),
    "exp": (np.exp, range(1, 2)),
    "fill": (lambda value, stand_in: np.where(value != value, stand_in, value), range(2, 3)),
    "ln": (np.log, range(1, 2)),
    "log10": (np.log10, range(1, 2)),
    "max": (lambda *values: reduce(np.maximum, values), range(2, 1000)),
    "min": (lambda *values: reduce(np.minimum, values), range(2, 1000)),
    "sqrt": (np.sqrt, range(1, 2)),
    "sum": (lambda *values: sum(values), range(1, 1000)),
}
_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: np.add, ast.Sub: np.subtract, ast.Mult: np.multiply, ast.Div: np.divide, ast.Pow: np.float_power,
    ast.USub: np.negative, ast.UAdd: np.positive, ast.Not: np.logical_not, ast.And: np.logical_and,
    ast.Or: np.logical_or, ast.Lt: np.less, ast.LtE: np.less_equal, ast.Gt: np.greater, ast.GtE: np.greater_equal,
    ast.Eq: lambda a, b: a == b, ast.NotEq: lambda a, b: a != b,
}  # fmt: skip
_NODES = (ast.BinOp, ast.UnaryOp, ast.BoolOp, ast.Compare, ast.Call, ast.Name, ast.Constant, ast.Load, *_OPERATORS)
_TOKEN = re.compile(
    r"""(?P<text>"[^"]*"|'[^']*')
    | \[(?P<bracketed>(?:[^\[\]]|\[[^\[\]]*\])*)\]
    | (?P<number>(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)
    | (?P<word>[^\W\d]\w*)(?P<call>\s*\()?
    | (?P<sign>[<>!=]=|[=^≤≥×−]|\s+)
    | (?P<other>[^-+*/(),<>])""",
    re.VERBOSE,
)
_SIGNS = {"=": "==", "^": "**", "≤": "<=", "≥": ">=", "×": "*", "−": "-"}


@dataclass(frozen=True)
class Formula:
    text: str
    names: tuple[str, ...]  # the columns that it reads
    tree: ast.expr  # a column appears as the name _0, _1, ... of its place in `names`

    @property
    def is_condition(self) -> bool:
        node = self.tree
        if isinstance(node, ast.Call):
            return ast.unparse(node.func) == "blank"
        return isinstance(node, ast.Compare | ast.BoolOp) or isinstance(getattr(node, "op", None), ast.Not)

    @property
    def texts(self) -> list[str]:
        """The categories that it quotes."""
        constants = (node.value for node in ast.walk(self.tree) if isinstance(node, ast.Constant))
        return [value for value in constants if isinstance(value, str)]

    def require(self, known: Iterable[str]) -> "Formula":
        """The formula itself, once every name in it is known."""
        known = list(known)
        for name in self.names:
            if name not in known:
                hint = "A name with spaces or signs goes in [brackets], and a category in quotes."
                raise SolvusError(f'In the formula "{self.text}": {unknown("column", name, known)} {hint}')
        return self

    def evaluate(self, columns: Mapping[str, Any], part: ast.expr | None = None) -> Array:
        """The value of the formula, or of a `part` of its tree. Where it is undefined, the value is NaN."""
        values = {f"_{place}": np.asarray(columns[name]) for place, name in enumerate(self.names)}
        try:
            with np.errstate(all="ignore"):
                return np.asarray(_value(part or self.tree, values))
        except TypeError:
            raise SolvusError(f'The formula "{self.text}" calculates with text as if it were a number.') from None


def bracketed(name: str) -> str:
    return f"[{name}]"


@lru_cache(maxsize=1024)
def parse(text: str) -> Formula:
    if len(text) > MAX_LENGTH:
        raise SolvusError(f"A formula may have {MAX_LENGTH:,} characters; this one has {len(text):,}.")
    names: dict[str, str] = {}

    def refuse(cause: str) -> SolvusError:
        return SolvusError(f'The formula "{text[:200]}" cannot be read: {cause}.')

    def translate(token: re.Match[str]) -> str:
        if token["other"]:
            raise refuse(f'"{token["other"]}" has no meaning here; a name with such a sign goes in [brackets]')
        if token["text"] or token["number"]:
            return repr(token["text"][1:-1] if token["text"] else min(float(token["number"]), 1e308))
        if token["sign"]:
            return _SIGNS.get(token["sign"], token["sign"].strip() or " ")
        if token["word"] in ("and", "or", "not") or (token["call"] and token["word"] in FUNCTIONS):
            return f" {token['word']} {'(' if token['call'] else ''}"
        if token["call"]:
            functions = ", ".join(FUNCTIONS)
            raise refuse(f'"{token["word"]}" is none of {functions}; a name with a unit goes in [brackets]')
        return " " + names.setdefault(token["word"] or token["bracketed"], f"_{len(names)}") + " "

    try:
        tree = ast.parse(_TOKEN.sub(translate, text).strip(), mode="eval").body
    except SyntaxError:
        raise refuse("check its signs and parentheses; a name with spaces goes in [brackets]") from None
    except (RecursionError, MemoryError):
        raise refuse(f"it is nested more than {MAX_DEPTH} deep") from None
    if fault := _fault(tree):
        raise refuse(fault)
    return Formula(text, tuple(names), tree)


def _fault(tree: ast.expr) -> str:
    pending: list[tuple[ast.AST, int]] = [(tree, 1)]
    while pending:
        node, depth = pending.pop()
        if depth > MAX_DEPTH:
            return f"it is nested more than {MAX_DEPTH} deep"
        if not isinstance(node, _NODES):
            return "it may hold only arithmetic, comparisons, and, or, not"
        if isinstance(node, ast.Call):
            name = getattr(node.func, "id", "")
            if name not in FUNCTIONS:
                return "a sign is missing before a parenthesis"
            if len(node.args) not in FUNCTIONS[name][1]:
                return f"{name} cannot take {len(node.args)} values"
        pending += [(child, depth + 1) for child in ast.iter_child_nodes(node)]
    return ""


def _value(node: ast.expr, values: dict[str, Array]) -> Any:
    match node:
        case ast.Constant(value):
            return value
        case ast.Name(name):
            return values[name]
        case ast.UnaryOp(operator, operand):
            return _OPERATORS[type(operator)](_value(operand, values))
        case ast.BinOp(left, operator, right):
            sides = (np.asarray(_value(side, values)) for side in (left, right))
            return _OPERATORS[type(operator)](*(side.astype(float) if side.dtype == bool else side for side in sides))
        case ast.BoolOp(operator, parts):
            return reduce(_OPERATORS[type(operator)], (_value(part, values) for part in parts))
        case ast.Compare(first, operators, others):
            terms = [_value(term, values) for term in (first, *others)]
            steps = zip(operators, terms, terms[1:], strict=False)
            return reduce(np.logical_and, (_OPERATORS[type(operator)](a, b) for operator, a, b in steps))
        case ast.Call(ast.Name(name), arguments):
            return FUNCTIONS[name][0](*(_value(argument, values) for argument in arguments))
    raise TypeError(node)
