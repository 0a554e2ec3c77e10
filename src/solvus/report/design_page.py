"""The report of a design."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from solvus.optimisation.designing import Found
from solvus.optimisation.genetic import Lineage
from solvus.optimisation.goals import Goal
from solvus.optimisation.space import RecipeSpace
from solvus.report.page import COLOURS, GREY, Figure, Section, Table, axes, line, points
from solvus.report.response_figures import scale_of
from solvus.report.selector import selectable
from solvus.report.wording import number, shown

_CANDIDATE = {
    "color": COLOURS[1],
    "size": 12,
    "symbol": "diamond",
    "opacity": 1,
    "line": {"width": 1, "color": "white"},
}
_MOST_POINTS = 1500


def design_verdict(found: Found, table: pd.DataFrame) -> list[str]:
    problem, best = found.problem, table.iloc[0]
    if len(problem.objectives) > 1:
        spans = [
            f"{goal.name} from {shown(table[goal.name].min())} to {shown(table[goal.name].max())}"
            for goal in problem.goals
        ]
        first = f"{len(table)} recipes along the front: {'; '.join(spans)}."
    else:
        first = (
            f"The first of {len(table)} candidates: {'; '.join(_outcome(goal.name, best) for goal in problem.goals)}."
        )
    ranking = "They are ranked by the prediction itself, which tends to flatter the best."
    if problem.caution:
        ranking = f"They are ranked by the worse end of their {100 * problem.caution:g}% interval."
    return [first, ranking, 'These are predictions. Make the candidates, then compare with "solvus check".']


def design_section(
    found: Found, table: pd.DataFrame, measured: Mapping[str, pd.Series], title: str = "Candidates"
) -> Section:
    problem = found.problem
    unused = [
        name
        for name in table
        if (table[name].map(shown).isin(["", "0"])).all() and name not in (goal.name for goal in problem.goals)
    ]
    # On a wide table, what the recipes achieve must not scroll out of sight.
    first = [f"{goal.name}{end}" for goal in problem.goals for end in ("", " lower", " upper")]
    first = [name for name in [*first, "chance"] if name in table]
    numbered = table[list(dict.fromkeys([*first, *table.columns.drop(unused)]))]
    numbered.insert(0, "candidate", np.arange(1, len(table) + 1), allow_duplicates=True)
    left_out = [name for name in unused if name in problem.space.encoding.names]
    caption = f"0 or blank in all: {', '.join(left_out)}." if left_out else ""
    blocks: list[Figure | Table | None] = [Table("Recipes", numbered, caption)]
    if len(problem.objectives) > 1:
        blocks.append(_front(problem.objectives[0][0], problem.objectives[1][0], table, measured))
    if found.lineage:
        blocks.append(_convergence(found.lineage, problem.goals[0]))
    blocks += [_among_data(found, table, measured), _limits(problem.space)]
    return Section(title, [block for block in blocks if block is not None])


def _outcome(name: str, row: pd.Series) -> str:
    if f"{name} lower" not in row:
        return f"{name} {shown(row[name])}"
    value, lower, upper = (number(row[column]) for column in (name, f"{name} lower", f"{name} upper"))
    return f"{name} {value} (90% interval {lower} to {upper})"


def _candidates(table: pd.DataFrame, x: str, y: str) -> dict:
    bars = {
        f"error_{side}": {
            "array": table[f"{name} upper"] - table[name],
            "arrayminus": table[name] - table[f"{name} lower"],
            "thickness": 1,
            "width": 0,
            "color": COLOURS[1],
        }
        for side, name in (("x", x), ("y", y))
        if f"{name} lower" in table
    }
    labels = [f"candidate {place}" for place in range(1, len(table) + 1)]
    return points(table[x], table[y], "candidates", marker=_CANDIDATE, text=labels, **bars)


def _front(first: Goal, second: Goal, table: pd.DataFrame, measured: Mapping[str, pd.Series]) -> Figure:
    x, y, traces = second.name, first.name, []
    if x in measured and y in measured:
        both = pd.concat([measured[x], measured[y]], axis=1, keys=[x, y]).dropna()
        traces.append(points(both[x], both[y], "measured", marker={"color": GREY, "opacity": 0.4}))
    caption = "No candidate can gain on one goal without losing on another. Bars are 90% intervals."
    return Figure("Pareto front", [*traces, _candidates(table, x, y)], axes(x, y), table[[y, x]], caption)


def _convergence(lineage: Lineage, goal: Goal) -> Figure:
    sign = -1 if goal.kind == "maximize" else 1
    numbers = pd.DataFrame(
        {"generation": np.arange(len(lineage.best)), "best": sign * lineage.best, "mean": sign * lineage.mean}
    )
    traces = [line(numbers["generation"], numbers[name], name) for name in ("best", "mean")]
    label = "miss, in half-widths of the range to match" if goal.kind == "match" else goal.name
    caption = (
        f"The last population falls into {lineage.clusters.max() + 1} clusters; each candidate is the best of one."
    )
    return Figure("Convergence", traces, axes("generation", label), numbers, caption)


def _among_data(found: Found, table: pd.DataFrame, measured: Mapping[str, pd.Series]) -> Figure | None:
    space = found.problem.space
    response = next((own for own in found.problem.responses if own.name in measured and not own.target.classes), None)
    if response is None or not space.free:
        return None
    name, rows = response.name, slice(None, None, 1 + len(response.training) // _MOST_POINTS)
    inputs, predicted, figures = space.table(response.training[rows]), response.value(response.training[rows]), {}
    last = found.lineage.population.given if found.lineage else None
    uses = np.count_nonzero(np.nan_to_num(found.candidates.given), axis=0)
    for column in (space.variables[place].name for place in sorted(space.free, key=lambda place: -uses[place])[:12]):
        traces = [
            points(inputs[column], measured[name].iloc[rows], "measured", marker={"color": GREY, "opacity": 0.5}),
            points(inputs[column], predicted, "predicted", marker={"color": COLOURS[0], "size": 3}),
        ]
        if last is not None:
            traces.append(
                points(space.table(last)[column], response.value(last), "last population", marker={"color": COLOURS[2]})
            )
        layout = axes(column, name, xaxis=scale_of(pd.concat([inputs[column], table[column]])))
        numbers = pd.DataFrame({"value": table[column], "predicted": table[name]})
        figures[column] = Figure(column, [*traces, _candidates(table, column, name)], layout, numbers)
    return selectable("Candidates among the data", figures, by="input")


def _limits(space: RecipeSpace) -> Table:
    rules = [own.text for own in (*space.constraints, *space.on_predictions)]
    rules += [f"at most {space.max_additions} additions"] * (space.max_additions is not None)
    numbers = pd.DataFrame(
        {"input": space.encoding.names, "searched": map(space.described, range(len(space.variables)))}
    )
    return Table("What was searched", numbers, f"Constraints: {'; '.join(rules)}." if rules else "")
