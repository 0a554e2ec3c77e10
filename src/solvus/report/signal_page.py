"""The report of a fit of recordings."""

import numpy as np
import pandas as pd

from solvus.metallurgy.headers import split_header
from solvus.report import score_figures
from solvus.report import signal_scores as scores
from solvus.report.page import COLOURS, Figure, Page, Section, Table, axes, guide, line, points
from solvus.report.paper_scores import paper_table
from solvus.report.searches import search_sections
from solvus.report.signal_verdict import signal_verdict
from solvus.signals.detector import ANOMALY, RISK
from solvus.signals.features.statistics import hertz
from solvus.signals.parts import held_out_outputs
from solvus.signals.result import SignalFit

Block = Figure | Table | str
_MOST_RUNS_DRAWN = 60


def signal_page(fit: SignalFit) -> Page:
    sections = [
        Section("Sensors", [*fusion_figures(fit), _sensors(fit)]),
        Section("Unfamiliar runs", [_anomalies(fit)]),
    ]
    if fit.target is None:
        return Page("Anomaly score of recordings", signal_verdict(fit), sections[::-1])
    confounding = Section("Does anything else predict the label?", [_confounders(fit)])
    sections = [Section(f"Accuracy: {fit.target.name}", _accuracy(fit)), *sections]
    sections.insert(0 if any(one.is_strong for one in fit.confounders) else len(sections), confounding)
    return Page(f"Model of {fit.target.name} from recordings", signal_verdict(fit), [*sections, *search_sections(fit)])


def _accuracy(fit: SignalFit) -> list[Block]:
    target, validation, parts, out = fit.target, fit.validation, fit.parts, fit.out
    assert target and validation and parts
    has_windows, decision = bool(fit.detector.rig.clock.window), fit.detector.decision
    blocks: list[Block] = [_score_table(fit)]
    if target.classes:
        if has_windows:
            calls = fit.held_out_decision.calls(validation.predicted[out])
            blocks.append(score_figures.confusion_matrix(calls, fit.measured[out], target.classes, "Per window"))
        blocks.append(score_figures.confusion_matrix(parts.calls, parts.measured, target.classes, "Per run"))
        blocks.append(score_figures.reliability(validation.predicted[out], fit.measured[out]))
    else:
        held_out = fit.held_out[out]
        blocks += [score_figures.measured_against_predicted(target.name, held_out), score_figures.coverage(held_out)]
    if decision.knows_defects:
        blocks += [_trade_off(fit), *([_along_the_runs(fit)] if has_windows else [])]
    blocks.append(score_figures.leaderboard_table(fit.leaderboard))
    return blocks + ([paper_table(fit.papers, fit.leaderboard, "windows")] if fit.papers else [])


def _unit(fit: SignalFit, score: str) -> tuple[str, float]:
    """A score's heading, and the factor that it is shown with."""
    if score != scores.ERROR:
        return f"{score} (%)", 100.0
    unit = split_header(fit.target.name).unit if fit.target else ""
    return f"{score} ({unit})" if unit else score, 1.0


def _score_table(fit: SignalFit) -> Table:
    levels = {"window": scores.window_scores(fit)} if fit.detector.rig.clock.window else {}
    rows = [
        (level, heading, factor * own.value, factor * own.lower, factor * own.upper, own.runs)
        for level, found in (levels | {"run": scores.run_scores(fit)}).items()
        for score, own in found.items()
        for heading, factor in [_unit(fit, score)]
    ]
    caption = "The ranges count runs and groups, since the windows of one run are not independent."
    if levels:
        stretch = fit.detector.decision.stretch
        rule = "worst window" if stretch == 1 else f"worst {stretch} windows in a row" if stretch else "windows' mean"
        caption += f" A run is judged by its {rule}."
    return Table(
        "Held-out scores", pd.DataFrame(rows, columns=["per", "score", "value", "90% from", "to", "runs"]), caption
    )


def _trade_off(fit: SignalFit) -> Figure:
    numbers, own = scores.trade_off(fit), scores.run_scores(fit)
    _, caught, alarms = (numbers[name] for name in numbers)
    chosen = [[100 * own[name].value] for name in (scores.FALSE_ALARMS, scores.RECALL)]
    traces = [
        line(alarms, caught, "other thresholds", text=numbers["threshold"].round(3), line={"shape": "vh"}),
        points(chosen[0], chosen[1], "this model", marker={"size": 12, "opacity": 1}),
    ]
    whole = {"range": [-2, 102]}
    layout = axes("Sound parts rejected (%)", "Defective parts caught (%)", xaxis=whole, yaxis=whole)
    return Figure("Recall against false alarms", traces, layout, numbers, "State either one to set the threshold.")


def _along_the_runs(fit: SignalFit) -> Figure:
    assert fit.validation is not None
    index, decision = fit.index, fit.detector.decision
    numbers = pd.DataFrame({
        "row": index.rows + 1, "time (s)": (index.starts + index.ends) / 2,
        RISK: decision.risk(held_out_outputs(fit.validation)), "defect": decision.is_defect(fit.measured),
    })[fit.out]  # fmt: skip
    rows = numbers["row"].unique()
    drawn = numbers[numbers["row"].isin(rows[:: -(-len(rows) // _MOST_RUNS_DRAWN)])]
    bad = drawn[drawn["defect"]]
    traces = [
        {"type": "heatmap", "x": drawn["time (s)"], "y": drawn["row"].astype(str), "z": drawn[RISK], "zmin": 0,
         "zmax": 1, "colorscale": [[0, "#eef3f8"], [1, COLOURS[3]]], "xgap": 1, "ygap": 1},
        points(bad["time (s)"], bad["row"].astype(str), "labelled as a defect", marker={"color": "#111", "size": 5}),
    ]  # fmt: skip
    layout = axes("Time (s)", "Row of the run", yaxis={"type": "category", "autorange": "reversed", "showgrid": False})
    return Figure("Defect probability along each run", traces, layout, numbers, "Held-out predictions.", wide=True)


def fusion_figures(fit: SignalFit) -> list[Block]:
    if not fit.alone or fit.target is None or fit.validation is None:
        return []
    heading, factor = _unit(fit, scores.BALANCED if fit.target.classes else scores.ERROR)
    found = {
        name: scores.main_score(fit, own) for name, own in (*fit.alone, ("all together", fit.validation.predicted))
    }
    values, lower, upper = (factor * np.array([own[place] for own in found.values()]) for place in range(3))
    numbers = pd.DataFrame({"sensor": list(found), heading: values, "90% from": lower, "to": upper})
    colours = [COLOURS[0]] * len(fit.alone) + [COLOURS[1]]
    bars = {"type": "bar", "x": list(found), "y": values, "marker": {"color": colours},
            "error_y": {"array": upper - values, "arrayminus": values - lower, "thickness": 1}}  # fmt: skip
    caption = "Each is fitted and validated on the same folds. The lines are 90% ranges."
    return [
        Figure(
            "Each sensor alone, and their fusion",
            [bars],
            axes("", heading, xaxis={"type": "category"}),
            numbers,
            caption,
        )
    ]


def _sensors(fit: SignalFit) -> Table:
    rig = fit.detector.rig
    rows = [
        {"sensor": sensor.name, "kind": sensor.kind, "channels": ", ".join(sensor.channels),
         "rate": hertz(sensor.rate) if sensor.rate else "", "offset (s)": rig.offsets.get(sensor.column, 0.0),
         "features": (rig.features["sensor"] == sensor.name).sum(), "families": ", ".join(sensor.families)}
        for sensor in rig.sensors
    ]  # fmt: skip
    return Table("What the model reads", pd.DataFrame(rows), "New recordings must have these channels and rates.")


def _confounders(fit: SignalFit) -> Block:
    if not fit.confounders or fit.target is None:
        return "This could not be checked: the table has no settings that vary, and no date in a column or file name."
    heading, factor = _unit(fit, scores.BALANCED) if fit.target.classes else ("R²", 1.0)
    rows = [(one.name, factor * one.score, factor * one.chance, "yes" * one.is_strong) for one in fit.confounders]
    numbers = pd.DataFrame(rows, columns=["predicted from", heading, "guessing", "a concern"])
    return Table("Scores without any sensor", numbers, "On held-out runs, with other runs of the same day in training.")


def _anomalies(fit: SignalFit) -> Figure:
    windows = pd.DataFrame({"row": fit.index.rows + 1, ANOMALY: fit.anomaly})[fit.out]
    numbers = windows.groupby("row", as_index=False).max()
    traces = [points(numbers["row"], numbers[ANOMALY]), guide([numbers["row"].min(), numbers["row"].max()], [1, 1])]
    fate = "gets no verdict" if fit.target else "is called defective"
    caption = f"How far each held-out run lay from the training runs. Above 1, a run {fate}."
    return Figure("Anomaly score of held-out runs", traces, axes("Row of the run", "Anomaly score"), numbers, caption)
