"""A page as one HTML file that needs no network."""

import base64
import itertools
import re
from collections.abc import Sequence
from dataclasses import replace
from importlib import resources
from typing import Any

import jinja2
import pandas as pd

from solvus import __version__
from solvus.formats.sheets import csv_bytes
from solvus.report.page import Figure, Page, Table
from solvus.report.wording import HEADINGS, shown

ROWS_SHOWN = 60


def render(page: Page) -> str:
    from plotly.offline import get_plotlyjs

    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    environment.filters |= {"shown": shown, "download": _download, "file_name": file_name, "in_rows": in_rows}
    environment.tests["figure"] = lambda block: isinstance(block, Figure)
    template = environment.from_string(resources.files("solvus.report").joinpath("page.html").read_text("utf-8"))
    return template.render(page=page, plotly=get_plotlyjs(), version=__version__, headings=HEADINGS, most=ROWS_SHOWN)


def in_rows(blocks: Sequence[Figure | Table | str]) -> list[Figure | Table | str]:
    """Narrow blocks stand in pairs; one that is left alone takes the whole row."""
    placed: list[Any] = []
    for narrow, run in itertools.groupby(blocks, lambda block: not getattr(block, "wide", True)):
        placed += (run_blocks := list(run))
        if narrow and len(run_blocks) % 2:
            placed[-1] = replace(placed[-1], wide=True)
    return placed


def file_name(title: str) -> str:
    return "-".join(re.findall(r"\w+", title.lower()))[:80] or "numbers"


def _download(numbers: pd.DataFrame) -> str:
    return "data:text/csv;base64," + base64.b64encode(csv_bytes(numbers)).decode()
