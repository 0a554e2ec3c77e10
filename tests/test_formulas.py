import contextlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from solvus import SolvusError
from solvus.formulas import parse

COLUMNS = {"Sc": np.array([0.2, 0.5]), "In": np.array([1.0, np.nan]), "Force [kN]": np.array([4.0, 9.0]),
           "냉각": np.array(["물", "air"], dtype=object)}  # fmt: skip


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2 * Sc ^ 2 − 1e-2", [0.07, 0.49]),
        ("sqrt([Force [kN]]) + fill(In, 0)", [3, 3]),
        ("0.1 < Sc ≤ 0.3 or not (냉각 = 'air')", [True, False]),
        ("(Sc > 0.3) + (Sc > 0.1)", [1, 2]),
        ("blank(In)", [False, True]),
        ("max(Sc, 0.3, -1)", [0.3, 0.5]),
    ],
)
def test_values(text, expected):
    assert parse(text).evaluate(COLUMNS).tolist() == pytest.approx(expected)


@pytest.mark.parametrize(
    "text",
    ["__import__('os')", "Sc.real", "lambda: 1", "Sc // 2", "Sc, In", "", "ln(1, 2)", "-" * 300 + "1", "(" * 5000],
)
def test_anything_but_arithmetic_is_refused(text):
    with pytest.raises(SolvusError, match="cannot be read"):
        parse(text)


def test_a_huge_power_is_infinite_at_once():
    assert parse("9 ^ 9 ^ 9 ^ 9").evaluate({}) == np.inf


def test_an_unknown_name_is_met_with_the_nearest():
    with pytest.raises(SolvusError, match='Did you mean "Sc"'):
        parse("sc < 1").require(COLUMNS)


@given(
    st.lists(
        st.sampled_from([*"()[]+-*/^<>=,'\" .", "Sc", "냉각", "'a'", "1", "not ", " and ", "min", "ln"]), max_size=9
    )
)
def test_any_text_gives_a_value_or_a_clear_error(parts):
    with contextlib.suppress(SolvusError):
        assert isinstance(parse("".join(parts)).require(COLUMNS).evaluate(COLUMNS), np.ndarray)
