import openpyxl
import pytest

import solvus


def test_a_percentage_is_read_as_excel_shows_it(workbook):
    header = ["Step", "Elongation (%)", "Porosity", "Mg (wt%)"]
    path = workbook(Notes=[["none"]], Data=[header, [1, 0.125, 0.01, 0.5], [2, 15, 0.01234, 0.7]])
    book = openpyxl.load_workbook(path)
    for cell, style in {"B2": "0.0%", "C2": "0%", "C3": "0.00%", "D2": '0.0"%"', "D3": r"0.0\%", "F9": "0%"}.items():
        book["Data"][cell].number_format = style
    book.save(path)
    assert solvus.read_table(path).to_dict("list") == {
        "Step": [1, 2],
        "Elongation (%)": [12.5, 15],
        "Porosity (%)": [1, 1.234],
        "Mg (wt%)": [0.5, 0.7],
    }


def test_an_error_cell_is_reported_with_its_column(workbook):
    table = solvus.read_table(workbook(Data=[["T", "HV"], [1, 50], [2, "#DIV/0!"], [3, 70]]))
    assert table["HV"].isna().tolist() == [False, True, False]
    assert table.attrs["notes"] == ['"HV": read 1 cell ("#DIV/0!") as blank.']


@pytest.mark.parametrize(
    ("unit", "cell", "value"), [("MPa", "10 kg/mm2", 98.0665), ("rpm", "900 rev/min", 900), ("mm/s", "60 ipm", 25.4)]
)
def test_workshop_units(workbook, unit, cell, value):
    table = solvus.read_table(workbook(Data=[["Step", f"x ({unit})"], [1, 5], [2, cell]]))
    assert table[f"x ({unit})"].tolist() == pytest.approx([5, value])
