"""The hardness study: age hardening of Al-Sc-X alloys, explained and designed, on simulated data."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from solvus.api.check import check
from solvus.api.design import Design, search
from solvus.api.explain import Explanation, explain
from solvus.api.fit import fit
from solvus.api.model import Model
from solvus.formats.sheets import write_table
from solvus.report.design_page import design_verdict
from solvus.report.explanation_page import range_text, settings_section
from solvus.report.page import Section, Table
from solvus.report.wording import number, shown
from solvus.studies.demos import Outcome
from solvus.studies.hardness_simulator import (
    ELEMENTS,
    PROCESS,
    SOLIDUS,
    TARGET,
    as_published,
    best_hardness,
    simulate,
    true_hardness,
)
from solvus.studies.study import Study

# What the authors fixed after reading their SHAP plots: no solution treatment, 300 °C for 12 h, and no zirconium.
PAPER_SETTINGS = {"Zr (wt%)": 0, **dict(zip(PROCESS, (25, 0, 300, 12), strict=True))}
_MACHINE = {"steps": {**dict.fromkeys(ELEMENTS, 0.01), PROCESS[0]: 5, PROCESS[2]: 5}}
_TOLERANCES = {ELEMENTS[0]: 0.02, PROCESS[2]: 5}


def quick_demo(folder: Path, full: bool) -> Outcome:
    data = write_table(simulate(), folder / "simulated-hardness.csv")
    study = Study(data=data, simulated=True, fit={"target": TARGET})
    model = study.run()
    explained, designed = explain(model), search(model, maximize=TARGET, tolerances=_TOLERANCES, **_MACHINE)
    write_table(designed.candidates.assign(data="simulated"), folder / "candidates.csv")
    sections = [settings_section(explained, with_ranges=True), *designed.sections()]
    return Outcome(study, model, sections, [explained.verdict()[0], *_recipe_lines(designed)])


def demo(folder: Path, full: bool) -> Outcome:
    """`full` gives each of the sixteen models its whole search."""
    data = write_table(as_published(simulate()), folder / "simulated-literature.csv")
    preparation: dict[str, Any] = {"target": TARGET, "solidus": SOLIDUS}
    models = ["auto", "classic(derived=no)" if full else "classic(derived=no, trials=2, folds=2)"]
    study = Study(
        data=data, simulated=True, fit={**preparation, "models": models, "folds": 4, "paper_validation": True}
    )
    model = study.run()
    explained, genetic = paper_designs(fit(data, models=paper_model(full), folds=4, **preparation))
    designs = {**genetic, "Default design": search(model, maximize=TARGET, tolerances=_TOLERANCES, **_MACHINE)}
    confirmed, best = _confirmed(designs), best_hardness(simulate())
    write_table(confirmed.assign(data="simulated"), folder / "candidates.csv")
    firsts = confirmed[confirmed["candidate"] == 1].set_index("search")
    findings = [
        f"{name}: predicted {number(row['predicted'])} HV, simulator {number(row['simulator'])} HV, "
        f"accuracy {row['accuracy']:.3f}."
        for name, row in firsts.iterrows()
    ] + [f"The simulator's optimum within the measured ranges is {number(best)} HV."]
    caption = "The simulator stands in for casting each alloy. Accuracy is 1 - |error| / measured."
    sections = [
        *(replace(section, title=f"XGBoost: {section.title}") for section in explained.sections()),
        *(replace(section, title=name) for name, designed in designs.items() for section in designed.sections()),
        Section("Confirmation", [*findings, Table("Candidates against the simulator", confirmed, caption)]),
    ]
    helping = "; ".join(f"{name} {range_text(bound)}" for name, bound in explained.narrow().items())
    return Outcome(study, model, sections, [explained.verdict()[0], f"Ranges that help: {helping}.", *findings])


def paper_model(full: bool) -> str:
    return f"tuned-xgboost(derived=no{'' if full else ', trials=4'})"


def paper_designs(model: Model, seed: int = 0) -> tuple[Explanation, dict[str, Design]]:
    """The paper's way from a fitted XGBoost: with the settings that its authors chose, and with ranges found anew."""
    explained = explain(model)
    genetic: dict[str, Any] = {"maximize": TARGET, "method": "genetic", "seed": seed}
    return explained, {
        "Genetic search at the paper's settings": search(model, fixed=PAPER_SETTINGS, **genetic),
        "Genetic search in the ranges that help": search(model, bounds=explained.narrow(), **genetic),
    }


def _confirmed(designs: dict[str, Design]) -> pd.DataFrame:
    parts = []
    for name, designed in designs.items():
        recipes = designed.candidates[ELEMENTS + PROCESS]
        lines = check(designed.model, recipes.assign(**{TARGET: true_hardness(recipes).round(1)}))
        outcome = lines[["predicted", "measured", "accuracy", "inside"]].rename(columns={"measured": "simulator"})
        parts.append(pd.concat([pd.DataFrame({"search": name, "candidate": lines["row"]}), recipes, outcome], axis=1))
    return pd.concat(parts, ignore_index=True)


def _recipe_lines(designed: Design) -> list[str]:
    best = designed.candidates.iloc[0]
    recipe = ", ".join(f"{name} {shown(best[name])}" for name in ELEMENTS + PROCESS)
    return [design_verdict(designed.found, designed.candidates)[0], f"Its recipe: {recipe}."]
