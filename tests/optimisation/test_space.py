"""Every recipe of a space can be made, whatever its genes."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from solvus.columns.encoding import fit_encoding
from solvus.columns.recipes import conditions_of_test
from solvus.optimisation.building import encoding_of, recipe_space
from solvus.optimisation.constraints import constraint_of
from solvus.optimisation.options import SpaceOptions
from solvus.optimisation.sampling import feasible_recipes
from solvus.studies.hardness_simulator import ELEMENTS, PROCESS, simulate

HARDNESS = simulate()[ELEMENTS + PROCESS]


def drawn(table, count=200, seed=0, **options):
    encoding = fit_encoding(table)
    space = recipe_space(encoding, encoding.encode(table), SpaceOptions.checked(**options))
    return space.table(feasible_recipes(space, count, np.random.default_rng(seed)))


@given(low=st.floats(0, 0.3), width=st.floats(0.06, 0.5), step=st.sampled_from([0.01, 0.05]), most=st.integers(1, 4))
def test_ranges_steps_and_skipped_treatments_hold(low, width, step, most):
    recipes = drawn(HARDNESS, bounds={"Sc": (low, low + width)}, steps={"Sc": step}, max_additions=most)
    sc = recipes["Sc (wt%)"]
    assert sc.between(low - 1e-9, low + width + 1e-9).all() and np.allclose(sc / step, (sc / step).round())
    assert ((recipes[ELEMENTS] > 0).sum(axis=1) <= most).all()
    for temperature, time, least in ((*PROCESS[:2], 600), (*PROCESS[2:], 200)):
        skipped = recipes[time] == 0
        assert 0 < skipped.mean() < 1
        assert (recipes[temperature][skipped] == 25).all() and (recipes[temperature][~skipped] >= least).all()


@given(seed=st.integers(0, 1000), step=st.sampled_from([0.1, 1, 5]), cobalt=st.sampled_from([0, 10, 20]))
def test_alloys_with_no_base_element_add_up_on_their_steps(seed, step, cobalt):
    names = [f"{symbol} (at%)" for symbol in ("Al", "Co", "Cr", "Fe", "Ni")]
    table = pd.DataFrame(100 * np.random.default_rng(0).dirichlet([2] * 5, 60), columns=names)
    recipes = drawn(table, 50, seed, steps=dict.fromkeys(names, step), fixed={"Co": cobalt}, bounds={"Al": (5, 15)})
    np.testing.assert_allclose(recipes.sum(axis=1), 100)
    np.testing.assert_allclose(recipes / step, (recipes / step).round(), atol=1e-7)
    assert (recipes["Co (at%)"] == cobalt).all() and recipes["Al (at%)"].between(5, 15).all()


def test_constants_come_with_their_material():
    table = pd.DataFrame({"Material": ["steel", "copper"] * 5, "density": [7.8, 8.9] * 5, "Power (W)": range(10)})
    assert set(drawn(table)[["Material", "density"]].itertuples(index=False)) == {("steel", 7.8), ("copper", 8.9)}


def test_a_step_of_the_users_own_is_skipped_as_a_whole():
    table = pd.DataFrame({"Wobble (Hz)": [0, 0, 100, 300, 200], "Amplitude (mm)": [0, 0, 0.4, 1.2, 0.8]})
    recipes = drawn(table, not_done={"Wobble": 0, "Amplitude": 0})
    assert set(map(tuple, (recipes > 0).to_numpy().tolist())) == {(True, True), (False, False)}


def test_a_table_that_leaves_additions_blank_gets_blanks():
    table = pd.DataFrame({"Mg (wt%)": [1, np.nan, 2, 3], "Zn (wt%)": [np.nan, 4, 5, np.nan]})
    assert drawn(table, max_additions=1).notna().sum(axis=1).max() == 1


def test_a_thin_region_is_filled_with_no_data():
    options = SpaceOptions.checked(
        bounds={"P": (500, 5000), "v": (10, 200), "gas": ["Ar", "He"]}, where=["99.9 <= P / v <= 100"]
    )
    space = recipe_space(encoding_of(options), np.empty((0, 3)), options)
    recipes = space.table(feasible_recipes(space, 30, np.random.default_rng(0)))
    assert len(recipes.drop_duplicates()) == 30 and set(recipes["gas"]) == {"Ar", "He"}
    assert (recipes["P"] / recipes["v"]).between(99.9 - 1e-9, 100 + 1e-9).all()


@pytest.mark.parametrize(
    ("text", "holds"),
    [
        ("a + b <= 0.6", True),
        ("a + b < 0.6", False),
        ("a + b = 0.6", True),
        ("ln(-a) < 9", False),
        ("not a > b", False),
    ],
)
def test_conditions_are_judged_as_on_paper(text, holds):
    assert (constraint_of(text, "ab").violation({"a": np.array([0.4]), "b": np.array([0.2])}) == 0).item() == holds


def test_conditions_of_the_test_are_told_from_the_process():
    process = ["Stress relief temperature (°C)", "Ageing time (h)", "Temperature (°C)"]
    assert conditions_of_test(process) == []
    assert conditions_of_test([*process, "Stress (MPa)"]) == ["Stress (MPa)", "Temperature (°C)"]
    assert conditions_of_test([*process, "시험 온도"]) == ["시험 온도"]
