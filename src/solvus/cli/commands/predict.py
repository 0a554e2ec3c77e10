"""`solvus predict`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from solvus.cli import arguments as arg
from solvus.cli.output import check_output, show_table, tell, telling_notes
from solvus.errors import SolvusError


def register(app: Typer) -> None:
    app.command()(predict)


def predict(
    model: arg.ModelFile,
    new: Annotated[Path, Argument(metavar="NEW", help="A table with the model's inputs.")],
    level: Annotated[float, Option(help="The share of measurements that an interval should hold.")] = 0.9,
    with_inputs: Annotated[
        bool, Option("--with-inputs", help="Put the columns of NEW before the predictions.")
    ] = False,
    windows: Annotated[bool, Option("--windows", help="For recordings: a row for each window.")] = False,
    features: Annotated[bool, Option("--features", help="For recordings: each window's features instead.")] = False,
    sheet: arg.Sheet = None,
    encoding: arg.Encoding = None,
    names: arg.Names = None,
    missing: arg.Missing = None,
    decimal: arg.Decimal = None,
    header: arg.Header = None,
    output: arg.Output = None,
    overwrite: arg.Overwrite = False,
    as_json: arg.Json = False,
) -> None:
    """Predict for new rows, as CSV on standard output."""
    from solvus.api.loading import load
    from solvus.api.model import SIMULATED
    from solvus.formats.tables import read_table

    check_output(output, overwrite)
    loaded = load(model)
    if (windows or features) and loaded.kind != "signals":
        raise SolvusError("--windows and --features are for a model of recordings, and this is not one.")
    table = read_table(new, **arg.reading(sheet, encoding, names, missing, decimal, header))
    for note in table.attrs["notes"]:
        tell(note)
    with telling_notes():
        if features:
            predicted = loaded.features(table)
        else:
            predicted = (loaded.predict_windows if windows else loaded.predict)(table, level=level)
    outside = int((~predicted["in_domain"]).sum()) if "in_domain" in predicted else 0
    if with_inputs:
        is_long = windows or features or loaded.kind == "curves"
        beside = table.iloc[predicted["row"]].reset_index(drop=True) if is_long else table
        predicted = beside.rename(columns={name: f"{name} (given)" for name in predicted}).join(predicted)
    if loaded.simulated:
        tell(SIMULATED)
    if outside:
        tell(f"{outside} of {len(predicted)} predictions lie outside the data that the model learned from.")
    show_table(predicted, output, as_json)
