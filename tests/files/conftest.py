import pytest

import solvus


@pytest.fixture
def saved(tmp_path):
    """Write text to a file, and give its path."""

    def save(text, name="table.csv", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return save


@pytest.fixture
def read(saved):
    return lambda text, **options: solvus.read_table(saved(text), **options)


@pytest.fixture
def workbook(tmp_path):
    """Write sheets of rows to a workbook; `merged` ranges apply to the first."""
    import openpyxl

    def save(merged=(), **sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        for cells in merged:
            book.worksheets[0].merge_cells(cells)
        book.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return save
