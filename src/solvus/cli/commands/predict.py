"""`solvus predict`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from solvus.cli import arguments as arg
from solvus.cli.output import check_output, show_table, tell


def register(app: Typer) -> None:
    app.command()(predict)


def predict(
    model: arg.ModelFile,
    new: Annotated[Path, Argument(metavar="NEW", help="A table with the model's inputs.")],
    level: Annotated[float, Option(help="The share of measurements that an interval should hold.")] = 0.9,
    with_inputs: Annotated[
        bool, Option("--with-inputs", help="Put the columns of NEW before the predictions.")
    ] = False,
    sheet: arg.Sheet = None,
    encoding: arg.Encoding = None,
    output: arg.Output = None,
    overwrite: arg.Overwrite = False,
    as_json: arg.Json = False,
) -> None:
    """Predict for new rows, as CSV on standard output."""
    from solvus.api.loading import load
    from solvus.api.model import SIMULATED
    from solvus.formats.tables import read_table

    check_output(output, overwrite)
    loaded, table = load(model), read_table(new, **arg.given(sheet=sheet, encoding=encoding))
    predicted = loaded.predict(table, level=level)
    if with_inputs:
        beside = table.iloc[predicted["row"]].reset_index(drop=True) if loaded.kind == "curves" else table
        predicted = beside.join(predicted, lsuffix=" (given)")
    if loaded.simulated:
        tell(SIMULATED)
    if outside := int((~predicted["in_domain"]).sum()):
        tell(f"{outside} of {len(predicted)} predictions lie outside the data that the model learned from.")
    show_table(predicted, output, as_json)
