from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.integrate import solve_ivp
from scipy.optimize import brentq

from solvus import SolvusError, fit_curves

MATERIAL = {
    "resistivity": 6e-8,
    "specific heat": 1,
    "density": 1.83,
    "modulus": 45,
    "expansion": 27e-6,
    "yield stress": 250,
}


def constants(model, law):
    return {symbol: value for symbol, value, _ in model.equations[law].constants}


def flow_tests(law, temperatures=(300, 400, 500), rates=(0.01, 0.1, 1, 10)):
    plastic, tests = 0.6 * np.linspace(0.03, 1, 150) ** 2, []
    for celsius, rate in product(temperatures, rates):
        flow = law(plastic, celsius, rate)
        stress = np.append(np.linspace(0, flow[0], 20, endpoint=False), flow)
        strain = np.append(np.zeros(20), plastic) + stress / 50e3
        settings = {"specimen": f"{celsius}-{rate}", "temperature (°C)": celsius, "strain rate (1/s)": rate}
        tests.append(pd.DataFrame({**settings, "true strain": strain, "true stress (MPa)": stress}))
    return pd.concat(tests)


def fitted(tests, law, **options):
    model = fit_curves(tests, models=law, effort="quick", folds=2, **options)
    return model, constants(model, law)


def test_johnson_cook_recovers_its_constants():
    def law(strain, celsius, rate):
        return (200 + 300 * strain**0.4) * (1 + 0.03 * np.log(rate / 0.01)) * (1 - ((celsius - 300) / 900) ** 0.8)

    _, found = fitted(flow_tests(law), "Johnson-Cook", constants={"melting temperature": 1200})
    assert [found[name] for name in "ABnCm"] == pytest.approx([200, 300, 0.4, 0.03, 0.8], rel=0.02)


def test_arrhenius_recovers_the_activation_energy():
    def law(strain, celsius, rate):
        def excess(stress):
            return 1e10 * np.sinh(0.02 * stress) ** 5 * np.exp(-150e3 / 8.314 / (celsius + 273.15)) - rate

        return np.full(len(strain), brentq(excess, 0, 1000))

    model, found = fitted(flow_tests(law), "Arrhenius")
    at = 0.3 ** np.arange(6)
    assert at @ [found[f"Q{power}"] for power in range(6)] == pytest.approx(150, rel=0.03)
    assert model.scores["mape"].iloc[0] < 3
    assert "kJ/mol" in str(model.equations["Arrhenius"])


def test_hensel_spittel_recovers_its_constants():
    def law(strain, celsius, rate):
        return 900 * np.exp(-0.004 * celsius) * strain**0.15 * rate**0.1 * np.exp(-0.3 * strain)

    _, found = fitted(flow_tests(law), "Hensel-Spittel")
    assert [found[name] for name in ("A", "m1", "m2", "m3", "m7")] == pytest.approx(
        [900, -0.004, 0.15, 0.1, -0.3], rel=0.05
    )


def test_voce_recovers_its_constants():
    _, found = fitted(flow_tests(lambda strain, *_: 400 - 150 * np.exp(-strain / 0.1)), "Voce")
    assert list(found.values()) == pytest.approx([250, 400, 0.1], rel=0.03)


def pulse_train(current, duration, pulses, period=4.0, feedback=0.001, cooling=9.0):
    def change(time, rise):
        is_on = time % period < duration and time < pulses * period
        return 0.9 * 6e-8 * 1e12 / 1.83e6 * current**2 * (1 + feedback * rise) * is_on - rise / cooling

    time = np.linspace(0, 20, 801)
    return time, 20 + solve_ivp(change, (0, 20), [0], t_eval=time, max_step=0.05, rtol=1e-6).y[0]


def pulse_tests(design, **physics):
    tests = []
    for number, (current, duration, pulses) in enumerate(design):
        time, heat = pulse_train(current, duration, pulses, **physics)
        settings = {
            "current density (A/mm²)": current,
            "duration (ms)": 1e3 * duration,
            "pulses": pulses,
            "period (s)": 4,
        }
        tests.append(pd.DataFrame({"specimen": number, **settings, "time (s)": time, "temperature (°C)": heat}))
    return pd.concat(tests)


def test_the_heat_balance_learned_from_short_trains_predicts_a_longer_one():
    tests = pulse_tests([(40, 1, 1), (60, 1.5, 1), (50, 0.5, 2), (45, 2, 2)])
    inputs = list(tests.columns[1:5])
    model, found = fitted(tests, "heat balance", inputs=inputs, constants=MATERIAL)
    assert [found["ζ"], found["β"], found["τ"]] == pytest.approx([0.9, 0.001, 9], rel=0.02)
    curve = model.predict(dict(zip(inputs, (42, 1000, 4, 4), strict=True)))
    assert curve["temperature (°C)"].to_numpy() == pytest.approx(
        np.interp(curve["time (s)"], *pulse_train(42, 1, 4)), abs=1.5
    )
    assert not curve["in_domain"].any()


def test_the_joule_formula_gives_zeta_and_the_thermal_stress_limit():
    tests = pulse_tests([(40, 1, 1), (60, 1.5, 1), (50, 2, 1)], feedback=0, cooling=1e3)
    _, found = fitted(tests, "Joule", constants=MATERIAL)
    assert found["ζ"] == pytest.approx(0.9, rel=0.01)
    assert found["ΔT at yield"] == pytest.approx(205.8, abs=0.05)


def test_a_learned_correction_adds_what_a_law_lacks(tensile_tests):
    board = fit_curves(tensile_tests, models=["Arrhenius", "arrhenius+correction"], effort="quick").leaderboard
    errors = board.set_index("model")["rmse"]
    assert errors["Arrhenius + correction"] < 0.8 * errors["Arrhenius"]


def test_a_law_that_does_not_suit_says_why(tensile_tests):
    with pytest.raises(SolvusError, match="it describes temperature curves"):
        fit_curves(tensile_tests, models="Joule")
    with pytest.raises(SolvusError, match="no input is known to be the strain rate"):
        fit_curves(tensile_tests, models="Arrhenius", inputs=["temperature (°C)"])
