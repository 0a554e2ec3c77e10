"""The `solvus` program."""

import importlib
import io
import logging
import pkgutil
import sys
from collections.abc import Sequence
from typing import Annotated

import typer

from solvus import __version__
from solvus.cli import commands
from solvus.errors import SolvusError


def build() -> typer.Typer:
    app = typer.Typer(
        help="Models with honest error figures, from a metallurgist's tables, curves and recordings.",
        no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )  # fmt: skip
    app.callback()(_common)
    for module in pkgutil.iter_modules(commands.__path__):
        importlib.import_module(f"{commands.__name__}.{module.name}").register(app)
    return app


def main(arguments: Sequence[str] | None = None) -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # a Korean console has no µ
    logging.getLogger("solvus").addHandler(logging.NullHandler())  # the commands print a model's notes themselves
    try:
        # Without this, Windows would expand * ? and [ ] in a formula or a header as if it were a file pattern.
        build()(arguments, prog_name="solvus", windows_expand_args=False)
    except SolvusError as error:
        from solvus.cli.output import tell

        tell(f"Error: {error}")
        sys.exit(2)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"solvus {__version__}")
        raise typer.Exit


def _common(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    pass
