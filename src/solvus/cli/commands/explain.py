"""`solvus explain`, `solvus response` and `solvus check`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from solvus.cli import arguments as arg
from solvus.cli import recipe_arguments as recipe
from solvus.cli.output import check_output, progress_bar, show_table, tell
from solvus.errors import SolvusError

Target = Annotated[str | None, Option(metavar="NAME", help="A target, a property or P(...). [default: the first]")]


def register(app: Typer) -> None:
    for command in (explain, response, check):
        app.command()(command)


def explain(
    model: arg.ModelFile,
    rows: Annotated[
        Path | None, Argument(metavar="[ROWS]", help="A table to explain. [default: training rows]")
    ] = None,
    target: Target = None,
    by_sensor: Annotated[bool, Option("--by-sensor", help="For signals: a column per sensor.")] = False,
    narrow: Annotated[
        str | None, Option(metavar="maximize|minimize", help="Print the ranges that help instead.")
    ] = None,
    exact: Annotated[bool, Option("--exact", help="Try every set of inputs; slow beyond about ten.")] = False,
    seed: arg.Seed = 0,
    sheet: arg.Sheet = None,
    encoding: arg.Encoding = None,
    names: arg.Names = None,
    missing: arg.Missing = None,
    decimal: arg.Decimal = None,
    header: arg.Header = None,
    report: recipe.Report = None,
    output: arg.Output = None,
    overwrite: arg.Overwrite = False,
    as_json: arg.Json = False,
) -> None:
    """What each input contributes to each prediction (SHAP), as CSV on standard output."""
    import pandas as pd

    from solvus.api.explain import explain
    from solvus.api.model import SIMULATED
    from solvus.formats.tables import read_table
    from solvus.report.explanation_page import range_text

    check_output(output, overwrite)
    check_output(report, overwrite)
    table = read_table(rows, **arg.reading(sheet, encoding, names, missing, decimal, header)) if rows else None
    with progress_bar():
        found = explain(model, table, target, exact=exact, seed=seed)
    if narrow:
        shown = pd.DataFrame(
            [(name, range_text(bound)) for name, bound in found.narrow(narrow).items()], columns=["input", "helps at"]
        )
    else:
        totals = pd.DataFrame({"base": found.base, "prediction": found.prediction})
        shown = pd.concat([found.by_sensor if by_sensor else found.values, totals], axis=1)
        shown = shown.reset_index(drop=shown.index.names == [None], allow_duplicates=True)
    for sentence in [SIMULATED] * found.model.simulated + found.verdict():
        tell(sentence)
    show_table(shown, output, as_json)
    if report:
        tell(f"Wrote {found.report(report)}")


def response(
    model: arg.ModelFile,
    inputs: Annotated[list[str], Argument(metavar="COL [COL]", help="One input for a curve, two for a map.")],
    at: Annotated[recipe.Texts, Option(metavar="COL=VALUE", help="Another input. [default: a typical row]")] = None,
    target: Target = None,
    report: recipe.Report = None,
    output: arg.Output = None,
    overwrite: arg.Overwrite = False,
    as_json: arg.Json = False,
) -> None:
    """A response curve or a contour map (a process window), as CSV on standard output."""
    from solvus.api.loading import load
    from solvus.api.model import SIMULATED
    from solvus.api.responses import write_page
    from solvus.api.what_if import contour_map, response_curve
    from solvus.report.page import Section
    from solvus.report.response_figures import contour_figure, curve_figure

    check_output(output, overwrite)
    check_output(report, overwrite)
    if len(inputs) > 2:
        raise SolvusError(f"Name one input or two, not {len(inputs)}. A name with spaces goes in quotes.")
    loaded, held = load(model), arg.pairs(at, "--at")
    if len(inputs) == 1:
        figure = curve_figure(response_curve(loaded, inputs[0], held, target))
    else:
        figure = contour_figure(contour_map(loaded, inputs[0], inputs[1], held, target))
    for sentence in [SIMULATED] * loaded.simulated + [figure.caption.partition(". ")[2]]:
        tell(sentence)
    show_table(figure.numbers, output, as_json)
    if report:
        tell(f"Wrote {write_page(report, loaded, figure.title, [figure.caption], [Section('Response', [figure])])}")


def check(
    model: arg.ModelFile,
    measured: Annotated[Path, Argument(metavar="MEASURED", help="A table with the inputs and what was measured.")],
    level: Annotated[float, Option(help="The share of measurements that an interval should hold.")] = 0.9,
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
    """Compare new measurements with their predictions, as CSV on standard output."""
    from solvus.api.check import check, check_verdict
    from solvus.api.loading import load
    from solvus.api.model import SIMULATED
    from solvus.formats.tables import read_table

    check_output(output, overwrite)
    loaded = load(model)
    lines = check(loaded, read_table(measured, **arg.reading(sheet, encoding, names, missing, decimal, header)), level)
    for sentence in [SIMULATED] * loaded.simulated + check_verdict(lines, level):
        tell(sentence)
    show_table(lines, output, as_json)
