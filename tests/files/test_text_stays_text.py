import io

import openpyxl
import pandas as pd
import pytest

import solvus
from solvus.formats.sheets import excel_bytes, write_table

HOSTILE = "</script><img src=x onerror=window.ran=1>[red]\x1b[2J"


def test_no_cell_of_a_workbook_is_a_formula_or_a_link():
    texts = ["=1+1", "{=SUM(A1)}", "mailto:kim", "007"]
    sheet = openpyxl.load_workbook(io.BytesIO(excel_bytes(pd.DataFrame({"=A2": texts})))).active
    assert [(cell.value, cell.data_type, cell.hyperlink) for cell in sheet["A"]] == [
        (t, "s", None) for t in ["=A2", *texts]
    ]


def test_a_table_is_not_written_under_a_misleading_name(tmp_path):
    with pytest.raises(solvus.SolvusError, match=r"\.csv or \.xlsx"):
        write_table(pd.DataFrame({"a": [1]}), tmp_path / "out.xls")


def test_markup_in_headers_and_cells_stays_text(alloys, cli, tmp_path, browser):
    table = alloys.replace({"air": HOSTILE}).rename(columns={"HV": f"../HV{HOSTILE}", "Quench": f"Quench{HOSTILE}"})
    table.to_csv(tmp_path / "t.csv", index=False)
    shown = cli("inspect", "t.csv")
    fitted = cli("fit", "t.csv", "--target", table.columns[-1], "--models", "ridge", "--out", "out")
    assert fitted.status == 0 and "[red]" in fitted.out and "\x1b" not in shown.out + fitted.out + fitted.err
    assert {path.name for path in tmp_path.iterdir()} == {"t.csv", "out"}
    page = browser.new_page()
    page.goto((tmp_path / "out/report.html").as_uri())
    page.wait_for_selector(".main-svg")
    assert page.evaluate("window.ran") is None and page.locator("img[src=x]").count() == 0
    assert "<img src=x" in page.inner_text("body")
