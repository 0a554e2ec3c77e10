"""`solvus design`."""

from pathlib import Path
from typing import Annotated

from typer import Option, Typer

from solvus.cli import arguments as arg
from solvus.cli import recipe_arguments as recipe
from solvus.cli.output import check_output, progress_bar, show_table, tell


def register(app: Typer) -> None:
    app.command()(design)


def design(
    model: arg.ModelFile,
    maximize: recipe.Maximize = None,
    minimize: recipe.Minimize = None,
    match: recipe.Match = None,
    match_curve: Annotated[Path | None, Option(metavar="FILE", help="A table of the curve to match.")] = None,
    bounds: recipe.Bounds = None,
    narrow: Annotated[bool, Option("--narrow", help="Search only the ranges that help, by the explanation.")] = False,
    choices: recipe.Choices = None,
    fixed: recipe.Fixed = None,
    steps: recipe.Steps = None,
    balance: recipe.Balance = None,
    max_additions: recipe.MaxAdditions = None,
    additions: Annotated[
        recipe.Texts, Option(metavar="COL", help="What counts as an addition. [default: elements]")
    ] = None,
    where: recipe.Where = None,
    chance: Annotated[float | None, Option(help="The least chance of meeting the specification, such as 0.8.")] = None,
    tolerance: Annotated[recipe.Texts, Option(metavar="COL=SIZE", help="How far an input may be off.")] = None,
    count: Annotated[int | None, Option("-n", "--count", help="Candidates. [default: 5, or 15 on a front]")] = None,
    caution: Annotated[
        float | None, Option(help="Rank by the worse end of the interval of this level. [default: 0.2 to 0.8]")
    ] = None,
    extrapolate: Annotated[bool, Option("--extrapolate", help="Let the search leave the data.")] = False,
    method: Annotated[
        str, Option(metavar="default|genetic", help="Genetic is the hardness paper's search.")
    ] = "default",
    seed: arg.Seed = 0,
    report: recipe.Report = None,
    output: arg.Output = None,
    overwrite: arg.Overwrite = False,
    as_json: arg.Json = False,
) -> None:
    """Find recipes that maximise, minimise or match targets, as CSV on standard output."""
    from solvus.api.design import search
    from solvus.api.model import SIMULATED

    check_output(output, overwrite)
    check_output(report, overwrite)
    options = recipe.goal_options(maximize, minimize, match)
    options |= recipe.space_options(bounds, choices, fixed, steps, balance, max_additions, where)
    with progress_bar():
        result = search(
            model, match_curve, additions=arg.names(additions, []), narrow=narrow, chance=chance, n=count,
            caution=caution, tolerances=arg.pairs(tolerance, "--tolerance"), extrapolate=extrapolate, method=method,
            seed=seed, **options,
        )  # fmt: skip
    for note in [SIMULATED] * result.model.simulated + result.notes:
        tell(note)
    show_table(result.candidates, output, as_json)
    if report:
        tell(f"Wrote {result.report(report)}")
