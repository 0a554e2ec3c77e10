"""`solvus suggest`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from solvus.cli import arguments as arg
from solvus.cli import recipe_arguments as recipe
from solvus.cli.output import check_output, progress_bar, records, say_json, show_table, tell


def register(app: Typer) -> None:
    app.command()(suggest)


def suggest(
    data: Annotated[Path | None, Argument(metavar="[DATA|MODEL]", help="Leave it out if nothing is measured.")] = None,
    maximize: recipe.Maximize = None,
    minimize: recipe.Minimize = None,
    match: recipe.Match = None,
    n: Annotated[int, Option("-n", "--n", help="How many runs.")] = 4,
    candidates: Annotated[Path | None, Option(metavar="FILE", help="Choose among the rows of this table.")] = None,
    planned: Annotated[Path | None, Option(metavar="FILE", help="Runs that are under way.")] = None,
    inputs: Annotated[list[str] | None, arg.columns("--inputs", "The settings. [default: every safe column]")] = None,
    bounds: recipe.Bounds = None,
    choices: recipe.Choices = None,
    fixed: recipe.Fixed = None,
    steps: recipe.Steps = None,
    balance: recipe.Balance = None,
    max_additions: recipe.MaxAdditions = None,
    where: recipe.Where = None,
    explore: Annotated[float, Option(help="0 takes the best predictions; more favours the unknown.")] = 3.0,
    seed: arg.Seed = 0,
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
    """Choose the next experiments, as a run sheet to fill in."""
    from solvus.api.suggest import is_model_file, plan
    from solvus.formats.tables import read_table
    from solvus.report.wording import shown

    check_output(output, overwrite)
    reading = arg.reading(sheet, encoding, names, missing, decimal, header)
    table = read_table(data, **reading) if data and not is_model_file(data) else None
    options = recipe.goal_options(maximize, minimize, match)
    options |= recipe.space_options(bounds, choices, fixed, steps, balance, max_additions, where)
    options |= {"inputs": arg.names(inputs, [] if table is None else list(table)), "explore": explore, "seed": seed}
    with progress_bar():
        batch = plan(data if table is None else table, candidates, planned, n=n, **options)
    for note in batch.notes:
        tell(note)
    if not batch.expected.empty:
        tell(batch.expected.map(shown).set_axis([f"run {place + 1}" for place in range(n)]).to_string())
    if output or not as_json:
        show_table(batch.sheet, output)
    if as_json:
        say_json({"runs": records(batch.runs), "expected": records(batch.expected), "notes": batch.notes})
