"""Simulated families of curves whose laws are known."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

import solvus

MODULUS = 70e3


def _tension(temperature, rate, rng, points=300):
    """True values: linear elastic, then Voce hardening, to a strain at failure that rises with temperature."""
    level = (1 - (temperature - 20) / 600) * rate**0.02 * rng.normal(1, 0.004)
    plastic = (0.1 + temperature / 2000) * rng.normal(1, 0.02) * np.linspace(0, 1, points) ** 2
    flow = level * (400 - 150 * np.exp(-plastic / 0.05))
    elastic = np.linspace(0, flow[0], 30, endpoint=False)
    stress = np.append(elastic, flow)
    return np.append(np.zeros(30), plastic) + stress / MODULUS, stress


def _tensile_tests():
    rng, tests = np.random.default_rng(0), []
    for number, (temperature, rate) in enumerate(product((20, 100, 200, 300), (0.001, 0.1, 10))):
        strain, stress = _tension(temperature, rate, rng)
        settings = {"specimen": f"S{number + 1}", "temperature (°C)": temperature, "strain rate (1/s)": rate}
        tests.append(pd.DataFrame({**settings, "true strain": strain, "true stress (MPa)": stress}))
    return pd.concat(tests, ignore_index=True)


@pytest.fixture
def tension():
    """`tension(temperature, rate)` gives one curve's strain and stress."""
    return lambda temperature=20, rate=1, points=300: _tension(temperature, rate, np.random.default_rng(1), points)


@pytest.fixture
def tensile_tests():
    """A long table of 12 tests: four temperatures by three rates."""
    return _tensile_tests()


@pytest.fixture(scope="session")
def tensile_model():
    """The default model of `tensile_tests`. It is shared between tests: do not change it."""
    return solvus.fit_curves(_tensile_tests())
