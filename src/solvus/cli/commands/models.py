"""`solvus models`."""

import textwrap
from typing import Annotated, Any

from typer import Argument, Typer

from solvus.cli import arguments as arg
from solvus.cli.output import say, say_json

_WIDTH = 110
_USAGE = """Give a model to --models by name, in quotes if it has settings:
  --models "xgboost(depth=4, rate=0.1)"
  --models "xgboost(depth=3..10, rate=0.01..0.99 by 0.01, search=halving)"
`solvus models NAME` shows the settings of one."""


def register(app: Typer) -> None:
    app.command()(models)


def models(
    name: Annotated[str | None, Argument(metavar="[NAME]", help="A model or a set.", show_default=False)] = None,
    as_json: arg.Json = False,
) -> None:
    """List the models that can be named, or show the settings of one."""
    from solvus.learning.catalogue import described, model_names, settings_described

    lines = [described(one) for one in ([name] if name else model_names())]
    if name:
        lines[0]["settings"] = settings_described(name)
    if as_json:
        say_json(lines[0] if name else lines)
    elif name:
        _show_one(lines[0])
    else:
        for kind, title in (("set", "Sets"), ("family", "Families"), ("preset", "Presets")):
            say(f"{title}\n{_listing({one['name']: _summary(one) for one in lines if one['kind'] == kind})}\n")
        say(_USAGE)


def _show_one(line: dict[str, Any]) -> None:
    say(_listing({line["name"]: _summary(line)}))
    if settings := line["settings"]:
        rows = {f"{one['name']}={one['value']}": one["about"] for one in settings}
        say(f"\nSettings\n{_listing(rows)}")
    if line.get("space"):
        say(f"\nWith search= and no ranges, it searches\n  {line['space']}")


def _summary(line: dict[str, Any]) -> str:
    marks = ["numbers only"] * (not line.get("classes", True)) + ["can be monotonic"] * line.get("monotonic", False)
    return line["about"] + (f"  [{', '.join(marks)}]" if marks else "")


def _listing(rows: dict[str, str]) -> str:
    width = max(map(len, rows)) + 4
    return "\n".join(
        textwrap.fill(
            text, max(_WIDTH, width + 40), initial_indent=f"  {name}".ljust(width), subsequent_indent=" " * width,
            break_on_hyphens=False,
        )
        for name, text in rows.items()
    )  # fmt: skip
