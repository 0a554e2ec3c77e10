"""Read and fit a family of curves."""

import logging
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from solvus.api.curve_model import CurveModel
from solvus.api.inputs import TableLike, as_table
from solvus.curves.family import Family, make_family
from solvus.curves.fitting import fit_family
from solvus.curves.layouts import from_file, from_folder, from_table, index_path
from solvus.curves.options import CurveOptions
from solvus.formats.tables import read_table

log = logging.getLogger("solvus")


def read_curves(data: TableLike, index: TableLike | None = None, **options: Any) -> Family:
    """The prepared curves (`.points`) and their `.settings`, as `fit_curves` would use them with these options."""
    path = Path(data) if isinstance(data, str | os.PathLike) else None
    index_file = index_path(path, os.fspath(index)) if isinstance(index, str | os.PathLike) else None
    asked = CurveOptions.checked(index=_beside(index_file, path), **options)
    if path is None:
        records = from_table(as_table(data), asked)
    else:
        records = from_folder(path, asked) if path.is_dir() else from_file(path, asked)
    table: pd.DataFrame | None = records.index
    if index is not None:
        table = read_table(index_file, **asked.reading) if index_file else as_table(index)
    return make_family(records, table, asked)


def fit_curves(
    data: TableLike,
    x: str | None = None,
    y: str | None = None,
    specimen: str | None = None,
    inputs: Sequence[str] | None = None,
    group: str | None = None,
    models: Any = "auto",
    seed: int = 0,
    **options: Any,
) -> CurveModel:
    """Fit a model of whole curves, validated on conditions that it has not seen.

    `data` is a long table, a sheet with specimens side by side, or a folder with a file per specimen. Whatever is left
    out is guessed from the headers; each guess is logged and kept in the model's `notes`. Further `options` are the
    fields of `solvus.curves.options.CurveOptions`, described in docs/curves.md.
    """
    family = read_curves(
        data, x=x, y=y, specimen=specimen, inputs=inputs, group=group, models=models, seed=seed, **options
    )
    for note in family.notes:
        log.warning(note)
    return CurveModel(fit_family(family), family.notes, family.options.as_given())


def _beside(index: Path | None, data: Path | None) -> str | None:
    """The index's path from the data, so that a study file finds it from anywhere."""
    if index is None:
        return None
    if data is None or index.resolve().drive != data.resolve().drive:
        return index.resolve().as_posix()
    return Path(os.path.relpath(index.resolve(), data.resolve() if data.is_dir() else data.resolve().parent)).as_posix()
