import numpy as np
import pytest

from solvus import read_curves

SETTINGS, AXES = ["temperature (°C)", "strain rate (1/s)"], ["true strain", "true stress (MPa)"]


def with_column(tests, name, values):
    return tests.assign(**{name: np.repeat(values, len(tests) // 12)})


@pytest.mark.parametrize(("name", "axis", "scale"), [("sigma_max", 1, 1), ("smax", 1, 1e-3), ("eps_f", 0, 98)])
def test_a_copy_of_the_peak_or_the_end_is_no_input(tensile_tests, name, axis, scale):
    values = scale * tensile_tests.groupby("specimen", sort=False)[AXES[axis]].max().to_numpy()
    tests = with_column(tensile_tests, name, values)
    family = read_curves(tests)
    assert family.options.inputs == SETTINGS
    assert any(f'"{name}" is not an input: it repeats the' in note for note in family.notes)
    assert read_curves(tests, inputs=[name]).options.inputs == [name]


def test_a_setting_that_merely_drives_the_peak_stays(tensile_tests):
    peaks = tensile_tests.groupby("specimen", sort=False)[AXES[1]].max().to_numpy()
    assert "k" in read_curves(with_column(tensile_tests, "k", 0.4 * peaks)).options.inputs


@pytest.mark.parametrize("name", ["A (%)", "A50 (%)", "Z (%)", "E (GPa)", "Strain at break"])
def test_results_as_tensile_reports_name_them_are_no_inputs(tensile_tests, name):
    assert read_curves(with_column(tensile_tests, name, np.geomspace(9, 70, 12))).options.inputs == SETTINGS


@pytest.mark.parametrize(
    ("name", "marks", "stopped", "expected"),
    [
        ("Status", ["Run-out", "failed"], False, [0]),
        ("Failed", ["no", "yes"], False, [0]),
        ("Failed", [0, 1], "failed", [0]),
        ("stopped", ["yes", "no"], "S5", [0, 4]),
    ],
)
def test_a_column_of_outcomes_marks_stopped_tests_and_is_no_input(tensile_tests, name, marks, stopped, expected):
    family = read_curves(with_column(tensile_tests, name, np.repeat(marks, [1, 11])), stopped=stopped)
    assert list(np.flatnonzero(family.stopped)) == expected
    assert family.options.inputs == SETTINGS


def test_the_group_is_no_input_however_it_is_spelled(tensile_tests):
    assert read_curves(with_column(tensile_tests, "Lot", list("ABCD") * 3), group="lot").options.inputs == SETTINGS
