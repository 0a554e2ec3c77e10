"""What every kind of model can do."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar

import pandas as pd

from solvus.formats.archive import write_archive
from solvus.formats.writing import PathLike, write_bytes
from solvus.storable import to_tree

if TYPE_CHECKING:
    from solvus.columns.target import Response
    from solvus.report.page import Page, Section

Fit = TypeVar("Fit")
SIMULATED = "Simulated data: these figures describe a simulator, not measurements."


class Model(ABC, Generic[Fit]):
    kind: ClassVar[str]  # its name in model files and study files

    def __init__(
        self, fit: Fit, notes: Sequence[str] = (), options: dict[str, Any] | None = None, simulated: bool = False
    ) -> None:
        self.fit = fit
        self.simulated = simulated
        # These two mention parts of the user's file that were not used, so the model file leaves them out.
        self.notes = list(notes)  # the choices that were made, with their reasons
        self.options = options or {}  # the keyword arguments that repeat the fit

    @property
    @abstractmethod
    def scores(self) -> pd.DataFrame:
        """Held-out scores, indexed by target."""

    @property
    @abstractmethod
    def leaderboard(self) -> pd.DataFrame:
        """Every candidate with its scores, seconds per fit and weight in the blend, or why it failed."""

    @property
    @abstractmethod
    def held_out(self) -> pd.DataFrame:
        """Each unit's fold and held-out prediction."""

    @property
    @abstractmethod
    def responses(self) -> "dict[str, Response]":
        """The quantities that can be explained and designed for, by name."""

    @abstractmethod
    def predict(self, new: Any, level: float = 0.9) -> pd.DataFrame: ...

    @abstractmethod
    def verdict(self) -> list[str]:
        """The result in plain sentences, the most important first."""

    @abstractmethod
    def page(self) -> "Page":
        """The content of the report."""

    def self_check(self) -> None:
        """Use every stored part once, so that a file that was tampered with fails on opening."""
        self.leaderboard  # noqa: B018
        for response in self.responses.values():
            response.columns(response.training[:1])

    def save(self, path: PathLike) -> Path:
        return write_archive(path, self.kind, to_tree({"fit": self.fit, "simulated": self.simulated}))

    def report(self, path: PathLike, more: "Sequence[Section]" = ()) -> Path:
        """Write one HTML page that works offline. `more` sections follow the model's own."""
        from solvus.report.html import render

        page = self.page()
        page = replace(page, sections=[*page.sections, *more], notes=self.notes, banner=SIMULATED * self.simulated)
        return write_bytes(path, render(page).encode())

    def __repr__(self) -> str:
        return "\n".join([SIMULATED] * self.simulated + self.verdict())
