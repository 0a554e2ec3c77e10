"""What the pages ask of a fitted model, as blocks to show. The worker process runs these."""

from pathlib import Path
from typing import Any

import pandas as pd

from solvus.app.source import main_table
from solvus.app.uploads import unpacked
from solvus.formats.tables import read_table
from solvus.report.page import Figure, Table


def predictions(model: Any, folder: Path) -> list[Figure | Table]:
    """The first block has a row per row of the sheet."""
    path = main_table(unpacked(folder))
    new = read_table(path)

    def beside(predicted: pd.DataFrame) -> Table:
        table = new.join(predicted, lsuffix=" (given)")
        return Table("Predictions", table, f"For {path.name}. Lower and upper bound a 90% interval.")

    return [beside(model.predict(new))]
