import zipfile

import numpy as np
import pandas as pd
import pytest

from solvus import SolvusError
from solvus.app.guessing import guess_source, source_as
from solvus.app.profiles import slider_stops
from solvus.app.project import Project, earlier_results, reopen
from solvus.app.review import review
from solvus.app.uploads import safe_name, unpacked


@pytest.fixture
def project(tmp_path):
    return Project.new(tmp_path / "work", "trial")


def zip_of(path, members):
    with zipfile.ZipFile(path, "w") as archive:
        for name, text in members.items():
            archive.writestr(name, text)


@pytest.mark.parametrize(
    ("name", "safe"),
    [
        ("시편 1.csv", "시편 1.csv"),
        ("C:\\lab\\a.csv", "a.csv"),
        ("../a.csv", "a.csv"),
        ("..", "_"),
        ("NUL.csv", "_NUL.csv"),
    ],
)
def test_names_are_safe_on_every_system(name, safe):
    assert safe_name(name) == safe


def test_a_zip_file_unpacks_inside_its_project(project, tmp_path):
    zip_of(project.data / "a.zip", {"../../up.csv": "1", "/root.csv": "2", "용접/a.csv": "3", "__MACOSX/._a.csv": ""})
    assert sorted(path.name for path in unpacked(project.data)) == ["a.csv", "root.csv", "up.csv"]
    assert all(path.is_relative_to(project.data) for path in tmp_path.rglob("*.csv"))


def test_no_file_replaces_another(project):
    (project.data / "a.csv").write_text("mine")
    zip_of(project.data / "b.zip", {"a.csv": "theirs"})
    with pytest.raises(SolvusError, match="already a file named"):
        unpacked(project.data)
    assert (project.data / "a.csv").read_text() == "mine"


def test_a_damaged_zip_file_is_named(project):
    (project.data / "cut.zip").write_bytes(b"PK\x03\x04")
    with pytest.raises(SolvusError, match=r'"cut\.zip" cannot be unpacked'):
        project.open_files()


def test_a_study_finds_its_data_among_the_dropped_files_alone(project, alloys, tmp_path):
    alloys.to_csv(tmp_path / "alloys.csv", index=False)
    (project.data / "study.toml").write_text('data = "../../../alloys.csv"\n[fit]\ntarget = "HV"\nmodels = "linear"')
    with pytest.raises(SolvusError, match=r'needs its data, "alloys\.csv"'):
        project.open_files()
    (tmp_path / "alloys.csv").rename(project.data / "alloys.csv")
    source, _ = project.open_files()
    assert source.data == project.data / "alloys.csv"

    first, second = project.fit(source.study()), project.fit(source.study())
    assert set(earlier_results(tmp_path / "work")) == {first.folder, second.folder}
    assert reopen(first.folder)[1].page.verdict == first.page.verdict


@pytest.mark.parametrize(("points", "kind"), [(6, "table"), (40, "curves")])
def test_few_rows_per_specimen_are_experiments_and_many_are_a_curve(project, points, kind):
    time, heat = np.tile(np.arange(1.0, points + 1), 5), np.repeat([150, 160, 170, 180, 190], points)
    table = {"Sample": [f"s{own}" for own in heat], "Temperature (°C)": heat, "Time (h)": time, "HV": heat * time**0.2}
    pd.DataFrame(table).to_csv(project.data / "ageing.csv", index=False)
    source = guess_source(project.files)
    assert source.kind == kind
    assert review(source).problem == ""


@pytest.mark.parametrize(
    "seen", [[0, 0.02, 0.4], [-40, 20], [873, 1273], [0.001, 0.01, 0.1, 1, 10], [0, 0.1, 1, 4, 400]]
)
def test_a_slider_covers_the_data_finely_and_reaches_past_it(seen):
    stops = slider_stops(np.array([*seen, np.nan]))
    assert stops[0] <= seen[0] and stops[-1] > seen[-1]
    assert (stops[0] >= 0) == (seen[0] >= 0)
    assert len(np.unique(np.searchsorted(stops, seen))) == len(seen)


def test_a_workbook_of_several_tables_offers_its_sheets(project, alloys):
    with pd.ExcelWriter(path := project.data / "book.xlsx") as book:
        alloys.to_excel(book, sheet_name="new", index=False)
        alloys.head(30).to_excel(book, sheet_name="old", index=False)
    assert review(project.open_files()[0]).sheets == ["new", "old"]
    assert review(source_as("table", path, sheet="old")).plan.startswith("HV: 30 rows")
