"""`solvus export` and `solvus properties`: tables from a model of curves."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from solvus.cli import arguments as arg
from solvus.cli.arguments import Many
from solvus.cli.output import check_output, say, show_table, tell
from solvus.errors import SolvusError

if TYPE_CHECKING:
    from solvus.api.curve_model import CurveModel


def register(app: Typer) -> None:
    app.command()(export)
    app.command()(properties)


def export(
    model: arg.ModelFile,
    temperatures: Annotated[Many, Option(metavar="T,T,...", help="In the input's unit. [default: as tested]")] = None,
    rates: Annotated[Many, Option(metavar="R,R,...", help="Strain rates. [default: as tested]")] = None,
    at: Annotated[Many, Option(metavar="COL=VALUE", help="Each other setting.")] = None,
    measure: Annotated[str | None, Option(metavar="engineering|true", help="What the fitted curves are.")] = None,
    loading: Annotated[str | None, Option(metavar="tension|compression")] = None,
    to_strain: Annotated[float | None, Option(help="The last plastic strain. [default: where the data end]")] = None,
    law: Annotated[str | None, Option(metavar="voce|swift|linear|constant", help="For strains past the data.")] = None,
    points: Annotated[int, Option(help="Per curve.")] = 40,
    abaqus: Annotated[bool, Option("--abaqus", help="Write *PLASTIC tables, as an .inp file always gets.")] = False,
    output: Annotated[Path | None, Option("-o", "--output", metavar="FILE", help="A .csv, .xlsx or .inp file.")] = None,
    overwrite: arg.Overwrite = False,
    as_json: arg.Json = False,
) -> None:
    """True stress against plastic strain by temperature and rate, as CSV or for Abaqus."""
    from solvus.formats.writing import write_bytes

    check_output(output, overwrite)
    flow = _curve_model(model).export(
        temperatures=arg.names(temperatures, []), rates=arg.names(rates, []), at=arg.pairs(at, "--at"),
        measure=measure, loading=loading, to_strain=to_strain, law=law, points=points,
    )  # fmt: skip
    for note in flow.notes:
        tell(note)
    if output and (abaqus or output.suffix.lower() == ".inp"):
        tell(f"Wrote {write_bytes(output, flow.abaqus().encode())}")
    elif abaqus:
        say(flow.abaqus().rstrip())
    else:
        show_table(flow.table, output, as_json)


def properties(
    model: arg.ModelFile,
    new: Annotated[Path | None, Argument(metavar="[NEW]", help="Settings. [default: the measured specimens]")] = None,
    level: Annotated[float, Option(help="The share of measurements that an interval should hold.")] = 0.9,
    output: arg.Output = None,
    overwrite: arg.Overwrite = False,
    as_json: arg.Json = False,
) -> None:
    """The end, peak, proof stress and other properties of predicted or measured curves."""
    from solvus.api.model import SIMULATED

    check_output(output, overwrite)
    loaded = _curve_model(model)
    table = loaded.properties(new, level)
    if loaded.simulated:
        tell(SIMULATED)
    show_table(table if new else table.reset_index(allow_duplicates=True), output, as_json)


def _curve_model(path: Path) -> "CurveModel":
    from solvus.api.loading import load

    model = load(path)
    if model.kind != "curves":
        raise SolvusError(f'"{path}" is a {model.kind} model. This command needs one from `solvus fit-curves`.')
    return model
