"""`solvus fit-curves`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option, Typer

from solvus.cli import arguments as arg
from solvus.cli.arguments import Many

Text = str | None


def _size(about: str) -> Any:
    return Option(metavar="NUMBER|COL", help=about)


def register(app: Typer) -> None:
    app.command("fit-curves")(fit_curves)


def fit_curves(
    data: Annotated[Path, Argument(metavar="DATA", help="A long table, specimens side by side, or a folder of files.")],
    x: Annotated[Text, Option("--x", "-x", metavar="COL", help="Strain, time, ... [default: by the headers]")] = None,
    y: Annotated[Text, Option("--y", "-y", metavar="COL", help="What to predict. [default: by the headers]")] = None,
    specimen: Annotated[Text, Option(metavar="COL", help="Names each test.")] = None,
    inputs: Annotated[Many, arg.columns("--inputs", "The settings. [default: all that differ between tests]")] = None,
    categories: Annotated[Many, arg.columns("--categories", "Number settings that are codes.")] = None,
    group: arg.Group = None,
    index: Annotated[Text, Option(metavar="FILE", help="A row of settings per specimen. [default: in DATA]")] = None,
    pattern: Annotated[Text, Option(help="Settings in the names of the files, as '{alloy}_{temperature}C_*'.")] = None,
    exclude: Annotated[Many, Option(metavar="SPECIMEN", help="Leave it out.")] = None,
    stopped: Annotated[Many, Option(metavar="SPECIMEN|COL|all", help="Tests that did not fail.")] = None,
    skip: Annotated[Many, Option(metavar="STEP", help="sign, drop-outs, loading, fracture or backwards.")] = None,
    kind: Annotated[Text, Option(metavar="stress-strain|creep|temperature|other")] = None,
    measure: Annotated[Text, Option(metavar="engineering|true", help="What the curves are, or are to become.")] = None,
    loading: Annotated[Text, Option(metavar="tension|compression")] = None,
    crosshead: Annotated[bool, Option("--crosshead", help="The strain comes from crosshead travel.")] = False,
    area: Annotated[Text, _size("Cross-section in mm².")] = None,
    diameter: Annotated[Text, _size("In mm.")] = None,
    width: Annotated[Text, _size("In mm.")] = None,
    thickness: Annotated[Text, _size("In mm.")] = None,
    length: Annotated[Text, _size("Gauge length or height in mm.")] = None,
    toe: Annotated[bool, Option("--toe", help="Shift each elastic line to the origin.")] = False,
    compliance: Annotated[float | None, Option(metavar="MM/KN", help="Remove the machine's stretch.")] = None,
    modulus: Annotated[float | None, Option(metavar="GPA", help="Remove it by the known modulus instead.")] = None,
    friction: Annotated[float | None, Option(metavar="COEFFICIENT", help="Remove friction in compression.")] = None,
    heating: Annotated[
        float | None, Option(metavar="J/CM3K", help="Remove deformation heating, given the heat capacity.")
    ] = None,
    models: Annotated[
        Many,
        Option("--models", "--model", metavar="NAME", help="auto, shape, physical, a law, or see `solvus models`."),
    ] = None,
    end_model: Annotated[Text, Option(metavar="NAME", help="Predicts the end for point-by-point models.")] = None,
    role: Annotated[Many, Option(metavar="ROLE=COL", help="The input that is the temperature, current, ...")] = None,
    constant: Annotated[Many, Option(metavar="NAME=VALUE", help="A material constant for physical laws.")] = None,
    folds: Annotated[int | None, Option(help="[default: 5, by condition]")] = None,
    paper_validation: Annotated[bool, Option("--paper-validation", help="Also score on shuffled points.")] = False,
    effort: arg.Effort = "normal",
    seed: arg.Seed = 0,
    sheet: arg.Sheet = None,
    encoding: arg.Encoding = None,
    decimal: arg.Decimal = None,
    missing: arg.Missing = None,
    cluster: arg.Cluster = None,
    out: arg.Out = None,
    overwrite: arg.Overwrite = False,
    as_json: arg.Json = False,
) -> None:
    """Fit and validate a model of whole curves; write the model and its report."""
    from solvus.cli.studies import run_and_show
    from solvus.curves.candidates import with_end_model
    from solvus.studies.study import Study

    lists = {"inputs": inputs, "categories": categories, "exclude": exclude, "skip": skip}
    sizes = {"area": area, "diameter": diameter, "width": width, "thickness": thickness, "length": length}
    options = arg.given(
        **{option: _names(values) for option, values in lists.items()},
        **{size: arg.number_or_text(value) for size, value in sizes.items()},
        x=x, y=y, specimen=specimen, group=group, index=index, pattern=pattern,
        stopped=True if stopped == ["all"] else _names(stopped), kind=kind, measure=measure, loading=loading,
        crosshead=crosshead, toe=toe, compliance=compliance, modulus=modulus, friction=friction, heating=heating,
        models=with_end_model(models or [], end_model) if end_model else models, roles=arg.pairs(role, "--role"),
        constants=arg.pairs(constant, "--constant"), folds=folds, paper_validation=paper_validation, effort=effort,
        seed=seed, sheet=sheet, encoding=encoding, decimal=decimal, missing=missing,
    )  # fmt: skip
    run_and_show(Study(kind="curves", data=data, fit=options), out, overwrite, as_json)


def _names(values: Many) -> Many:
    """A list given once is split at its commas. Repeat the option for names that hold a comma."""
    return arg.names(values, values if values and len(values) > 1 else [])
