"""The options that say which recipes can be made and what they are for."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from solvus.cli.arguments import given, number_or_text, pairs
from solvus.errors import SolvusError

Texts = list[str] | None
Maximize = Annotated[Texts, Option("--maximize", "--maximise", metavar="NAME", help="A target, or a formula.")]
Minimize = Annotated[Texts, Option("--minimize", "--minimise", metavar="NAME", help="A target, or a formula.")]
Match = Annotated[Texts, Option(metavar="NAME=VALUE", help="A value to hit, or a range LOW:HIGH to land in.")]
Bounds = Annotated[Texts, Option("--bounds", "--bound", metavar="COL=LOW:HIGH", help="[default: the measured range]")]
Choices = Annotated[Texts, Option(metavar="COL=A,B", help="The only categories or values that an input can take.")]
Fixed = Annotated[Texts, Option("--fixed", "--fix", metavar="COL=VALUE", help="Hold an input at a value.")]
Steps = Annotated[Texts, Option("--step", "--steps", metavar="COL=SIZE", help="The input is a multiple of this.")]
Balance = Annotated[str | None, Option(metavar="ELEMENT", help="The element that makes up 100%, or none.")]
MaxAdditions = Annotated[int | None, Option(metavar="K", help="At most this many elements beside the balance.")]
Where = Annotated[Texts, Option(metavar="FORMULA", help='A condition, such as "Sc + Si <= 0.6".')]
Report = Annotated[Path | None, Option(metavar="FILE", help="Also write an HTML page of figures.")]


def goal_options(maximize: Texts, minimize: Texts, match: Texts) -> dict[str, Any]:
    wanted = {
        name: _range(value, "--match") if ":" in value else value
        for name, value in _last_pairs(match, "--match").items()
    }
    return given(maximize=maximize, minimize=minimize, match=wanted)


def space_options(
    bounds: Texts,
    choices: Texts,
    fixed: Texts,
    steps: Texts,
    balance: str | None,
    max_additions: int | None,
    where: Texts,
) -> dict[str, Any]:
    return given(
        bounds={name: _range(value, "--bounds") for name, value in pairs(bounds, "--bounds").items()},
        choices={
            name: [part.strip() for part in value.split(",")] for name, value in pairs(choices, "--choices").items()
        },
        fixed=pairs(fixed, "--fixed"),
        steps=pairs(steps, "--step"),
        balance=False if balance == "none" else balance,
        max_additions=max_additions,
        where=where,
    )


def _range(text: str, flag: str) -> tuple[float | None, ...]:
    ends = tuple(number_or_text(end.strip() or None) for end in text.split(":"))
    if len(ends) != 2 or any(isinstance(end, str) for end in ends):
        raise SolvusError(f'{flag} takes a range as LOW:HIGH, such as 0:0.4, not "{text}".')
    return ends


def _last_pairs(values: Texts, flag: str) -> dict[str, str]:
    """The name of a probability, "P(cracked = yes)", has an equals sign of its own."""
    pairs(values, flag)
    return {name.strip(): value.strip() for name, value in (value.rsplit("=", 1) for value in values or [])}
