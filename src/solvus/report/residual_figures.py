"""Each model's held-out residuals, and what the tests find in them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from solvus.arrays import Array
from solvus.learning.residual_tests import category_p, spread_p, spread_ratio, trend_p
from solvus.report.page import COLOURS, Figure, Table, axes, guide, points
from solvus.report.selector import selectable
from solvus.tables.result import TargetFit

SIGNIFICANT = 0.01  # strict, because every model is tested three times
RESIDUAL = "Measured − predicted"
_MOST_POINTS = 12_000  # over all models
_FEW_VALUES = 6  # a number input with no more values than this counts as a category


@dataclass(frozen=True)
class Category:
    name: str
    labels: Array  # of each held-out row


def residual_blocks(fit: TargetFit) -> list[Figure | Table]:
    out = fit.validation.held_out
    by_model = {name: predicted[out] for name, predicted in fit.predictions.items()}
    residuals, groups = fit.measured[out] - fit.validation.predicted[out], fit.grouping.numbers[out]
    categories = sorted(
        _categories(fit), key=lambda one: np.nan_to_num(category_p(one.labels, residuals, groups), nan=1.0)
    )
    return [
        _by_model(fit, by_model, categories[0] if categories else None),
        _tests(fit, by_model, categories),
        *([_by_category(residuals, categories)] if categories else []),
    ]


def _categories(fit: TargetFit) -> list[Category]:
    """Category inputs and named groups; failing those, number inputs with few values."""
    out, encoding = fit.validation.held_out, fit.response.encoding
    inputs = encoding.decode(fit.response.training[out])
    named = {column.name: inputs[column.name] for column in encoding.columns if column.categories}
    if fit.grouping.labels:
        named[fit.grouping.noun.strip('"')] = fit.held_out["group"][out]
    for columns, most in ((named, len(COLOURS)), (inputs, _FEW_VALUES)):
        found = [
            Category(name, np.array([_label(cell) for cell in cells]))
            for name, cells in columns.items()
            if 1 < cells.nunique(dropna=False) <= most
        ]
        if found:
            return found
    return []


def _label(cell: str | float) -> str:
    return cell if isinstance(cell, str) else "blank" if np.isnan(cell) else f"{cell:.10g}"


def _levels(labels: Array) -> list[str]:
    """Numbers in their own order, then text."""
    names = pd.Series(np.unique(labels))
    return names[np.argsort(pd.to_numeric(names, errors="coerce").to_numpy(float), kind="stable")].tolist()


def _by_model(fit: TargetFit, by_model: dict[str, Array], category: Category | None) -> Figure:
    out = fit.validation.held_out
    measured, rows = fit.measured[out], fit.rows[out] + 1
    drawn = np.sort(np.random.default_rng(0).permutation(len(rows))[: _MOST_POINTS // len(by_model)])
    labels = (category.labels if category else np.full(len(rows), ""))[drawn]
    hover = "row %{customdata}<br>residual %{y:.4g}<extra></extra>"
    figures = {}
    for name, predicted in by_model.items():
        numbers = pd.DataFrame({"row": rows, "predicted": predicted, "residual": measured - predicted}).iloc[drawn]
        traces = [guide([predicted.min(), predicted.max()], [0, 0])]
        for colour, level in zip(COLOURS, _levels(labels), strict=False):
            own = numbers[labels == level]
            look = {"marker": {"color": colour, "size": 5}, "customdata": own["row"], "hovertemplate": hover}
            traces.append(points(own["predicted"], own["residual"], level, **look))
        layout = axes(f"Predicted {fit.name}", RESIDUAL, height=420)
        figures[name] = Figure(name, traces, layout, numbers.assign(category=labels) if category else numbers)
    caption = "A sound model leaves no slope, bend or funnel here."
    caption += f" Coloured by {category.name}." if category else ""
    caption += f" A random {len(drawn)} of the {len(rows)} rows." if len(drawn) < len(rows) else ""
    return selectable("Residuals by model", figures, caption)


def _tests(fit: TargetFit, by_model: dict[str, Array], categories: list[Category]) -> Table:
    out = fit.validation.held_out
    groups, lines = fit.grouping.numbers[out], []
    for name, predicted in by_model.items():
        residuals = fit.measured[out] - predicted
        chances = {
            "trend": trend_p(predicted, residuals, groups),
            "uneven spread": spread_p(predicted, residuals, groups),
        }
        if categories:  # the first was picked as the most telling, which its p-value must pay for
            chance = len(categories) * category_p(categories[0].labels, residuals, groups)
            chances[f"offset by {categories[0].name}"] = float(np.minimum(chance, 1))
        found = ", ".join(pattern for pattern, chance in chances.items() if chance < SIGNIFICANT)
        lines.append({
            "model": name,
            "found": found or ("not testable" if np.isnan(list(chances.values())).all() else "nothing"),
            **{f"p, {pattern}": float(f"{chance:.2g}") for pattern, chance in chances.items()},
            "error, top third / bottom third": spread_ratio(predicted, residuals),
        })  # fmt: skip
    caption = (
        f"A pattern is named when p is below {SIGNIFICANT}. Each group counts as one observation, so a test needs at "
        "least six. Uneven spread is common and does not bias a prediction; a trend or an offset does."
    )
    return Table("Patterns in the residuals", pd.DataFrame(lines), caption)


def _by_category(residuals: Array, categories: list[Category]) -> Figure:
    figures = {}
    for category in categories[: len(COLOURS)]:
        summary = pd.Series(residuals).groupby(category.labels).describe(percentiles=[0.05, 0.25, 0.5, 0.75, 0.95])
        summary = summary.loc[_levels(category.labels)]
        parts = {"lowerfence": "5%", "q1": "25%", "median": "50%", "q3": "75%", "upperfence": "95%"}
        box = {"type": "box", "x": summary.index, "marker": {"color": COLOURS[0]}, "showlegend": False,
               **{part: summary[share] for part, share in parts.items()}}  # fmt: skip
        layout = axes(category.name, RESIDUAL, xaxis={"type": "category"}, yaxis={"zeroline": True})
        figures[category.name] = Figure(category.name, [box], layout, summary.reset_index(names="value"))
    caption = "The blend's residuals: the median, the middle half and the middle 90%."
    return selectable("Residuals by category", figures, caption, "category", wide=False)
