import numpy as np
import pandas as pd
import pytest

import solvus
from solvus import SolvusError
from solvus.formats.tables import read_sheet, side_by_side

ROWS = "A,150,85.5\nB,175,92\nC,200,101\n"
HEADER = "Alloy,T (°C),HV\n"
CLEAN = {"Alloy": ["A", "B", "C"], "T (°C)": [150, 175, 200], "HV": [85.5, 92, 101]}


@pytest.mark.parametrize(
    "text",
    [
        f"Ageing trial, March\n\n{HEADER}{ROWS}",
        f"Operator,Kim\nLoad,5,kgf\n{HEADER}{ROWS}",
        f"Operator,Kim,Lab 2\nDate,2024-03-15,\n{HEADER}{ROWS}",
        f"Peak,Time\n101,4\n\n{HEADER}{ROWS}",
        f"Alloy,T,HV\n,°C,\n{ROWS}",
        f"Alloy,T,HV\n-,[°C],-\n\n{ROWS}",
        f",Process,Result\n{HEADER}{ROWS}",
        f"Alloy,Process,\n,T (°C),HV\n{ROWS}",
        f"{HEADER}A,150,85.5\n\n,,\nB,175,92\n{HEADER}C,200,101\n",
        f"{HEADER}A,150,85.5\nB,175,92\n\nAlloy,HV,T (°C)\nC,101,200\n",
        f"{HEADER}{ROWS}\nMeasured by Kim, with the new tester, twice, in 2024\nRows:,3\n",
        f"{HEADER}{ROWS}Average,175,92.83\nStd dev,25,7.8\n",
        f"{HEADER}A,150,85.5\n# furnace repaired\nB,175,92\nC,200,101",
        ",Alloy,,T (°C),HV,\n,A,,150,85.5,\n,B,,175,92,\n,C,,200,101,\n",
        "sep=;\nAlloy;T (°C);HV\nA;150;85,5\nB;175;92\nC;200;101\n",
        "Alloy\tT (°C)\tHV\r\r\nA\t150\t85.5\r\r\nB\t175\t92\r\r\nC\t200\t101\r\r\n",
        "Alloy   T (°C)     HV\n-----   ------   ----\n"
        "A          150   85.5\nB          175     92\nC          200    101",
        "Alloy T (°C) HV\nA 150 85.5\nB 175 92\nC 200 101\n",
        "| Alloy | T (°C) | HV |\n|---|---|---|\n| A | 150 | 85.5 |\n| B | 175 | 92 |\n| C | 200 | 101 |\n",
    ],
)
def test_every_layout_gives_the_clean_table(read, text):
    assert read(text).to_dict("list") == CLEAN


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("합금,온도 (℃),경도\n가,150,85\n나,175,92\n", "cp949"),
        ("Alloy,T (°C),d (µm)\nPrüfung,150,85\nB,175,92\n", "cp1252"),
        ("Alloy,T (°C),HV\nNoë Näsô-Noçsôdü,150,85\nB,175,92\n", "utf-8"),
        ("합금,T (°C),HV\n가,150,85\n나,175,92\n", "utf-16"),
        ("합금,T (°C),HV\n가,150,85\n나,175,92\n", "utf-8-sig"),
    ],
)
def test_korean_and_western_text(saved, text, encoding):
    assert solvus.read_table(saved(text, encoding=encoding)).to_csv(index=False, lineterminator="\n") == text


@pytest.mark.parametrize(
    "row", ["D,225,broken", "D,none,cracked", "D,-,-", "\nD,225,broken", "Average,300,12", "Max,300,12"]
)
def test_an_odd_row_of_data_is_never_taken_for_layout(read, row):
    assert read(f"{HEADER}{ROWS}{row}\nE,250,70\nF,275,60\n")["Alloy"].tolist() == [
        *"ABC",
        row.strip().split(",")[0],
        *"EF",
    ]


def test_a_first_row_without_numbers_is_not_the_header(read):
    assert read(f"{HEADER}Z,RT,broken\n{ROWS}")["Alloy"].tolist() == [*"ZABC"]


@pytest.mark.parametrize(
    ("text", "columns", "rows"),
    [
        ("Alloy,Quench,HV\nA,air,\nB,oil,\nC,air,90\n", ["Alloy", "Quench", "HV"], 3),
        ("Alloy,T,HV\nA,100,70\nB,200,80\n\nC,broken,failed\nD,300,60\n", ["Alloy", "T", "HV"], 4),
        ("Alloy,T,HV,El\nA,100,70,1\nB,200,80,2\n\nC,300,,\n", ["Alloy", "T", "HV", "El"], 3),
        ("Alloy,T,HV\n6061,100,50\n7075,200,60\n\nAA2024,300,70\n", ["Alloy", "T", "HV"], 3),
        ("file,label,P\na.wav,ok,2\nb.wav,bad,3\n\nc.wav,bad,\n", ["file", "label", "P"], 3),
        (
            "mic,state,from\n" + "".join(f"{n}.wav,s{n},\n" for n in range(20)) + "x.wav,bad,5\n",
            ["mic", "state", "from"],
            21,
        ),
        ("mic,state,from,to\na.wav,OK,,\nb.wav,fine,,\nc.wav,bad,5,6\n", ["mic", "state", "from", "to"], 3),
        ("#,T,HV\n#1,100,50\n#2,200,60\n#3,n.d.,broken\n", ["#", "T", "HV"], 3),
        ("Name,Carbon,Nitrogen,Sulphur\nID,C,N,S\n1,0.2,1,4\n", ["ID", "C", "N", "S"], 1),
        ("Alloy,Hardness,,\n,1,2,3\nA,100,101,102\n", ["Alloy", "Hardness 1", "Hardness 2", "Hardness 3"], 1),
        ("Alloy,Yield,Grain\n,strength,size\nA,1,2\n", ["Alloy", "Yield strength", "Grain size"], 1),
        ("# a comment\n# x y z\n1 2 3\n4 5 6\n", ["x", "y", "z"], 2),
    ],
)
def test_headers_and_rows_that_are_easily_mistaken(read, text, columns, rows):
    table = read(text)
    assert (list(table), len(table)) == (columns, rows)


def test_aligned_columns_keep_gaps_and_names_with_spaces(read):
    table = read("Alloy name   Load   HV\nAl A          1.5   85\nAl B                92\nAl C         12.0  101\n")
    assert table["Alloy name"].tolist() == ["Al A", "Al B", "Al C"] and table["HV"].tolist() == [85, 92, 101]
    assert np.isnan(table["Load"][1])


def test_tables_of_one_column_one_row_or_no_numbers(read):
    assert read("Test load\n1,5\n2,25\n").to_dict("list") == {"Test load": [1.5, 2.25]}
    assert read("FILE: a.dta\nHIT: 1\n\n0.5\n0.25\n", names=["V"])["V"].tolist() == [0.5, 0.25]
    assert read("Mg,Quench\n0.5,still air").to_dict("list") == {"Mg": [0.5], "Quench": ["still air"]}
    assert read("file,label\nrun 1.wav,ok\nrun 2.wav,crack\n")["label"].tolist() == ["ok", "crack"]
    assert list(read("Time,100,200,300\n1,5,6,7\n2,6,7,8\n")) == ["Time", "100", "200", "300"]


def test_titles_of_sections_become_a_column(read):
    below = read(f"{HEADER}Air cooled,,\nA,150,85\nB,175,92\nQuenched,,\nC,200,101\n")
    above = read(f"Air cooled\n{HEADER}A,150,85\nB,175,92\n\nQuenched\n{HEADER}C,200,101\n")
    assert below["Section"].tolist() == above["Section"].tolist() == ["Air cooled", "Air cooled", "Quenched"]


def test_merged_cells_and_bands(workbook):
    rows = [
        ["Trial 7"],
        ["Alloy", "Composition (wt%)", None, "Solution", None, "Ageing", None, "HV"],
        [None, "Mg", "Si", "Temp", "Time", "Temp", "Time", None],
        [None, None, None, "°C", "min", "°C", "h", None],
        ["A", 1, 0.5, 530, 30, 175, 8, 95],
        [None, 1, 0.5, 530, 30, 200, 2, "#DIV/0!"],
    ]
    table = solvus.read_table(workbook(["A1:H1", "A2:A4", "B2:C2", "D2:E2", "F2:G2", "H2:H4", "A5:A6"], Data=rows))
    assert list(table) == [
        "Alloy", "Mg (wt%)", "Si (wt%)", "Solution Temp (°C)", "Solution Time (min)", "Ageing Temp (°C)",
        "Ageing Time (h)", "HV",
    ]  # fmt: skip
    assert table["Alloy"].tolist() == ["A", "A"] and "#DIV/0!" in " ".join(table.attrs["notes"])


def test_the_sheet_with_the_data_is_found_and_twins_are_not_guessed(workbook):
    data = [["T", "HV"], [150, 85], [175, 92]]
    table = solvus.read_table(workbook(Notes=[["Made by Kim"]], Empty=[], Data=data))
    assert len(table) == 2 and '"Data"' in table.attrs["notes"][0]
    path = workbook(Air=data, Water=[*data, [200, 99]])
    with pytest.raises(SolvusError, match='"Air", "Water"'):
        solvus.read_table(path)
    assert len(solvus.read_table(path, sheet="water")) == len(solvus.read_table(path, sheet=1)) == 3
    with pytest.raises(SolvusError, match='Did you mean "Water"'):
        solvus.read_table(path, sheet="Watr")


def test_a_second_table_is_reported_and_can_be_chosen(read):
    text = f"{HEADER}{ROWS}\nLoad,Depth\n1,2\n3,4\n"
    assert "header=6" in read(text).attrs["notes"][-1]
    assert read(text, header=6).to_dict("list") == {"Load": [1, 3], "Depth": [2, 4]}


def test_a_file_without_a_header_needs_names(read):
    text = "N N 1 a\n0.2 N 2 b\n0.3 7 3 a\n0.4 8 4 b\n0.5 9 5 b\n"
    with pytest.raises(SolvusError, match="no header above its 4 columns"):
        read(text[8:])
    table = read(text, names=["C", "Mn", "HV", "kind"], missing="N")
    assert len(table) == 5 and table["Mn"].count() == 3
    with pytest.raises(SolvusError, match="4 columns, but 2"):
        read(text, names=["a", "b"])


def test_averages_among_the_rows_of_a_long_file_are_left_out(read):
    table = read(HEADER + "".join(f"A,{n},80\nA,{n},90\nAverage,{n},85\n" for n in range(2000)))
    assert len(table) == 4000 and set(table["HV"]) == {80, 90}


def test_slipped_and_cut_rows(read):
    with pytest.raises(SolvusError, match=r"table.csv.* 4 cells in line 3"):
        read(f"{HEADER}A,150,85\nB,175,92,5\nC,200,101\n")
    with pytest.raises(SolvusError, match=r"line 3.*never closed"):
        read(f'{HEADER}A,150,85\n"B,175,92\nC,200,101\n')
    cut = read(f"{HEADER}{ROWS}D,22")
    assert len(cut) == 3 and "line 5" in cut.attrs["notes"][0]


def test_specimens_side_by_side_and_the_preamble(saved):
    text = 'Width,"6,5",mm\nGrade,316L\n\nS1,,S2,\nt,F,t,F\ns,N,s,N\n0,1,0,2\n1,3,1,4\n,,2,5\n'
    sheet = read_sheet(saved(text))
    assert sheet.preamble == {"Width (mm)": 6.5, "Grade": "316L"}
    assert {name: table["F (N)"].tolist() for name, table in side_by_side(sheet).items()} == {
        "S1": [1, 3],
        "S2": [2, 4, 5],
    }


def test_parquet_and_text_that_is_named_like_a_workbook(saved, tmp_path):
    pd.DataFrame(CLEAN).set_index("Alloy").to_parquet(tmp_path / "t.parquet")
    assert solvus.read_table(tmp_path / "t.parquet").to_dict("list") == CLEAN
    assert solvus.read_table(saved(HEADER + ROWS, "export.xls")).to_dict("list") == CLEAN


def test_measured_files(shared):
    specimens = side_by_side(read_sheet(shared / "files/shimadzu/Exemple_MS_Shimadzu_Flex_L20_D2.csv"))
    assert [len(table) for table in specimens.values()] == [1608, 1401, 2251, 6004, 873, 6004]
    assert len(solvus.read_table(shared / "files/mts-793-dat-repeated-blocks/specimen.dat")) == 55567
    assert read_sheet(shared / "files/instron-bluehill2/Specimen_RawData_1.csv").preamble["Diameter (mm)"] == 6.97
    welds = read_sheet(shared / "tables/weld-metal-map/original/welddb.data", headerless=True, missing="N")
    assert welds.table.shape == (1652, 44)


def test_a_last_row_without_numbers_is_kept(read):
    rows = "file,state,from (mm),to (mm)\n7.wav,sound,,\n7.wav,cracked,22.5,41\n8.wav,sound,,\nOperator:,Kim,,\n"
    assert read(rows)["file"].tolist() == ["7.wav", "7.wav", "8.wav"]


def test_a_blank_line_is_no_header(read):
    with pytest.raises(SolvusError, match="Line 2 cannot be the header"):
        read("Trial\n\nT,HV\n1,2\n", header=2)


@pytest.mark.parametrize("rows", ['",air,2\n",air,3\n', '",",2\nB,air,3\n'])
def test_ditto_marks_do_not_swallow_rows(tmp_path, rows):
    (path := tmp_path / "ditto.csv").write_text(f"Alloy,Quench,HV\nA,water,1\n{rows}C,oil,4\n")
    with pytest.raises(SolvusError, match=r"line 3.*lone quotation mark"):
        solvus.read_table(path)
