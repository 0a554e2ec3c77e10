"""Run a study and show its result: the end of every command that fits."""

from pathlib import Path

import pandas as pd

from solvus.api.resume import journal_for, resumable
from solvus.cli.output import progress_bar, show_fit
from solvus.formats.writing import writing_folder
from solvus.studies.results import results_folder, write_results
from solvus.studies.study import Study


def run_and_show(
    study: Study, out: Path | None, overwrite: bool, as_json: bool, table: pd.DataFrame | None = None
) -> None:
    """`table` is the study's data, where the command has read it already."""
    folder = results_folder(out, overwrite)
    with resumable(journal_for(folder)), writing_folder(folder, overwrite=overwrite) as draft, progress_bar():
        model = study.run(table)
        write_results(model, study, draft, folder)
    show_fit(model, folder, as_json)
