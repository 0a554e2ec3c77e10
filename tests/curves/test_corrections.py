import numpy as np
import pandas as pd
import pytest
from scipy.integrate import cumulative_trapezoid, quad, solve_ivp

from solvus import SolvusError
from solvus.api.fit_curves import read_curves
from solvus.curves.properties import PROPERTIES, property_names
from solvus.metallurgy.tension import friction_factor

AREA, HEIGHT = np.pi * 25, 15.0
SIZES = {"diameter": 10, "length": HEIGHT}


def machine(strain, stress, compliance=0.0, slack=0.0):
    """Load and travel of a cylinder in compression, from its true strain and stress."""
    load = stress * AREA * np.exp(strain) / 1e3
    travel = HEIGHT * -np.expm1(-strain) + compliance * load + slack * -np.expm1(-load / 0.3)
    return pd.DataFrame({"specimen": "A", "Stroke (mm)": -travel, "Force (kN)": -load})


def read(table, **options):
    return read_curves(table, specimen="specimen", **options)


def test_load_and_travel_become_true_stress_and_strain(tension):
    strain, stress = tension()
    family = read(machine(strain, stress), measure="true", **SIZES)
    assert (family.axes.x, family.axes.y, family.axes.loading) == ("true strain", "true stress (MPa)", "compression")
    assert np.array(family.curves[0]) == pytest.approx(np.array([strain, stress]))


def test_dimensions_come_from_columns_in_their_own_units():
    travel = np.linspace(0, 5, 50)
    table = pd.DataFrame({"specimen": "A", "b (cm)": 1.0, "extension (mm)": travel, "load (N)": 4000 * np.tanh(travel)})
    x, y = read(table, width="b (cm)", thickness=2, length=50).curves[0]
    assert (x[-1], y[-1]) == pytest.approx((0.1, 200), rel=1e-3)


def test_no_modulus_until_the_machines_stretch_is_removed(tension):
    table = machine(*tension(), compliance=0.004, slack=0.01)
    assert "modulus" not in property_names(read(table, **SIZES).axes)
    assert "modulus" not in property_names(read(table, modulus=70, **SIZES).axes)
    for options in ({"compliance": 0.004}, {"modulus": 70}):
        family = read(table, toe=True, **options, **SIZES)
        x, y = family.curves[0]
        assert PROPERTIES["modulus"].measure(x[None], y[None], family.axes) == pytest.approx(70, rel=0.01)
        assert np.interp(140, y, x) == pytest.approx(0.002, rel=0.02)
        assert len(family.corrections) == 3
    assert "modulus" in property_names(read(table, compliance=0.004, **SIZES).axes)


def test_friction_matches_the_integral_of_the_friction_hill(tension):
    radius, height = 5 * np.exp(0.25), 15 * np.exp(-0.5)
    hill = quad(lambda r: np.exp(2 * 0.2 * (radius - r) / height) * 2 * r / radius**2, 0, radius)[0]
    assert friction_factor(0.2, 10, 15, np.array(0.5)) == pytest.approx(hill)
    strain, stress = tension()
    table = machine(strain, stress * friction_factor(0.2, 10, 15, strain))
    assert read(table, measure="true", friction=0.2, **SIZES).curves[0][1] == pytest.approx(stress)


def test_deformation_heating_is_undone():
    strain, tests = np.linspace(0, 0.8, 200), []

    def flow(at, kelvin):
        return 8 * np.exp(3500 / kelvin) * np.tanh(at / 0.01)

    for celsius in (800, 900, 1000):
        heat = solve_ivp(
            lambda at, t: 0.95 * flow(at, t) / 4.5, (0, 0.8), [celsius + 273.15], t_eval=strain, max_step=0.005
        ).y[0]
        settings = {"specimen": celsius, "temperature (°C)": celsius, "strain rate": 10}
        tests.append(pd.DataFrame({**settings, "strain": strain, "stress (MPa)": flow(strain, heat)}))
    options = {"inputs": ["temperature (°C)", "strain rate"], "heating": 4.5}
    x, y = read(pd.concat(tests), **options).curves[0]
    assert tests[0]["stress (MPa)"].iloc[-1] < 0.92 * flow(0.8, 1073.15)
    assert cumulative_trapezoid(y, x)[-1] == pytest.approx(cumulative_trapezoid(flow(x, 1073.15), x)[-1], rel=0.003)
    assert y[-1] == pytest.approx(flow(0.8, 1073.15), rel=0.003)


@pytest.mark.parametrize(("options", "message"), [
    ({"diameter": 10}, 'needs the "length"'), ({"width": 10}, "both"), ({"friction": 0.1}, "needs stress and strain"),
    ({"compliance": 5, **SIZES}, "more than all the stretch"), ({"heating": 4, **SIZES}, "needs the temperature"),
    ({"diameter": -1, "length": 5}, "diameter"),
])  # fmt: skip
def test_a_correction_that_cannot_be_made_says_why(tension, options, message):
    with pytest.raises(SolvusError, match=message):
        read(machine(*tension()), **options)
