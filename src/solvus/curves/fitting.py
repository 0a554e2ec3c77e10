"""Fit a family of curves through the learning core, then calibrate its bands and its properties."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from solvus.arrays import Array, Mask
from solvus.columns.encoding import Encoding, fit_encoding
from solvus.columns.groups import Grouping, named_groups
from solvus.columns.matching import find_column
from solvus.curves.bands import Band, Predicted, fit_band
from solvus.curves.candidates import curve_candidates
from solvus.curves.equation import Equation
from solvus.curves.family import Family
from solvus.curves.frame import Frame, curve_loss, split
from solvus.curves.laws import LAWS, CorrectedLaw, LawCurve
from solvus.curves.pointwise import shuffled_score
from solvus.curves.properties import AT_THE_PEAK, PROPERTIES, property_names
from solvus.curves.result import CurveFit, HeldOutProperty, curve_scores, even_points, limits_of
from solvus.curves.samples import Context, CurveSamples
from solvus.errors import SolvusError, listed
from solvus.learning.distance import fit_neighbourhood
from solvus.learning.estimator import combined
from solvus.learning.intervals import DEFAULT_LEVEL, Estimate, fit_intervals
from solvus.learning.learn import Task, learn
from solvus.learning.samples import Candidate
from solvus.learning.splits import fold_numbers, grouped_folds, joined, same_rows
from solvus.learning.validation import Validation, attempt

POINTS = 200


def curve_samples(family: Family) -> tuple[CurveSamples, Encoding, Grouping]:
    options, settings = family.options, family.settings.reset_index(drop=True)
    if len(settings) == 1:
        raise SolvusError(
            'The data hold one curve, and a fit needs several. Give a folder of tests, or "specimen": the column that '
            "names each test."
        )
    if not options.inputs:
        left_out = "".join(f" {note}" for note in family.notes if "is not an input" in note)
        raise SolvusError(
            f"Found {len(settings)} curves ({listed(family.settings.index, most=6)}), but no setting in which they "
            'differ. Give an "index" table with a row per specimen, a "pattern" for their names, or "inputs".'
            + left_out
        )
    categories = [find_column(name, settings) for name in options.categories]
    encoding = fit_encoding(settings[options.inputs], categories=categories, metallurgy=False)
    given = encoding.encode(settings)
    grouping = Grouping(same_rows(given), "condition", "The curves of one condition stay together.")
    if options.group:
        named = named_groups(settings[find_column(options.group, settings)])
        grouping = replace(named, numbers=joined(named.numbers, grouping.numbers), labels=())
    if grouping.numbers.max() < 1:
        raise SolvusError(f"Too few groups: all {len(given)} curves are one {grouping.noun}, and validation needs two.")
    frame = _frame(family)
    vectors = np.array([frame.of_record(x, y) for x, y in family.curves])
    vectors[:, -1] = family.stopped & ~family.stopped.all()  # where all were stopped, the end is simply a setting
    point_x = even_points(split(vectors)[0], POINTS)
    point_y = np.array([np.interp(at, x, y) for at, (x, y) in zip(point_x, family.curves, strict=True)])
    roles = {role: name for role, name in family.roles.items() if name not in categories}
    context = Context(
        family.axes,
        frame,
        tuple(encoding.names),
        roles,
        {str(name): value for name, value in options.constants.items()},
    )
    samples = CurveSamples(
        given, vectors, grouping.numbers, encoding.layout, context=context, point_x=point_x, point_y=point_y
    )
    return samples, encoding, grouping


def fit_family(family: Family) -> CurveFit:
    (samples, encoding, grouping), options = curve_samples(family), family.options
    limits = limits_of(samples.context, samples.point_y)
    task = Task(curve_candidates(options.models, samples, options.effort), options.seed, curve_loss, lambda x: limits)
    folds = grouped_folds(samples, options.seed, options.folds)
    estimator, validation = learn(task, samples, folds)
    members = [entry for entry in validation.entries if entry.weight]
    disagreement = combined(np.array([entry.predicted for entry in members]), estimator.blend.weights)[1]
    held_out = Predicted(validation.predicted, disagreement, fit_neighbourhood(samples, folds)[1])
    parts = [folds % 10 == part for part in np.unique(fold_numbers(folds) % 10)]
    half_width = np.empty(samples.knots.shape)
    for own in parts:
        half_width[own] = _band(held_out, samples, ~own).half_width(held_out.take(own), DEFAULT_LEVEL)
    fitted = dict(zip(estimator.names, estimator.blend.parts, strict=True))
    return CurveFit(
        samples.context, encoding, estimator, _band(held_out, samples, np.ones(len(samples), dtype=bool)), limits[0],
        tuple(family.settings.index), grouping, folds, samples.y, samples.point_y, family.stopped, validation.predicted,
        half_width, _properties(family, samples, held_out, parts),
        tuple(_leaderboard(task, samples, validation, options.paper_validation)),
        _equations(task, samples, validation, fitted), family.histories, family.corrections,
    )  # fmt: skip


def _frame(family: Family) -> Frame:
    axes = family.axes
    if axes.kind != "stress-strain":
        peaked = np.mean([y.max() - max(y[0], y[-1]) > 0.1 * np.ptp(y) for _, y in family.curves])
        return Frame("peak" if axes.kind != "creep" and peaked > 0.7 else "none")
    if "proof stress" not in property_names(axes):
        return Frame("knee")
    ratios = [PROPERTIES["proof stress"].measure(x[None], y[None], axes) / y.max() for x, y in family.curves]
    return Frame("knee", float(np.clip(0.8 * np.quantile(ratios, 0.15), 0.05, 0.5)))  # a soft steel yields early


def _band(held_out: Predicted, samples: CurveSamples, units: Mask) -> Band:
    own = samples.take(np.flatnonzero(units))
    return fit_band(held_out.take(units), own.point_x[:, ::2], own.point_y[:, ::2], own.y, own.group_count)


def _properties(
    family: Family, samples: CurveSamples, held_out: Predicted, parts: list[Mask]
) -> tuple[HeldOutProperty, ...]:
    found, axes = [], family.axes
    rises_to_end = samples.values[:, -1] >= 0.99 * samples.values.max(axis=1)
    for key, name in property_names(axes).items():
        known = PROPERTIES[key]
        measured = np.concatenate([known.measure(x[None], y[None], axes) for x, y in family.curves])
        measured[samples.stopped & (known.needs_failure | (rises_to_end & (key in AT_THE_PEAK)))] = np.nan
        if key == "modulus":  # an extensometer that stuck
            measured[measured > 4 * np.median(measured)] = np.nan
        predicted, is_known = known.measure(*split(held_out.vectors), axes), np.isfinite(measured)
        if len(np.unique(samples.groups[is_known])) < 2:
            continue

        def intervals(units: Mask, predicted: Array = predicted, measured: Array = measured) -> Any:
            groups = len(np.unique(samples.groups[units]))
            return fit_intervals(
                predicted[units], measured[units], np.zeros(units.sum()), held_out.distance[units], groups
            )

        is_signed = axes.kind in ("temperature", "other") and key != "end" and np.nanmin(measured) < 0
        floor = (
            -np.inf
            if is_signed or (axes.kind == "temperature" and key == "peak") or samples.knots[:, -1].min() < 0
            else 0.0
        )
        lower, upper = np.full((2, len(samples)), np.nan)
        for own in (part for part in parts if (is_known & ~part).any()):
            others = intervals(is_known & ~own)
            size = others.size(predicted[own], np.zeros(own.sum()), held_out.distance[own])
            lower[own], upper[own] = Estimate(predicted[own], size, others, floor).bounds()
        found.append(HeldOutProperty(key, name, floor, intervals(is_known), measured, predicted, lower, upper))
    return tuple(found)


def _leaderboard(task: Task, samples: CurveSamples, validation: Validation, on_shuffled: bool) -> list[dict[str, Any]]:
    def scores(predicted: Array | None) -> dict[str, float]:
        return {} if predicted is None else curve_scores(predicted, samples.y, samples.point_y)

    lines = [
        {"model": entry.name, **scores(entry.predicted), "seconds": entry.seconds, "weight": entry.weight,
         "failure": entry.failure}
        for entry in validation.entries
    ]  # fmt: skip
    for line, candidate in zip(lines, task.candidates, strict=True):
        if on_shuffled and not line["failure"] and (values := _keyword(candidate, "values")):
            line["rmse (shuffled points)"] = shuffled_score(samples, values, task.seed)
    lines.append({"model": "mean", **scores(validation.baseline), "seconds": 0.0, "weight": 0.0, "failure": ""})
    return sorted(lines, key=lambda line: line.get("rmse", np.inf))


def _equations(
    task: Task, samples: CurveSamples, validation: Validation, fitted: dict[str, Any]
) -> dict[str, Equation]:
    """Each law's constants from all the curves, whether or not it is in the blend."""
    equations = {}
    for candidate, entry in zip(task.candidates, validation.entries, strict=True):
        if (law := _keyword(candidate, "law")) in LAWS and law not in equations and not entry.failure:
            model = (
                fitted.get(candidate.name) or attempt(candidate, samples, task.seed, samples.x[:1], keep=True).predictor
            )
            model = model.law if isinstance(model, CorrectedLaw) else model
            if isinstance(model, LawCurve):
                equations[law] = model.formula.equation(samples)
    return equations


def _keyword(candidate: Candidate, name: str) -> Any:
    return candidate.fit.keywords.get(name) if isinstance(candidate.fit, partial) else None
