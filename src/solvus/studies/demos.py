"""The built-in studies. Each simulates the data of one paper, and analyses it as a user would."""

import importlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from solvus.api.model import Model
from solvus.api.resume import journal_for, resumable
from solvus.errors import unknown
from solvus.formats.writing import writing_folder
from solvus.report.page import Section
from solvus.studies.results import write_results
from solvus.studies.study import Study

# name: the module and its function (folder, full) -> Outcome, which writes its data into that folder
DEMOS = {
    "quick": ("hardness", "quick_demo"),
    "hardness": ("hardness", "demo"),
    "weld-depth": ("weld_depth", "demo"),
    "pulse-heating": ("pulse_heating", "demo"),
    "compression": ("compression", "demo"),
    "hot-cracking": ("hot_cracking", "demo"),
}


@dataclass(frozen=True)
class Outcome:
    study: Study
    model: Model
    sections: Sequence[Section] = ()  # for the report, after the model's own
    lines: Sequence[str] = ()  # for the terminal, after the verdict


def run_demo(name: str, folder: Path, *, full: bool = False, overwrite: bool = False) -> Outcome:
    """`full` runs a paper's complete epochs and searches."""
    if name not in DEMOS:
        raise unknown("demo", name, DEMOS)
    module, function = DEMOS[name]
    with resumable(journal_for(folder)), writing_folder(folder, overwrite=overwrite) as draft:
        outcome = getattr(importlib.import_module(f"solvus.studies.{module}"), function)(draft, full)
        write_results(outcome.model, outcome.study, draft, draft, outcome.sections)
    return outcome
