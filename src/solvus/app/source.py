"""The data of a study and the choices made for it so far."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from solvus.columns.roles import guess_roles
from solvus.errors import SolvusError, listed
from solvus.formats.tables import read_table
from solvus.options import as_list
from solvus.studies.study import Study
from solvus.tables.fitting import problems
from solvus.tables.options import TableOptions
from solvus.tables.selection import select


@dataclass
class Source:
    kind: str
    data: Path
    table: pd.DataFrame
    read: dict[str, Any]
    fit: dict[str, Any]
    simulated: bool = False

    def choose(self, option: str, value: Any) -> None:
        """An empty choice leaves the option to the library."""
        if value in (None, "", [], {}):
            self.fit.pop(option, None)
        else:
            self.fit[option] = value

    def chosen(self, option: str) -> list[Any]:
        return as_list(self.fit.get(option, []))

    def study(self) -> Study:
        return Study.checked(kind=self.kind, data=self.data, simulated=self.simulated, read=self.read, fit=self.fit)


def read_source(study: Study) -> Source:
    table = read_table(study.data, **study.read)
    return Source(study.kind, study.data.resolve(), table, dict(study.read), dict(study.fit), study.simulated)


def guess_source(files: list[Path]) -> Source:
    path = main_table(files)
    table = read_table(path)
    roles = guess_roles(table)
    results = [name for name, role in roles.items() if role.kind == "result"]
    return Source("table", path, table, {}, {"target": (results or list(table))[-1:]})


def main_table(files: list[Path]) -> Path:
    if len(files) > 1:
        raise SolvusError(f"Drop one table: {listed(file.name for file in files)}.")
    return files[0]


def review(source: Source) -> tuple[list[str], list[str]]:
    selection = select(source.table, TableOptions.checked(**source.fit))
    lines = [
        f'"{problem.target.name}": {len(problem.table)} rows in {problem.samples.group_count} groups. {problem.grouping.rule}'
        for problem in problems(selection)
    ]
    return selection.options.inputs or [], [*lines, *selection.notes]


def model_names(kind):
    return ["auto"]
