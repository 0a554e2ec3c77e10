"""The compression study: stress-strain curves of deposited Ti-6Al-4V, on simulated data."""

from dataclasses import replace
from pathlib import Path
from typing import cast

import numpy as np
import pandas as pd

from solvus.api.curve_model import CurveModel
from solvus.api.fit_curves import read_curves
from solvus.formats.sheets import write_table
from solvus.report.curve_page import training_times
from solvus.report.page import Section, Table
from solvus.report.searches import search_sections
from solvus.report.wording import shown
from solvus.studies.compression_simulator import DIAMETER, HEIGHT, TEST, simulate
from solvus.studies.curve_comparison import DEFAULT, SHUFFLED, default_curve, errors_along, overlay, samples_of, train
from solvus.studies.demos import Outcome
from solvus.studies.study import Study

_FULL_END = "depth=2..9, rate=0.001..0.1 by 0.001, trees=1000, patience=20, search=grid"
_FULL_STRESS = "depth=2..19, rate=0.01..1 by 0.01, trees=1000, patience=10, search=grid"
_SHORT_END = "depth=2..9, rate=0.004..0.094 by 0.015, trees=300, patience=20, search=grid"
_SHORT_STRESS = "depth=2|6|16|19, rate=0.05|0.2|0.57|1, trees=200, patience=10, search=grid, folds=2"
_SHORT_EVERY = 10  # the short run learns from every tenth point


def demo(folder: Path, full: bool) -> Outcome:
    data, sizes = _write_tests(folder / "simulated-compression"), {"diameter": DIAMETER, "length": HEIGHT}
    study = Study(kind="curves", data=data, simulated=True, fit={**sizes, "exclude": [TEST]})
    model, family = cast(CurveModel, study.run()), read_curves(data, diameter=DIAMETER, length=HEIGHT)
    points = family.points.join(family.settings[model.inputs], on="specimen")
    test, rest = points[points["specimen"] == TEST], points[points["specimen"] != TEST]

    end, stress = (_FULL_END, _FULL_STRESS) if full else (_SHORT_END, _SHORT_STRESS)
    first = {
        "XGBoost": f"xgboost({end})",
        "LightGBM": f"lightgbm({end}, leaf=1)",
        "Response surface": "response-surface",
    }
    ends = train(first, samples_of(rest.groupby("specimen").last(), model.inputs, model.x), "Strain at failure")
    second = {"XGBoost": f"xgboost({stress})", "LightGBM": f"lightgbm({stress})"}
    stresses = train(second, samples_of(rest[:: 1 if full else _SHORT_EVERY], model.inputs, model.y, model.x), "Stress")

    setting, strain, measured = test[model.inputs].to_numpy()[0], test[model.x].to_numpy(), test[model.y].to_numpy()
    own, its_band = default_curve(model, setting)
    failure = {DEFAULT: own[0][-1], **{label: one.predictor.predict(setting[None])[0] for label, one in ends.items()}}
    curves = {DEFAULT: own}
    for label, one in stresses.items():
        curves[label] = (up_to := np.linspace(0, failure[label], 500)), one.curve(setting, up_to)
    table = pd.DataFrame(
        {"model": label, "strain at failure (%)": 100 * value}
        | (errors_along(curves[label], strain, measured) if label in curves else {})
        for label, value in {"simulated test": strain[-1], **failure}.items()
    )
    table[SHUFFLED] = table["model"].map({label: one.shuffled_rmse for label, one in stresses.items()})
    seconds = {
        label: one.seconds + (stresses[label].seconds if label in stresses else 0) for label, one in ends.items()
    }
    table["seconds"] = table["model"].map({DEFAULT: model.leaderboard["seconds"][0], **seconds})

    caption = "No model saw this build, on an edge of the design. Each curve stops at its own predicted failure."
    figure = overlay("The test build", (model.x, model.y), (strain[::5], measured[::5]), curves, caption)
    length = "the paper's grids" if full else "short grids and every tenth point; --full runs the paper's"
    sections = [
        Section("The paper's models on the test build", [
            Table("Errors on the test build", table, f"Stress errors are in MPa, with {length}."),
            replace(figure, traces=[its_band, *figure.traces]), training_times(table),
        ]),
        *search_sections([one.predictor for one in ends.values()], "Stage 1: the strain at failure"),
        *search_sections([one.predictor for one in stresses.values()], "Stage 2: the stress"),
    ]  # fmt: skip
    return Outcome(study, model, sections, [f"On the test build ({TEST}):", table.map(shown).to_string(index=False)])


def _write_tests(folder: Path) -> Path:
    index, records = simulate()
    for name, table in {"index": index, **records}.items():
        write_table(table, folder / f"{name}.csv")
    return folder
