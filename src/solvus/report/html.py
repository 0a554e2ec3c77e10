"""A page as one HTML file that needs no network."""

import base64
import re
from importlib import resources

import jinja2
import pandas as pd

from solvus import __version__
from solvus.formats.sheets import csv_bytes
from solvus.report.page import Figure, Page
from solvus.report.wording import HEADINGS, shown

ROWS_SHOWN = 60


def render(page: Page) -> str:
    from plotly.offline import get_plotlyjs

    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    environment.filters |= {"shown": shown, "download": _download, "file_name": file_name}
    environment.tests["figure"] = lambda block: isinstance(block, Figure)
    template = environment.from_string(resources.files("solvus.report").joinpath("page.html").read_text("utf-8"))
    return template.render(page=page, plotly=get_plotlyjs(), version=__version__, headings=HEADINGS, most=ROWS_SHOWN)


def file_name(title: str) -> str:
    return "-".join(re.findall(r"\w+", title.lower()))[:80] or "numbers"


def _download(numbers: pd.DataFrame) -> str:
    return "data:text/csv;base64," + base64.b64encode(csv_bytes(numbers)).decode()
