"""The folder of results that a fit leaves."""

from collections.abc import Sequence
from pathlib import Path

from solvus.api.model import Model
from solvus.errors import SolvusError
from solvus.formats.sheets import write_table
from solvus.formats.writing import free_name, refuse_existing, write_bytes
from solvus.report.page import Section
from solvus.studies.study import Study

DEFAULT_FOLDER = Path("solvus-results")
FILES = ("model.solvus", "report.html", "leaderboard.csv", "held-out.csv", "study.toml")


def results_folder(out: Path | None, overwrite: bool) -> Path:
    """Where results will go. Called before the work, so that a refusal costs no time."""
    if out is None:
        return DEFAULT_FOLDER if overwrite else free_name(DEFAULT_FOLDER)
    if blocking := next((place for place in (out, *out.parents) if place.is_file()), None):
        raise SolvusError(f'Results go into a folder, and "{blocking}" is a file.')
    if not overwrite:
        refuse_existing(out / name for name in FILES)
    return out


def write_results(model: Model, study: Study, draft: Path, folder: Path, more: Sequence[Section] = ()) -> None:
    """Write into the `draft` that `writing_folder` gives, and that will become `folder`."""
    model.save(draft / "model.solvus")
    model.report(draft / "report.html", more)
    for name, table in (("leaderboard.csv", model.leaderboard), ("held-out.csv", model.held_out)):
        write_table(table.assign(data="simulated") if model.simulated else table, draft / name)
    repeatable = study.model_copy(update={"fit": model.options})
    write_bytes(draft / "study.toml", repeatable.as_toml(folder).encode())
