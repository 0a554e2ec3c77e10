"""`solvus inspect`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from solvus.cli import arguments as arg
from solvus.cli.output import records, say, say_json


def register(app: Typer) -> None:
    app.command()(inspect)


def inspect(
    file: Annotated[Path, Argument(metavar="FILE", help="A table (text, Excel, Parquet) or a recording.")],
    target: Annotated[list[str] | None, arg.columns("--target", "Also find what gives this column away.")] = None,
    sheet: arg.Sheet = None,
    encoding: arg.Encoding = None,
    names: arg.Names = None,
    missing: arg.Missing = None,
    decimal: arg.Decimal = None,
    header: arg.Header = None,
    rate: Annotated[float | None, Option(metavar="HZ", help="Read a text file as a recording at this rate.")] = None,
    as_json: arg.Json = False,
) -> None:
    """Show how a table is read, the role of each column, and what looks wrong."""
    from solvus.api.inspection import inspect
    from solvus.formats.recordings import is_recording, summarize

    if rate is not None or is_recording(file):
        summary = summarize(file, rate=rate, encoding=encoding)
        if as_json:
            say_json({"format": summary.format, "channels": records(summary.channels), "notes": summary.notes})
        else:
            say("\n\n".join([summary.format, summary.channels.to_string(index=False), *summary.notes]))
        return
    found = inspect(file, target, **arg.reading(sheet, encoding, names, missing, decimal, header))
    if as_json:
        say_json({
            "rows": len(found.table), "sheets": found.sheets, "notes": found.notes, "preamble": found.preamble,
            "columns": records(found.columns), "problems": found.problems,
        })  # fmt: skip
    else:
        say(str(found))
