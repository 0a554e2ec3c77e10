"""The study file: all that it takes to repeat a fit."""

import os
import tomllib
from pathlib import Path
from typing import Any, Literal

import pandas as pd
import tomli_w

import solvus
from solvus.api.model import Model
from solvus.errors import SolvusError
from solvus.formats.text import read_text
from solvus.formats.writing import PathLike
from solvus.options import Options

FORMAT = 1
_FIT_FUNCTIONS = {"table": "fit", "curves": "fit_curves", "signals": "fit_signals"}


class Study(Options):
    kind: Literal["table", "curves", "signals"] = "table"
    data: Path
    simulated: bool = False
    read: dict[str, Any] = {}  # options of `read_table`
    fit: dict[str, Any]  # keyword arguments of the kind's fit function

    def run(self, table: pd.DataFrame | None = None) -> Model:
        """`table` saves reading the data again."""
        function = getattr(solvus, _FIT_FUNCTIONS[self.kind])
        if table is None and self.read:
            table = _call(solvus.read_table, self.data, self.read)
        model = _call(function, self.data if table is None else table, self.fit)
        model.simulated = self.simulated
        return model

    def as_toml(self, folder: Path) -> str:
        """For a file in `folder`. The data's path is relative to it, so that the two can move together."""
        try:
            data = Path(os.path.relpath(self.data.resolve(), folder.resolve()))
        except ValueError:  # on another Windows drive
            data = self.data.resolve()
        content = {"format": FORMAT, "kind": self.kind, **self.as_given(), "data": data.as_posix()}
        return tomli_w.dumps(content)


def read_study(path: PathLike) -> Study:
    path = Path(path) / "study.toml" if Path(path).is_dir() else Path(path)
    try:
        content = tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        hint = (
            "Write a Windows path with / or in single quotes." if "scape" in str(error) or "hex" in str(error) else ""
        )
        raise SolvusError(f'"{path}" is not a valid study file: {error}. {hint}'.strip()) from None
    if (version := content.pop("format", FORMAT)) != FORMAT:
        raise SolvusError(
            f'"{path}" has format {version}; this Solvus reads format {FORMAT}. Upgrade Solvus to run it.'
        )
    study = Study.checked(**content)
    return study.model_copy(update={"data": path.parent / study.data})


def _call(function: Any, first: Any, options: dict[str, Any]) -> Any:
    import inspect

    try:
        inspect.signature(function).bind(first, **options)
    except TypeError as error:
        raise SolvusError(f"The study's options do not suit {function.__name__}: {error}.") from None
    return function(first, **options)
