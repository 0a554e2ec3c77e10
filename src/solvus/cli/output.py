"""Results go to standard output; progress and remarks go to standard error."""

import json
import logging
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from solvus.progress import reporting_to

if TYPE_CHECKING:
    import pandas as pd

    from solvus.api.model import Model

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def say(text: str = "") -> None:
    print(_CONTROL.sub("?", text))  # a header could otherwise steer the terminal


def tell(text: str) -> None:
    print(_CONTROL.sub("?", text), file=sys.stderr)


class _Teller(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        tell(record.getMessage())


@contextmanager
def telling_notes() -> Iterator[None]:
    """Pass on what the library logs, such as a unit that it converted."""
    logging.getLogger("solvus").addHandler(teller := _Teller())
    try:
        yield
    finally:
        logging.getLogger("solvus").removeHandler(teller)


def records(table: "pd.DataFrame") -> list[dict[str, Any]]:
    return table.astype(object).where(table.notna(), None).to_dict("records")


def say_json(value: Any) -> None:
    print(json.dumps(value, indent=1, default=str))


def check_output(output: Path | None, overwrite: bool) -> None:
    from solvus.formats.writing import refuse_existing

    if output and not overwrite:
        refuse_existing([output])


def show_table(table: "pd.DataFrame", output: Path | None = None, as_json: bool = False) -> None:
    """To a file, or as CSV or JSON to standard output."""
    from solvus.formats.sheets import csv_text, write_table

    if output:
        tell(f"Wrote {write_table(table, output)}")
    if as_json:
        say_json(records(table))
    elif not output and sys.stdout.isatty():
        say(csv_text(table).rstrip("\n"))
    elif not output:
        sys.stdout.flush()
        sys.stdout.buffer.write(_redirected(csv_text(table)))


def show_fit(model: "Model", folder: Path, as_json: bool, more: Sequence[str] = ()) -> None:
    from solvus.report.wording import HEADINGS, shown

    if as_json:
        say_json({
            "folder": str(folder), "simulated": model.simulated, "verdict": [*model.verdict(), *more],
            "notes": model.notes, "options": model.options, "scores": records(model.scores.reset_index()),
            "leaderboard": records(model.leaderboard),
        })  # fmt: skip
        return
    board = model.leaderboard.rename(columns=HEADINGS)
    board = board.drop(columns=[name for name in ("target", "failure") if name in board and board[name].nunique() < 2])
    inputs = [f"Inputs: {', '.join(model.options['inputs'])}"] if model.options.get("inputs") else []
    parts = [repr(model), "\n".join(inputs + model.notes), board.map(shown).to_string(index=False), "\n".join(more)]
    say("\n\n".join([*filter(None, parts), f"Report: {folder / 'report.html'}"]))


@contextmanager
def progress_bar() -> Iterator[None]:
    """A bar on a terminal; a line per stage where standard error is redirected."""
    if not sys.stderr.isatty():
        once = cache(lambda stage: tell(f"{stage}..."))
        with reporting_to(lambda stage, done, total: once(stage)):
            yield
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

    parts = (TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    with Progress(*parts, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("Reading", total=None)
        with reporting_to(lambda stage, done, total: bar.update(task, description=stage, completed=done, total=total)):
            yield


def _redirected(text: str) -> bytes:
    """In the code page that the shell and Excel expect. Text that it cannot hold goes out as marked UTF-8."""
    try:
        return text.encode(sys.stdout.encoding)
    except UnicodeEncodeError:
        return text.encode("utf-8-sig")
