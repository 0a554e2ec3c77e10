"""One table in every form gives the same numbers; damage gives an error and nothing worse."""

import contextlib
import csv
import datetime
import io
import zipfile

import numpy as np
import pandas as pd
import pytest
import xlsxwriter
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import solvus
from solvus import SolvusError
from solvus.formats import delimited, limits
from solvus.formats.notation import read_cell
from solvus.formats.sheets import csv_bytes, excel_bytes, write_table
from solvus.formulas import parse
from solvus.metallurgy.compositions import parse_composition
from solvus.metallurgy.units import convertible

many = settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
NAMES, UNITS = ["Alloy", "Force", "Test temperature", "Depth"], ["", "kN", "°C", "µm"]
HEADERS = ["Alloy", "Force (kN)", "Test temperature (°C)", "Depth (µm)"]
numbers = st.integers(-(10**8), 10**8).map(lambda hundredths: hundredths / 100)
rows = st.lists(
    st.tuples(st.sampled_from(["A1", "Mg rich", "Öl"]), numbers, numbers, numbers | st.none()), min_size=3, max_size=12
)
forms = st.fixed_dictionaries(
    {
        "separator": st.sampled_from([",", ";", "\t", "aligned", "xlsx"]),
        "encoding": st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
        "line end": st.sampled_from(["\n", "\r\n", "\r"]),
        "blank": st.sampled_from(["", "-", "n.d.", "#DIV/0!"]),
    }
    | dict.fromkeys(
        ["comma", "thousands", "title", "results", "unit row", "repeat", "gap", "margin", "note"], st.booleans()
    )
)


def written(data, form):
    def cell(value):
        if value is None or isinstance(value, str) or form["separator"] == "xlsx":
            return form["blank"] if value is None else value
        text = f"{value:,.2f}" if form["thousands"] else f"{value:.2f}"
        return text.translate(str.maketrans(".,", ",.")) if form["comma"] else text

    header = [NAMES, UNITS] if form["unit row"] else [HEADERS]
    body = [[cell(value) for value in row] for row in data]
    lines = [*header, *body[:2], *[[]] * form["gap"], *header * form["repeat"], *body[2:]]
    lines = [["Peak load", 22, "kN"], ["Operator", "Kim"], []] * form["results"] + lines
    lines = [["Trial of March"]] * form["title"] + lines + [[], ["Measured by Kim"]] * form["note"]
    lines = [[""] * form["margin"] + line for line in lines]
    if form["separator"] == "xlsx":
        with xlsxwriter.Workbook(content := io.BytesIO()) as book:
            book.set_properties({"created": datetime.datetime(2024, 1, 1)})  # so that the bytes are always the same
            sheet = book.add_worksheet()
            for row, line in enumerate(lines):
                sheet.write_row(row, 0, line)
        return content.getvalue()
    if form["separator"] == "aligned":
        return (
            form["line end"]
            .join("".join(f"{cell:>24}" for cell in line) for line in [*lines, []])
            .encode(form["encoding"])
        )
    csv.writer(text := io.StringIO(), delimiter=form["separator"], lineterminator=form["line end"]).writerows(lines)
    return text.getvalue().encode(form["encoding"])


@many
@given(rows, forms)
def test_every_form_gives_the_same_numbers(tmp_path, data, form):
    (tmp_path / "t").write_bytes(written(data, form))
    table = solvus.read_table(tmp_path / "t")
    assert list(table) == HEADERS and table["Alloy"].tolist() == [row[0] for row in data]
    np.testing.assert_array_equal(table.iloc[:, 1:].to_numpy(float), np.array([row[1:] for row in data], float))


@settings(many, max_examples=30)
@given(rows, forms.filter(lambda form: form["separator"] != "xlsx"), st.integers(0, 599))
def test_reading_in_stretches_changes_nothing(tmp_path, monkeypatch, data, form, odd):
    data = (data * 200)[:600]
    data[odd] = ("A1", "85 ± 3", "oops", None)
    (tmp_path / "t").write_bytes(written(data, form))
    monkeypatch.setattr(delimited, "STRETCH", 3000)
    tables = []
    for edge in (10**9, 1000):
        monkeypatch.setattr(delimited, "EDGE", edge)
        tables.append(solvus.read_table(tmp_path / "t"))
    pd.testing.assert_frame_equal(*tables)
    assert tables[0].attrs == tables[1].attrs and len(tables[0]) == 600


@settings(many, max_examples=60)
@given(
    st.lists(st.floats(allow_nan=False, allow_infinity=False, width=32), min_size=3, max_size=3),
    st.sampled_from(
        [
            "=1+1",
            "+cmd|' /C calc'!A0",
            "@SUM(A1)",
            "{=1+1}",
            "-x",
            "'=a",
            'say "hi", twice',
            "a;b",
            "경도",
            "<b>",
            "a\nb",
        ]
    ),
    st.sampled_from([".csv", ".xlsx"]),
)
def test_what_solvus_writes_reads_back_unchanged(tmp_path, values, text, suffix):
    table = pd.DataFrame(
        {"HV": values, "Remark": [text, "plain", None], "=x": [1, 2, 3], "in_domain": [True, False, True]}
    )
    back = solvus.read_table(write_table(table, tmp_path / f"t{suffix}"))
    pd.testing.assert_frame_equal(back, table, check_dtype=False, rtol=1e-15, atol=0)


def damaged(content, draw):
    content = bytearray(content)
    for _ in range(draw(st.integers(1, 4))):
        start = draw(st.integers(0, len(content)))
        junk = st.binary(max_size=4) | st.sampled_from([b'"', b"\n", b",", b";", b" ", b"\t", b"-", b"9", b"\n\n"])
        content[start : start + draw(st.sampled_from([0, 1, 5, 40, 10**6]))] = draw(junk)
    return bytes(content)


@settings(many, max_examples=250)
@given(rows, forms, st.data())
def test_damaged_tables_are_read_or_refused(tmp_path, data, form, source):
    (tmp_path / "t").write_bytes(damaged(written(data, form), source.draw))
    with contextlib.suppress(SolvusError):
        found = solvus.inspect(tmp_path / "t")
        assert len(found.table) and found.table.columns.is_unique


@many
@given(st.text("0123456789.,-+eE<>~± %/*^()[]xhKCoAlNi'\"=", max_size=25) | st.text(max_size=8))
def test_odd_text_breaks_no_parser(text):
    assert read_cell(text).form in ("word", "placeholder", "ambiguous", "balance") or not np.isnan(
        read_cell(text).value
    )
    assert (found := parse_composition(text)) is None or sum(found.percents.values()) == pytest.approx(100)
    assert convertible(text, text) and convertible(text, "MPa") == convertible("MPa", text)
    with contextlib.suppress(SolvusError):
        parse(text)


def repacked(content, member, change):
    with (
        zipfile.ZipFile(io.BytesIO(content)) as old,
        zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as new,
    ):
        for name in old.namelist():
            new.writestr(name, change(old.read(name)) if name.endswith(member) else old.read(name))
    return packed.getvalue()


@settings(many, max_examples=60)
@given(st.sampled_from(["sheet1.xml", "workbook.xml", "sharedStrings.xml"]), st.data())
def test_tampered_workbooks_are_read_or_refused(tmp_path, member, source):
    whole = excel_bytes(pd.DataFrame({"a": [1, 2], "b": ["x", "y"]}))
    (tmp_path / "t.xlsx").write_bytes(repacked(whole, member, lambda content: damaged(content, source.draw)))
    with contextlib.suppress(SolvusError):
        assert len(solvus.read_table(tmp_path / "t.xlsx"))


def test_a_cell_in_the_far_corner_is_refused_before_the_sheet_is_laid_out(tmp_path):
    whole = excel_bytes(pd.DataFrame({"a": [1, 2], "b": [3, 4]}))
    (tmp_path / "t.xlsx").write_bytes(
        repacked(whole, "sheet1.xml", lambda xml: xml.replace(b'r="B3"', b'r="XFD1048576"'))
    )
    with pytest.raises(SolvusError, match="too large"):
        solvus.read_table(tmp_path / "t.xlsx")


@pytest.mark.parametrize(
    ("limit", "write", "things"),
    [
        ("MAX_FILE", csv_bytes, "bytes"),
        ("MAX_COLUMNS", csv_bytes, "columns"), ("MAX_LOOSE_CELLS", csv_bytes, "cells"),
        ("MAX_UNPACKED", excel_bytes, "unpacked"), ("MAX_LOOSE_CELLS", excel_bytes, "cells"),
        ("MAX_CELLS", pd.DataFrame.to_parquet, "cells"), ("MAX_UNPACKED", pd.DataFrame.to_parquet, "unpacked"),
    ],
)  # fmt: skip
def test_limits(tmp_path, monkeypatch, alloys, limit, write, things):
    (tmp_path / "t").write_bytes(write(alloys))
    monkeypatch.setattr(limits, limit, 4)
    with pytest.raises(SolvusError, match=f"too large.*{things}.*limit is 4"):
        solvus.read_table(tmp_path / "t")


def test_the_tables_of_a_fit_read_back_unchanged(alloy_model, alloys, tmp_path):
    outside = alloys.head(3).assign(Quench=["air", "oil", "air"])
    for table in (alloy_model.leaderboard, alloy_model.held_out, alloy_model.predict(outside)):
        back = solvus.read_table(write_table(table, tmp_path / "t.csv"))
        assert csv_bytes(back) == csv_bytes(table)
