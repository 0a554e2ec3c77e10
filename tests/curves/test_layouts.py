import numpy as np
import pandas as pd
import pytest

from solvus import SolvusError, fit_curves
from solvus.api.fit_curves import read_curves

SETTINGS, AXES = ["temperature (°C)", "strain rate (1/s)"], ["true strain", "true stress (MPa)"]


def index_of(tests):
    return tests.groupby("specimen", sort=False)[SETTINGS].first().reset_index()


def write_folder(tests, folder, name=lambda rows: rows["specimen"].iloc[0]):
    folder.mkdir()
    for _, rows in tests.groupby("specimen"):
        rows[AXES].to_csv(folder / f"{name(rows)}.csv", index=False)
    return folder


def assert_same(found, tests):
    expected = read_curves(tests)
    assert found.options.inputs == SETTINGS
    assert found.settings[SETTINGS].to_numpy(dtype=float) == pytest.approx(expected.settings[SETTINGS].to_numpy())
    assert found.points[AXES].to_numpy() == pytest.approx(expected.points[AXES].to_numpy())


def test_a_long_table_needs_no_options(tensile_tests):
    family = read_curves(tensile_tests)
    assert [family.options.x, family.options.y, family.options.specimen] == [*AXES, "specimen"]
    assert family.roles == {"temperature": SETTINGS[0], "strain rate": SETTINGS[1]}


def test_names_and_settings_may_stand_in_the_first_row_only(tensile_tests):
    sparse = tensile_tests.copy()
    sparse.loc[sparse["specimen"].duplicated(), ["specimen", *SETTINGS]] = np.nan
    assert_same(read_curves(sparse), tensile_tests)


def test_without_a_specimen_column_the_settings_tell_tests_apart(tensile_tests):
    twice = pd.concat([tensile_tests[:330], tensile_tests]).drop(columns="specimen")
    assert len(read_curves(twice, x=AXES[0], inputs=SETTINGS).curves) == 13


def test_a_folder_finds_its_index(tensile_tests, tmp_path):
    folder = write_folder(tensile_tests, tmp_path / "tests")
    index = index_of(tensile_tests)
    index.assign(specimen=index["specimen"] + ".CSV")[::-1].to_csv(folder / "list.csv", index=False)
    (folder / "readme.txt").write_text("Tested in March")
    family = read_curves(folder)
    assert_same(family, tensile_tests)
    assert any('"readme" cannot be used' in note for note in family.notes)


def test_settings_come_from_file_names(tensile_tests, tmp_path):
    folder = write_folder(tensile_tests, tmp_path / "tests", lambda rows: "{}_{}C_{}ps_a".format(*rows.iloc[0, :3]))
    assert_same(read_curves(folder, pattern="*_{temperature (°C)}C_{strain rate (1/s)}ps_*.csv"), tensile_tests)
    with pytest.raises(SolvusError, match=r'does not fit "S1_20C'):
        read_curves(folder, pattern="{temperature}K")


def test_specimens_side_by_side(tensile_tests, tmp_path):
    blocks = {name: rows[AXES].reset_index(drop=True) for name, rows in tensile_tests.groupby("specimen", sort=False)}
    body = pd.concat(blocks.values(), axis=1).to_csv(index=False)
    (tmp_path / "wide.csv").write_text(",,".join(blocks) + ",\n" + body, "utf-8")
    assert_same(read_curves(tmp_path / "wide.csv", index=index_of(tensile_tests)), tensile_tests)
    with pytest.raises(SolvusError, match=r"Found 12 curves .* no setting"):
        fit_curves(tmp_path / "wide.csv")


def test_a_workbook_with_a_sheet_per_specimen(tensile_tests, tmp_path):
    with pd.ExcelWriter(tmp_path / "시험.xlsx") as book:
        index_of(tensile_tests).to_excel(book, sheet_name="목록", index=False)
        for name, rows in tensile_tests.groupby("specimen", sort=False):
            rows[AXES].to_excel(book, sheet_name=name, index=False)
    assert_same(read_curves(tmp_path / "시험.xlsx"), tensile_tests)


def test_a_file_with_no_index_row_is_named(tensile_tests, tmp_path):
    folder = write_folder(tensile_tests, tmp_path / "tests")
    index_of(tensile_tests).drop(index=4).to_csv(folder / "index.csv", index=False)
    with pytest.raises(SolvusError, match='no row for "S5"'):
        read_curves(folder)
    assert len(read_curves(folder, exclude="S5").curves) == 11


@pytest.mark.parametrize("inputs", [None, SETTINGS, ["temperature"]])
def test_a_setting_that_varies_within_a_specimen_is_named(tensile_tests, inputs):
    tensile_tests.loc[400, SETTINGS[0]] = 25
    with pytest.raises(SolvusError, match=r'"temperature \(°C\)" varies within "S2"'):
        read_curves(tensile_tests, inputs=inputs)


def test_an_unusable_curve_is_named_and_the_rest_are_used(tensile_tests):
    tensile_tests.loc[tensile_tests["specimen"] == "S3", AXES[1]] = 0
    family = read_curves(tensile_tests)
    assert len(family.curves) == 11
    assert '"S3" cannot be used: its y never changes.' in family.notes


def test_recorded_temperature_and_rate_are_kept_beside_the_nominal_ones(tensile_tests):
    tensile_tests["time (s)"] = tensile_tests[AXES[0]] / (0.9 * tensile_tests[SETTINGS[1]])
    tensile_tests["TC1 (°C)"] = tensile_tests[SETTINGS[0]] + np.tile(np.linspace(0, 10, 330), 12)
    family = read_curves(tensile_tests)
    assert family.options.inputs == SETTINGS
    assert family.histories[1].temperature == pytest.approx((20, 25, 30))
    assert family.histories[1].rate == pytest.approx(0.09)


def test_six_shimadzu_specimens_side_by_side(shared):
    family = read_curves(shared / "files/shimadzu/Exemple_MS_Shimadzu_Flex_L20_D2.csv")
    assert list(family.settings.index[:3]) == ["Brut 1", "Brut 2", "Recuit"]
    assert len(family.curves) == 6
    assert family.axes.y == "Force (N)"


def test_a_gleeble_folder_reads_as_it_is(shared):
    family = read_curves(shared / "curves/al-gleeble-plane-strain/original")
    assert {"rate", "temperature", "test type"} <= set(family.options.inputs)
    assert len(family.curves) == 40
    assert family.stopped.all()
    assert all(abs(x[0]) < 0.05 and 1.3 < x[-1] < 2.2 for x, _ in family.curves)
    assert all(own.temperature[0] > 200 for own in family.histories if own.temperature)  # none of the heating is left


def test_a_workbook_with_the_index_on_its_second_sheet(tensile_tests, tmp_path):
    with pd.ExcelWriter(tmp_path / "tests.xlsx") as book:
        tensile_tests.drop(columns=SETTINGS).to_excel(book, sheet_name="curves", index=False)
        index_of(tensile_tests).to_excel(book, sheet_name="conditions", index=False)
    assert_same(read_curves(tmp_path / "tests.xlsx"), tensile_tests)


def test_tests_that_share_a_name_are_not_merged(tensile_tests):
    tensile_tests["specimen"] = tensile_tests[SETTINGS[1]].rank(method="dense")
    with pytest.raises(SolvusError, match=r'"temperature \(°C\)" varies within .* different names'):
        read_curves(tensile_tests)


def test_one_test_in_percent_is_named(tensile_tests):
    tensile_tests.loc[tensile_tests["specimen"] == "S2", AXES[0]] *= 100
    with pytest.raises(SolvusError, match='in percent in "S2"'):
        read_curves(tensile_tests)
    assert len(read_curves(tensile_tests.rename(columns={AXES[0]: "true strain (mm/mm)"})).curves) == 12


def test_settings_that_the_model_will_not_know_are_named(tensile_tests):
    tensile_tests[SETTINGS[0]] += np.tile(np.linspace(-1, 1, 330), 12)
    tensile_tests.loc[tensile_tests["specimen"] == "S2", SETTINGS[1]] = np.nan
    notes = " ".join(read_curves(tensile_tests).notes)
    assert "ran at 20 to 300 °C, but the temperature is not an input" in notes
    assert '"strain rate (1/s)" is blank for "S2"' in notes


def test_columns_of_engineering_values_become_true_on_request(tensile_tests):
    strain, stress = (tensile_tests[name] for name in AXES)
    nominal = {"eng strain (%)": 100 * np.expm1(strain), "eng stress (MPa)": stress / np.exp(strain)}
    family = read_curves(tensile_tests.drop(columns=AXES).assign(**nominal), measure="true")
    assert [family.axes.x, family.axes.y] == AXES
    x, y = family.curves[0]
    assert np.column_stack([x, y]) == pytest.approx(tensile_tests[AXES][: len(x)].to_numpy())
    with pytest.raises(SolvusError, match="headers say that the curves are true"):
        read_curves(tensile_tests, measure="engineering")
