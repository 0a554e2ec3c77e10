"""The data of a study and the choices made for it so far."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from solvus.options import as_list
from solvus.studies.study import Study

READING = ("sheet", "encoding")


@dataclass
class Source:
    kind: str
    data: Path  # a table or, for curves, perhaps a folder
    fit: dict[str, Any] = field(default_factory=dict)
    read: dict[str, Any] = field(default_factory=dict)
    simulated: bool = False

    @classmethod
    def of(cls, study: Study) -> "Source":
        return cls(study.kind, study.data.resolve(), dict(study.fit), dict(study.read), study.simulated)

    @property
    def reading(self) -> dict[str, Any]:
        """Where "sheet" and "encoding" belong: curves read their files themselves."""
        return self.fit if self.kind == "curves" and not self.read else self.read

    def choose(self, option: str, value: Any) -> None:
        """An empty choice leaves the option to the library."""
        options = self.reading if option in READING else self.fit
        if value is False or value in (None, "", []):
            options.pop(option, None)
        else:
            options[option] = value

    def chosen(self, option: str) -> list[Any]:
        return as_list(self.fit.get(option, []))

    def study(self) -> Study:
        return Study.checked(kind=self.kind, data=self.data, simulated=self.simulated, read=self.read, fit=self.fit)
