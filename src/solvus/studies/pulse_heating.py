"""The pulse-heating study: the temperature of a magnesium strip under one pulse of current, on simulated data."""

from dataclasses import replace
from pathlib import Path
from typing import cast

import numpy as np
import pandas as pd

from solvus.api.curve_model import CurveModel
from solvus.arrays import Array
from solvus.curves.properties import slopes
from solvus.formats.sheets import write_table
from solvus.report.curve_figures import peak_window
from solvus.report.curve_page import training_times
from solvus.report.page import Figure, Section, Table, axes, guide, points
from solvus.report.searches import search_sections
from solvus.report.wording import shown
from solvus.studies.curve_comparison import DEFAULT, SHUFFLED, default_curve, errors_along, overlay, samples_of, train
from solvus.studies.demos import Outcome
from solvus.studies.pulse_heating_simulator import CURRENT, DURATION, MATERIAL, TEMPERATURE, TEST, TIME, simulate
from solvus.studies.study import Study

_SEARCHES = {"XGB grid": "xgb-grid", "DNN Hyperband": "dnn-hyperband"}
_SHORT_SEARCHES = {
    "XGB grid": "xgboost(rate=0.04..0.94 by 0.1, depth=3..10, search=grid, folds=2)",
    "DNN Hyperband": "network(layers=5..6, units=8|16|32|64, epochs=27, search=hyperband, trials=9, folds=2)",
}
_FRAMES_PER_SLOPE = 6  # from frame to frame, the steps of trees would hide all else
_SHORT_EPOCHS = {"dnn": 80}


def demo(folder: Path, full: bool) -> Outcome:
    data = simulate()
    path = write_table(data, folder / "simulated-pulse-heating.csv")
    study = Study(kind="curves", data=path, simulated=True, fit={"exclude": [TEST], "constants": MATERIAL})
    model, is_test = cast(CurveModel, study.run()), data["specimen"] == TEST
    samples = samples_of(data[~is_test], model.inputs, TEMPERATURE, TIME)
    trained = train(_nine_models(full), samples, "Training the paper's nine models")
    searched = train(_SEARCHES if full else _SHORT_SEARCHES, samples, "Searching")

    setting = data[is_test][model.inputs].to_numpy()[0]
    time, measured = data[is_test][TIME].to_numpy(), data[is_test][TEMPERATURE].to_numpy()
    own, its_band = default_curve(model, setting)
    curves = {DEFAULT: own, **{label: (time, one.curve(setting, time)) for label, one in trained.items()}}
    table = pd.DataFrame(
        {"model": label, **errors_along(curve, time, measured), **_peak_errors(curve, time, measured)}
        for label, curve in curves.items()
    )
    table[SHUFFLED] = [np.nan, *(one.shuffled_rmse for one in trained.values())]
    table["seconds"] = [model.leaderboard["seconds"][0], *(one.seconds for one in trained.values())]

    names, test = (TIME, TEMPERATURE), (time, measured)
    whole = overlay("The test pulse", names, test, curves, f"No model saw this curve: {TEST}.")
    zoom = peak_window(time[None], measured[None], 0.1)
    steps = time[::_FRAMES_PER_SLOPE]
    rates = {label: slopes(steps, np.interp(steps, *curve)) for label, curve in curves.items()}
    length = (
        "the paper's 1,000 epochs" if full else "80 epochs for the DNNs and short searches; --full runs the paper's"
    )
    section = Section("The paper's models on the test pulse", [
        Table("Errors on the test pulse", table, f"In °C, with {length}. Shuffled points are of learned curves."),
        replace(whole, traces=[its_band, *whole.traces]),
        overlay("The peak", names, test, curves, **zoom),
        overlay("dT/dt", (TIME, "dT/dt (K/s)"), slopes(steps, measured[::_FRAMES_PER_SLOPE]), rates,
                "Over steps of 0.2 s. The current stops at 1.7 s.",
                xaxis={"range": [0, 5]}, yaxis={"range": [-60, 200]}),
        _against_joule(model), training_times(table),
    ])  # fmt: skip
    sections = [section, *search_sections([one.predictor for one in searched.values()], "The paper's searches")]
    lines = [f"On the test pulse ({TEST}):", table.map(shown).to_string(index=False)]
    return Outcome(study, model, sections, lines)


def _nine_models(full: bool) -> dict[str, str]:
    return {
        f"{family.upper()}-{number}": f"{family}-{number}"
        + (f"(epochs={_SHORT_EPOCHS[family]})" if family in _SHORT_EPOCHS and not full else "")
        for family in ("ann", "dnn", "xgb")
        for number in (1, 2, 3)
    }


def _peak_errors(curve: tuple[Array, Array], time: Array, measured: Array) -> dict[str, float]:
    height, delay = abs(curve[1].max() - measured.max()), abs(curve[0][curve[1].argmax()] - time[measured.argmax()])
    return {
        "peak (°C)": height, "peak (%)": 100 * height / measured.max(),
        "time to peak (ms)": 1e3 * delay, "time to peak (%)": 100 * delay / time[measured.argmax()],
    }  # fmt: skip


def _against_joule(model: CurveModel) -> Figure:
    constants = {symbol: value for symbol, value, _ in model.equations["Joule"].constants}
    tests, starts = model.properties(), model.measured.groupby("specimen")[TEMPERATURE].first()
    ideal = constants["k"] / constants["ζ"] * tests[CURRENT] ** 2 * tests[DURATION] / 1e3
    rise = tests["peak (°C)"] - starts[tests.index]
    span = np.array([0.95 * ideal.min(), 1.05 * ideal.max()])
    traces = [points(ideal, rise, "pulses"), guide(span, constants["ζ"] * span, f"ζ = {constants['ζ']:.3f}")]
    caption = (
        f"With ζ, the formula misses the peak by {np.abs(constants['ζ'] * ideal - rise).mean():.1f} °C on average. "
        f"Thermal stress reaches the yield stress at a rise of {constants['ΔT at yield']:.1f} K."
    )
    numbers = pd.DataFrame({"Joule rise (K)": ideal, "rise (K)": rise}).reset_index()
    return Figure("Peak against the Joule formula", traces, axes("Joule rise (K)", "Rise (K)"), numbers, caption)
