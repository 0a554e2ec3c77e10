"""Options that several commands share, and the parsing of their values."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Context, Option

from solvus.errors import SolvusError

Many = list[str] | None
ModelFile = Annotated[Path, Argument(metavar="MODEL", help="A model.solvus file, or the folder that holds it.")]
Out = Annotated[
    Path | None, Option("--out", metavar="DIR", help="Folder for the results. [default: a new solvus-results]")
]
Output = Annotated[Path | None, Option("-o", "--output", metavar="FILE", help="Write a .csv or .xlsx file instead.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace earlier results.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
Seed = Annotated[int, Option(help="The same seed gives the same result.")]
Effort = Annotated[str, Option(metavar="quick|normal|best", help="Time spent on the default blend.")]
Models = Annotated[
    list[str] | None, Option("--models", "--model", metavar="NAME", help="See `solvus models`. [default: auto]")
]
Group = Annotated[str | None, Option(metavar="COL", help="Rows with the same value stay together in validation.")]
Sheet = Annotated[str | None, Option(help="The sheet of a workbook.")]
Encoding = Annotated[str | None, Option(help="The code page of a text file that is neither Western nor Korean.")]
Names = Annotated[list[str] | None, Option("--names", metavar="A,B,...", help="The columns of a file with no header.")]
Missing = Annotated[list[str] | None, Option(metavar="MARK", help="A mark of the file's own for no value.")]
Decimal = Annotated[str | None, Option(metavar=".|,", help="The decimal mark, where the file leaves it open.")]
Header = Annotated[int | None, Option(metavar="LINE", help="The line of the names, where the wrong one is found.")]


def _join_cluster(context: Context, address: str | None) -> str | None:
    if address is not None:
        from solvus.learning.cluster import cluster

        context.with_resource(cluster(address))
    return address


# Giving it is enough: the command's work goes to the cluster until the command ends.
Cluster = Annotated[str | None, Option(metavar="ADDRESS", callback=_join_cluster, help="A Dask scheduler to work on.")]


def columns(flag: str, about: str) -> Any:
    """An option that names columns: repeated, or once with commas between the names."""
    return Option(flag, metavar="COL", help=about)


def names(values: list[str] | None, headers: list[str]) -> list[str] | None:
    """A value is split at its commas unless it is itself a header."""
    parts = [part for value in values or [] for part in ([value] if value in headers else value.split(","))]
    return [part if part in headers else part.strip() for part in parts if part.strip()] or None


def pairs(values: list[str] | None, flag: str) -> dict[str, str]:
    """NAME=VALUE arguments."""
    if lone := [value for value in values or [] if "=" not in value]:
        raise SolvusError(f'{flag} takes NAME=VALUE, not "{lone[0]}".')
    return {name.strip(): value.strip() for name, value in (value.split("=", 1) for value in values or [])}


def number_or_text(value: str | None, kind: type = float) -> Any:
    try:
        return None if value is None else kind(value)
    except ValueError:
        return value


def reading(
    sheet: str | None,
    encoding: str | None,
    given_names: list[str] | None,
    missing: list[str] | None,
    decimal: str | None,
    header: int | None,
) -> dict[str, Any]:
    """Options of `read_table`."""
    return given(
        sheet=sheet, encoding=encoding, names=names(given_names, []), missing=missing, decimal=decimal, header=header
    )


def given(**options: Any) -> dict[str, Any]:
    """The options that the user gave a value."""
    return {name: value for name, value in options.items() if value not in (None, [], {})}
