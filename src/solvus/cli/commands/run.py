"""`solvus run` and `solvus demo`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from solvus.cli import arguments as arg
from solvus.cli.output import progress_bar, show_fit

_DEMOS = "hardness, weld-depth, pulse-heating, compression or hot-cracking. [default: a quick hardness study]"


def register(app: Typer) -> None:
    app.command()(run)
    app.command()(demo)


def run(
    study: Annotated[Path, Argument(metavar="STUDY", help="A study.toml file, as every fit writes one.")],
    cluster: arg.Cluster = None,
    out: arg.Out = None,
    overwrite: arg.Overwrite = False,
    as_json: arg.Json = False,
) -> None:
    """Repeat a fit from its study file."""
    from solvus.cli.studies import run_and_show
    from solvus.studies.study import read_study

    run_and_show(read_study(study), out, overwrite, as_json)


def demo(
    name: Annotated[str, Argument(metavar="[NAME]", help=_DEMOS, show_default=False)] = "quick",
    full: Annotated[bool, Option("--full", help="Run the paper's complete epochs and searches.")] = False,
    cluster: arg.Cluster = None,
    out: arg.Out = None,
    overwrite: arg.Overwrite = False,
    as_json: arg.Json = False,
) -> None:
    """Run a built-in study on simulated data."""
    from solvus.studies.demos import run_demo
    from solvus.studies.results import results_folder

    folder = results_folder(out, overwrite)
    with progress_bar():
        outcome = run_demo(name, folder, full=full, overwrite=overwrite)
    show_fit(outcome.model, folder, as_json, outcome.lines)
