"""Turn registered dataclasses into a tree of plain values and arrays, and back, without running foreign code."""

import dataclasses
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

Class = TypeVar("Class", bound=type)

_CLASSES: dict[str, type] = {}
_KINDS: dict[type, str] = {}


def storable(kind: str) -> Callable[[Class], Class]:
    """Register a dataclass under the name that model files know it by.

    The kind and the field names are the file format. A field added later needs a default, so that older files open.
    """

    def register(cls: Class) -> Class:
        _CLASSES[kind], _KINDS[cls] = cls, kind
        return cls

    return register


def to_tree(value: Any) -> Any:
    """Sequences become lists; mappings become pairs, so that a user's column name is never read as a keyword."""
    if type(value) in _KINDS:
        fields = {field.name: to_tree(getattr(value, field.name)) for field in dataclasses.fields(value)}
        return {"kind": _KINDS[type(value)], "fields": fields}
    if isinstance(value, dict):
        return {"pairs": [[to_tree(key), to_tree(item)] for key, item in value.items()]}
    if isinstance(value, list | tuple):
        return [to_tree(item) for item in value]
    if isinstance(value, np.generic):
        return value.item()
    if value is None or isinstance(value, str | int | float | np.ndarray):
        return value
    raise TypeError(f"{type(value).__name__} is not storable")


def from_tree(tree: Any) -> Any:
    """The inverse of `to_tree`. Every sequence comes back as a tuple."""
    if isinstance(tree, list):
        return tuple(from_tree(item) for item in tree)
    if not isinstance(tree, dict):
        return tree
    if "pairs" in tree:
        return {from_tree(key): from_tree(item) for key, item in tree["pairs"]}
    return _CLASSES[tree["kind"]](**{name: from_tree(item) for name, item in tree["fields"].items()})
