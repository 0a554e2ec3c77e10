"""`solvus fit`."""

import re
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option, Typer

from solvus.cli import arguments as arg
from solvus.cli.arguments import Many
from solvus.errors import SolvusError


def register(app: Typer) -> None:
    app.command()(fit)


def fit(
    data: Annotated[Path, Argument(metavar="DATA", help="A CSV, Excel or Parquet table.")],
    target: Annotated[list[str], arg.columns("--target", "What to predict. Repeat it for several.")],
    inputs: Annotated[Many, arg.columns("--inputs", "What to learn from. [default: every safe column]")] = None,
    keep: Annotated[Many, arg.columns("--keep", "Use a column that would be left out.")] = None,
    drop: Annotated[Many, arg.columns("--drop", "Leave out a column that would be used.")] = None,
    categories: Annotated[Many, arg.columns("--categories", "Number columns that are codes.")] = None,
    group: arg.Group = None,
    source: Annotated[str | None, Option(metavar="COL", help="Names the paper, lab or lot of each row.")] = None,
    exclude: Annotated[Many, Option(metavar="'ROWS: REASON'", help="Row numbers (3,7-9) or a condition.")] = None,
    folds: Annotated[str | None, Option(metavar="N|COL|leave-one-group-out", help="[default: 5, by group]")] = None,
    hold_out: Annotated[str | None, Option(metavar="SHARE|CONDITION", help="Score on these rows alone.")] = None,
    at_least: Annotated[Many, Option(metavar="[TARGET=]LIMIT", help="A number or a formula of the inputs.")] = None,
    at_most: Annotated[Many, Option(metavar="[TARGET=]LIMIT", help="A number or a formula of the inputs.")] = None,
    formula: Annotated[
        Many, Option(metavar="NAME=FORMULA", help="A further input, calculated from the others.")
    ] = None,
    metallurgy: Annotated[bool, Option(help="Derive inputs such as Hollomon-Jaffe and heat input.")] = True,
    rising: Annotated[Many, arg.columns("--rising", "The target never falls as this input rises.")] = None,
    falling: Annotated[Many, arg.columns("--falling", "The target never rises as this input rises.")] = None,
    not_done: Annotated[Many, arg.columns("--not-done", "A blank here means that the step was not done.")] = None,
    solidus: Annotated[
        str | None, Option(metavar="CELSIUS|COL", help="Sort the heat treatments into solution treatment and ageing.")
    ] = None,
    paper_validation: Annotated[
        bool, Option("--paper-validation", help="Also score on shuffled rows and the training set, as papers do.")
    ] = False,
    models: arg.Models = None,
    effort: arg.Effort = "normal",
    seed: arg.Seed = 0,
    sheet: arg.Sheet = None,
    encoding: arg.Encoding = None,
    names: arg.Names = None,
    missing: arg.Missing = None,
    decimal: arg.Decimal = None,
    header: arg.Header = None,
    cluster: arg.Cluster = None,
    out: arg.Out = None,
    overwrite: arg.Overwrite = False,
    as_json: arg.Json = False,
) -> None:
    """Fit and validate a model of a table; write the model and its report."""
    from solvus.cli.studies import run_and_show
    from solvus.formats.tables import read_table
    from solvus.studies.study import Study

    read = arg.reading(sheet, encoding, names, missing, decimal, header)
    table = read_table(data, **read)
    headers = list(table)
    lists = {"target": target, "inputs": inputs, "keep": keep, "drop": drop, "categories": categories}
    directions = {"rising": rising, "falling": falling}
    options = arg.given(
        **{option: arg.names(values, headers) for option, values in lists.items()},
        group=group, source=source, exclude=[_exclusion(text) for text in exclude or []],
        folds=arg.number_or_text(folds, int), hold_out=arg.number_or_text(hold_out),
        at_least=_limits(at_least, "--at-least"), at_most=_limits(at_most, "--at-most"),
        formulas=arg.pairs(formula, "--formula"), metallurgy=metallurgy,
        monotonic={name: way for way, values in directions.items() for name in arg.names(values, headers) or []},
        not_done=arg.names(not_done, headers), solidus=arg.number_or_text(solidus), paper_validation=paper_validation,
        models=models, effort=effort, seed=seed,
    )  # fmt: skip
    run_and_show(Study(data=data, read=read, fit=options), out, overwrite, as_json, table)


def _exclusion(text: str) -> dict[str, Any]:
    parts = re.fullmatch(r"""((?:\[[^]]*]|"[^"]*"|'[^']*'|[^:\["'])+):(.*\S.*)""", text)
    if not parts:
        raise SolvusError(f'--exclude needs a reason after a colon, as in "{text}: cracked specimen".')
    which, reason = parts[1].strip(), parts[2].strip()
    if not re.fullmatch(r"\d{1,7}(-\d{1,7})?([, ]+\d{1,7}(-\d{1,7})?)*", which):
        return {"where": which, "reason": reason}
    spans = re.findall(r"(\d+)(?:-(\d+))?", which)
    return {
        "rows": [row for first, last in spans for row in range(int(first), int(last or first) + 1)],
        "reason": reason,
    }


def _limits(values: Many, flag: str) -> Any:
    if values and len(values) == 1 and "=" not in values[0]:
        return arg.number_or_text(values[0])
    return {target: arg.number_or_text(limit) for target, limit in arg.pairs(values, flag).items()}
