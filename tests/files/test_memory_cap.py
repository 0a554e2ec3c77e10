"""Small files that would unpack to gigabytes are refused by a process that cannot have that much."""

import io
import re
import struct
import subprocess
import sys
import zipfile

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from pyarrow import parquet

from solvus.formats.sheets import excel_bytes

pytest.importorskip("resource")

CAPPED = """
import os, resource, sys
os.environ.update(RUST_BACKTRACE="0", OPENBLAS_NUM_THREADS="1")  # a backtrace without memory hangs
import pyarrow.parquet, solvus
read, load = solvus.read_table, solvus.load
resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
for path in sys.argv[1:]:
    try:
        print("read", len((load if path.endswith(".solvus") else read)(path)))
    except solvus.SolvusError as error:
        print(ascii(error))
"""
WORKBOOK = excel_bytes(pd.DataFrame({"a": [1, 2], "b": [3, 4]}))


def packed(members):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as package:
        for name, pieces in members.items():
            with package.open(name, "w") as member:
                member.writelines(pieces)
    return content.getvalue()


def stating(size, content):
    """The same zip, with a false size for its last member."""
    place = content.rindex(b"PK\x01\x02") + 24
    return content[:place] + struct.pack("<I", size) + content[place + 4 :]


def workbook_of(rows, workbook=WORKBOOK):
    with zipfile.ZipFile(io.BytesIO(workbook)) as book:
        return packed({name: [re.sub(rb"<row .*</row>", rows, book.read(name))] for name in book.namelist()})


def oversized_files():
    cell = b"<c><v>1</v></c>"
    repeated = (
        b'<table:table table:name="S"><table:table-row table:number-rows-repeated="1000000">'
        b'<table:table-cell table:number-columns-repeated="90" office:value-type="float" office:value="1"/>'
    )
    blank = packed({"model.json": [b" " * 2**24] * 36})
    np.lib.format.write_array_header_1_0(
        array := io.BytesIO(), {"descr": "<f8", "fortran_order": False, "shape": (10**11,)}
    )
    long_text = excel_bytes(pd.DataFrame({"x" * 30_000: [1]}))
    echoes = pa.table({"a": pa.DictionaryArray.from_arrays([0] * 50_000, ["x" * 30_000])})
    parquet.write_table(echoes, columns := io.BytesIO(), store_schema=False)
    return {
        "echo.xlsx": (workbook_of(b'<row><c t="s"><v>0</v></c></row>' * 50_000, long_text), "too large.*text"),
        "echo.parquet": (columns.getvalue(), "too large.*text"),
        "corner.xlsx": (workbook_of(b'<row><c r="XFD1048576"><v>1</v></c></row>'), "too large.*cells"),
        "unplaced.xlsx": (
            workbook_of(b'<row>%s</row><row r="999999">%s</row>' % (cell * 999, cell)),
            "too large.*cells",
        ),
        "unpacked.xlsx": (stating(2**31, WORKBOOK), "too large.*unpacked"),
        "repeated.ods": (packed({"content.xml": [repeated]}), "too large.*cells"),
        "wide.csv": (b"a," * 3_000_000, "too large"),
        "unpacked.solvus": (stating(2**32 - 2, blank), "too large.*unpacked"),
        "blank.solvus": (blank, "too large.*model.json"),
        "understated.solvus": (stating(100, blank), "damaged.*CRC"),
        "lists.solvus": (packed({"model.json": [b"[", b"[]," * 10**7, b"[]]"]}), "too large.*parts"),
        "array.solvus": (packed({"model.json": [b'{"format": 1}'], "0.npy": [array.getvalue()]}), "damaged"),
    }


def test_oversized_files_are_refused_within_a_gigabyte(tmp_path):
    files = {**oversized_files(), "sound.xlsx": (WORKBOOK, "read 2")}
    for name, (content, _) in files.items():
        (tmp_path / name).write_bytes(content)
    with (tmp_path / "long.csv").open("wb") as file:
        file.truncate(2**30 + 1)
    expected = {name: message for name, (_, message) in files.items()} | {"long.csv": "too large.*bytes"}
    done = subprocess.run(
        [sys.executable, "-c", CAPPED, *expected], cwd=tmp_path, capture_output=True, text=True, timeout=90
    )
    assert done.returncode == 0, done.stdout + done.stderr
    for message, line in zip(expected.values(), done.stdout.splitlines(), strict=True):
        assert re.search(message, line), line
