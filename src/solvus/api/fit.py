"""Fit a table."""

import logging
from collections.abc import Sequence
from typing import Any

from solvus.api.inputs import TableLike, as_table
from solvus.api.table_model import TableModel
from solvus.tables.fitting import fit_table
from solvus.tables.options import TableOptions
from solvus.tables.selection import select

log = logging.getLogger("solvus")


def fit(
    data: TableLike,
    target: str | Sequence[str],
    inputs: Sequence[str] | None = None,
    group: str | None = None,
    models: Any = "auto",
    seed: int = 0,
    **options: Any,
) -> TableModel:
    """Fit a model of one or several targets, validated on groups that it has not seen.

    With no `inputs`, every column that is safe to learn from is used; with no `group`, repeats and the rows of one
    alloy stay together. Each such choice is logged with its reason and kept in the model's `notes`.
    Further `options` are the fields of `solvus.tables.options.TableOptions`, described in docs/tables.md.
    """
    asked = TableOptions.checked(target=target, inputs=inputs, group=group, models=models, seed=seed, **options)
    selection = select(as_table(data), asked)
    for note in selection.notes:
        log.warning(note)
    return TableModel(fit_table(selection), selection.notes, selection.options.as_given())
