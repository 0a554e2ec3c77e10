import numpy as np
import pandas as pd
import pytest

import solvus
from solvus.columns.encoding import fit_encoding


def derived(**columns):
    table = pd.DataFrame({name: [value] for name, value in columns.items()})
    encoding = fit_encoding(table)
    return dict(zip(encoding.derived, encoding.extend(encoding.encode(table))[0, len(columns) :], strict=True))


@pytest.mark.parametrize(
    "step",
    [
        {"Tempering temperature (°C)": 526.85, "Tempering time (h)": 10},
        {"Tag (K)": 800, "tag (s)": 36000},
        {"뜨임 온도 (℃)": 526.85, "뜨임 시간 (min)": 600},
    ],
)
def test_hollomon_jaffe_is_the_same_in_any_unit(step):
    temperature = next(iter(step))
    assert derived(**step)[f"Hollomon-Jaffe of {temperature}"] == pytest.approx(800 * 21)
    assert derived(**step)[f"1000 / {temperature}"] == pytest.approx(1.25)


def test_the_cantor_alloy():
    values = derived(**{f"{symbol} (at%)": 20 for symbol in ("Co", "Cr", "Fe", "Mn", "Ni")})
    assert values["valence electron count"] == pytest.approx(8)
    assert values["mixing entropy"] == pytest.approx(np.log(5))
    assert values["size mismatch"] == pytest.approx(0.033, abs=0.002)


def test_carbon_equivalents():
    values = derived(C=0.18, Mn=1.2, Si=0.3, Cr=0.25, B_ppm=10)
    assert values["carbon equivalent IIW"] == pytest.approx(0.18 + 0.2 + 0.05)
    assert values["carbon equivalent Pcm"] == pytest.approx(0.18 + 0.06 + 0.01 + 0.0125 + 0.005)


def test_laser_indices():
    values = derived(**{"Power (W)": 2000, "Speed (mm/s)": 50, "Beam diameter (mm)": 0.2})
    expected = {"heat input": 40, "power density": 50000, "interaction time": 0.004, "power factor": 10000}
    assert values == pytest.approx(expected | {"specific point energy": 8})


def test_columns_without_a_known_meaning_derive_nothing():
    assert derived(P=1, V=2, x=3) == {}


def test_a_users_formula_helps_the_model():
    table = pd.DataFrame(np.random.default_rng(0).uniform(1, 3, (50, 3)), columns=["a", "b", "c"])
    table["y"] = np.sin(table["a"] * table["b"] * table["c"] / 2)
    plain, helped = (solvus.fit(table, "y", effort="quick", formulas=own) for own in ({}, {"abc": "a * b * c"}))
    assert helped.scores.loc["y", "mae"] < plain.scores.loc["y", "mae"] / 2
