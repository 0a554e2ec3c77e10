import numpy as np
import pandas as pd
import pytest

import solvus
from solvus import SolvusError
from solvus.api.inputs import as_table
from solvus.columns.cells import as_numbers, holds_numbers


@pytest.fixture(params=["file", "DataFrame"])
def table_of(request, saved):
    """The same cells, from a file and from a DataFrame."""

    def make(columns):
        frame = pd.DataFrame(columns).assign(x=lambda frame: np.arange(len(frame)) + 0.5)
        return as_table(frame if request.param == "DataFrame" else saved(frame.to_csv(index=False)))

    return make


@pytest.mark.parametrize(
    ("header", "cell", "value"),
    [
        ("S (wt%)", "<0.01", 0.005), ("S (wt%)", "0.03 max", 0.015), ("B (wt%)", "40 ppm", 0.004),
        ("B (ppm)", "0.004%", 40), ("C (wt%)", "150-400ppm", 0.0275), ("Mg (wt%)", "0.4-0.6", 0.5),
        ("Mg (wt%)", "0.4 ~ 0.6", 0.5), ("HV", "85 ± 3", 85), ("HV", "85+/-3", 85), ("HV", "203(Hv30)", 203),
        ("Hardness (HV)", "980.7 MPa", 100), ("T (°C)", "RT", 25), ("T (K)", "RT", 298.15), ("T (°C)", "473.15 K", 200),
        ("Time (h)", "12 h", 12), ("Time (h)", "30 min", 0.5), ("Time (h)", "2시간", 2), ("N", "1 234 567", 1234567),
        ("N", "1,234.5", 1234.5), ("Stress (MPa)", "10 ksi", 68.9475729),
        *(("HV", mark, np.nan) for mark in ("-", "–", "?", "n.d.", "N/A", "#DIV/0!", "none")),
    ],
)  # fmt: skip
def test_a_cell_is_read_counted_and_reported(table_of, header, cell, value):
    table = table_of({header: ["1.5", cell, "2", cell]})
    np.testing.assert_allclose(table[header].to_numpy(), [1.5, value, 2, value])
    assert any(note.startswith(f'"{header}": read 2 cells ("{cell}")') for note in table.attrs["notes"])


@pytest.mark.parametrize(
    ("cell", "value"), [("−20", -20), (" 7\xa0", 7), ("１２", 12), ("1.5×10⁻³", 0.0015), ("'-3", -3)]
)
def test_other_spellings_of_a_number(table_of, cell, value):
    assert table_of({"a": ["1.5", cell]})["a"].tolist() == [1.5, value]


def test_the_balance_is_what_the_other_elements_leave(table_of):
    table = table_of({"Fe": ["bal.", "70"], "Cr": [18, 20], "Ni": ["8", "Bal"], "B (ppm)": ["<200", None]})
    assert table["Fe"].tolist() == [73.99, 70] and table["Ni"].tolist() == [8, 10]
    assert np.isnan(table["B (ppm)"][1])
    with pytest.raises(SolvusError, match="bal"):
        as_numbers(table_of({"Fe (wt%)": ["bal.", "70"], "Ni (wt%)": ["bal.", "30"]})["Fe (wt%)"])


def test_a_unit_that_only_the_cells_have_moves_to_the_header(table_of):
    assert table_of({"Time": ["12 h", "30 min", "2 h"]})["Time (h)"].tolist() == [12, 0.5, 2]
    assert table_of({"Hardness": [100, 1961.4, 90], "Unit": ["HV", "MPa", "HV"]})["Hardness (HV)"].tolist() == [
        100,
        200,
        90,
    ]
    with pytest.raises(SolvusError, match=r'"30 min".*which unit'):
        as_numbers(table_of({"Time": ["12", "30 min", "48"]})["Time"])
    with pytest.raises(SolvusError, match="mm cannot be converted to h"):
        as_numbers(table_of({"Time (h)": ["12", "3 mm"]})["Time (h)"])


def test_names_are_not_taken_for_numbers(table_of):
    columns = {
        "Specimen": ["1-2", "1-3", "2-4"], "Sample": ["1.1", "1.10", "1.2"], "Lot": ["007", "7", "12"],
        "Kind": ["316L", "304L", "310S"],
        "Grade": ["316L", "304", "304N"], "Direction": ["RD", "ND", "TD"], "Polarity": ["+", "-", "+"],
        "Cooling": ["none", "air", "oil"], "Month": ["2024-03", "2024-04", "2024-05"],
    }  # fmt: skip
    assert table_of(columns).drop(columns="x").to_dict("list") == columns


def test_categories_have_one_spelling_but_file_names_keep_theirs(table_of):
    table = table_of(
        {"Quench": ["Cold water", "cold  water ", "Cold water", "?"], "file": ["a.wav", "A.wav", "b", "c"]}
    )
    assert table["Quench"].dropna().tolist() == ["Cold water"] * 3 and table["file"].nunique() == 4


@pytest.mark.parametrize("rows", [3, 50])
def test_one_stray_word_never_makes_categories(table_of, rows):
    cells = table_of({"a": ["1", "brokn", *["2"] * (rows - 2)]})["a"]
    assert holds_numbers(cells)
    with pytest.raises(SolvusError, match=r'ow 2 .*"a" has "brokn"'):
        as_numbers(cells)


def test_a_fit_names_the_file_row_line_and_column(saved, alloys):
    alloys = alloys.astype({"HV": object})
    alloys.loc[16, "HV"] = "8O.5"
    with pytest.raises(SolvusError, match=r'"table.csv", row 17 \(line 20\) of the column "HV" has "8O.5"'):
        solvus.fit(saved("Trial 7\n\n" + alloys.to_csv(index=False)), "HV")


def test_the_decimal_mark_is_shown_by_the_file_or_asked_for(read):
    assert read("a;b\n1.234;0,5\n2.000;1.234,5\n").to_dict("list") == {"a": [1234, 2000], "b": [0.5, 1234.5]}
    assert read("a;b\n1,234;0.5\n950;2\n")["a"].tolist() == [1234, 950]
    assert read("a;b\n1,234;0,5\n950;2\n")["a"].tolist() == [1.234, 950]
    with pytest.raises(SolvusError, match=r'row 1 \(line 2\) of the column "a" has "1,234".*--decimal'):
        read("a;b\n1,234;5\n950;2\n")
    with pytest.raises(SolvusError, match="decimals or thousands"):
        read("a;b\n1.234;5\n950;2\n")
    assert read("a;b\n1,234;5\n950;2\n", decimal=",")["a"].tolist() == [1.234, 950]


def test_a_mark_of_the_users_own(read):
    assert read("a,b\n-999,1\n2,-999.0\n3,4\n", missing=-999).count().tolist() == [2, 2]


def test_the_users_dataframe_is_left_as_it_was():
    frame = pd.DataFrame({"Fe (wt%)": ["bal.", "70"], "Cr (wt%)": ["<1", "30"]}, index=[7, 3])
    before = frame.copy()
    assert as_table(frame)["Fe (wt%)"].tolist() == [99.5, 70]
    pd.testing.assert_frame_equal(frame, before)
    assert not frame.attrs


def test_a_column_of_lists_is_text(tmp_path):
    pd.DataFrame({"HV": [50, 60], "Tags": [["a"], ["b", "c"]]}).to_parquet(tmp_path / "t.parquet")
    assert solvus.inspect(tmp_path / "t.parquet").columns["type"].tolist() == ["number", "category"]


def test_columns_of_unequal_length_are_refused():
    with pytest.raises(solvus.SolvusError, match="one value per row"):
        solvus.inspect({"T": [1, 2], "HV": [3]})
