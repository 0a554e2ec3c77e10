"""The part that each column plays, guessed from its header and cells. What is unsafe as an input is left out."""

import re
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from solvus.columns.cells import as_labels, holds_numbers, numbers_or_blanks
from solvus.columns.leaks import leaks
from solvus.metallurgy.elements import element_columns
from solvus.metallurgy.headers import split_header
from solvus.metallurgy.quantities import quantity_of

Kind = Literal["input", "target", "group", "source", "alloy", "identifier", "text", "result", "leak", "empty"]


class Role(NamedTuple):
    kind: Kind
    reason: str = ""


# For labels in lower case with single spaces. Earlier source words are preferred to later ones.
SOURCE_WORDS = (
    r"\bdoi\b",
    r"\b(paper|ref|refs|references?|citation|publication|literature|authors?|url)\b"
    r"|^(data )?source( id| name)?$|출처|문헌",
    r"\b(lab|laboratory|lot|batch|supplier)\b(?! (size|temp))|^(heat|melt|cast)( (no|id|number|code|#))?$|로트|실험실",
)
_GROUP = r"^(group|그룹)( id| no| name)?$"
_ALLOY = (
    r"^(alloy|steel|material|grade|합금|강종|재료|소재)( ?(name|id|no|code|grade|type|designation|명))?$"
    r"|formula|^composition$"
)
_IDENTIFIER = (
    r"^(unnamed( \d+)?|index|idx|row|#|nr|n°|fold|split|block|run|test|trial|order|name|file)$"
    r"|^(specimen|sample|coupon|weld)$"
    r"|\b(id|identifier|serial|replicate|repeat|uuid)\b|(^|\b(sl|s|sr|run|test|row|part|exp\w*) ?)(no|number|order|#)$"
    r"|(specimen|sample|weld|coupon|file|cross section) ?(no|number|name|code|#)|\b(date|year|timestamp)\b"
    r"|번호|시편명?$|날짜|일자"
)
_PIECE = r"(weld|specimen|sample|coupon)|시편"  # which may be measured in several places
_MOST_SLIPS = 10
_TEXT = r"\b(notes?|comments?|remarks?|description|title|memo)\b|비고|메모"


def guess_roles(table: pd.DataFrame, targets: Sequence[str] = ()) -> dict[str, Role]:
    """A role for every column. Only those of kind "input" are safe to learn from."""
    measured = table[table[list(targets)].notna().any(axis=1)] if targets else table
    elements = element_columns(table)
    roles = {
        name: Role("target") if name in targets else _role(measured[name], name in elements, len(elements) > 1)
        for name in table
    }
    for name in [name for name, role in roles.items() if role.kind == "input"]:
        roles[name] = _in_own_notation(table[name]) or roles[name]
    suspects = [name for name, role in roles.items() if role.kind == "input" and not is_setting(name, elements)]
    results = [name for name, role in roles.items() if role.kind in ("result", "target")]
    if sum(role.kind == "input" for role in roles.values()) > 1:  # a sole input is meant to explain the target
        for target in targets:
            roles |= {name: Role("leak", reason) for name, reason in leaks(table, target, suspects, results).items()}
    return roles


def is_setting(name: str, headers: Iterable[str]) -> bool:
    """Whether the header names something that an engineer chooses, which may well determine the target."""
    quantity = quantity_of(name)
    return name in element_columns(headers) or (quantity is not None and not quantity.is_result)


def group_columns(roles: dict[str, Role]) -> dict[str, str]:
    """The columns whose repeated values may tie rows together, each with what one of its values is."""
    nouns = {name: str(role.kind) for name, role in roles.items() if role.kind in ("group", "alloy")}
    for name, role in roles.items():
        if role.kind == "identifier" and (found := re.match(_PIECE, split_header(name).words)):
            nouns[name] = found[1] or "specimen"
    return nouns


def source_column(table: pd.DataFrame) -> str | None:
    """The column that best says where a row comes from: a paper, a lab or a lot."""
    names = [name for words in SOURCE_WORDS for name in table if re.search(words, split_header(name).words)]
    return next((name for name in names if 1 < table[name].nunique() < len(table)), None)


def _in_own_notation(cells: pd.Series) -> Role | None:
    """A few words among numbers are slips, for the user to correct. Many are a notation that cannot be learned from."""
    if pd.api.types.is_numeric_dtype(cells) or not holds_numbers(cells):
        return None
    words = as_labels(cells)[np.isnan(numbers_or_blanks(cells))].dropna()
    if len(words) <= _MOST_SLIPS:
        return None
    return Role(
        "text", f'{len(words)} of its cells are not numbers, such as "{words.iloc[0]}" in row {words.index[0] + 1}'
    )


def _role(cells: pd.Series, is_element: bool, has_composition: bool) -> Role:
    header, quantity = split_header(str(cells.name)), quantity_of(str(cells.name))
    labels = as_labels(cells).dropna()
    if labels.empty:
        return Role("empty", "it is blank")
    if is_element:
        return Role("input")
    if any(re.search(words, header.words) for words in SOURCE_WORDS):
        return Role("source", "it names where a row comes from")
    if re.search(_GROUP, header.words):
        return Role("group", "it names the groups")
    if re.search(_ALLOY, header.words) and has_composition:
        return Role("alloy", "it names the alloy, which the composition describes")
    if re.search(_TEXT, header.words):
        return Role("text", "it is free text")
    if not header.words or re.search(_IDENTIFIER, header.words) or pd.api.types.is_datetime64_any_dtype(cells):
        return Role("identifier", "it numbers, names or dates the rows")
    if quantity and quantity.is_result:
        return Role("result", "it looks like another measured result")
    if holds_numbers(cells):
        steps = np.diff(pd.to_numeric(labels, errors="coerce"))
        counts_up = len(steps) >= 7 and np.all(steps >= 1) and np.mean(steps == 1) > 0.8
        if counts_up and not quantity and not header.unit:
            return Role("identifier", "it counts the rows")
    elif labels.nunique() > max(len(labels) / 2, 8) or labels.nunique() == len(cells) > 3:
        return Role("identifier", "nearly every row has its own text")
    elif labels.str.len().mean() > 50:
        return Role("text", "it is free text")
    return Role("input")
