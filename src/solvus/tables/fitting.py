"""Fit each target of a table on the rows where it was measured."""

from dataclasses import dataclass

import pandas as pd

from solvus.arrays import Array
from solvus.columns.cells import as_labels
from solvus.columns.encoding import Encoding, fit_encoding
from solvus.columns.groups import Grouping, default_groups, named_groups
from solvus.columns.target import Response, Target, fit_target
from solvus.errors import SolvusError
from solvus.learning.catalogue import candidates_for
from solvus.learning.estimator import Limits
from solvus.learning.learn import Task
from solvus.learning.paper_validation import paper_scores
from solvus.learning.samples import Samples
from solvus.tables.limits import limited
from solvus.tables.options import TableOptions
from solvus.tables.plans import learn_as_planned
from solvus.tables.result import TableFit, TargetFit
from solvus.tables.selection import Selection

LEAST_ROWS = 4


@dataclass(frozen=True)
class Problem:
    """One target's rows, ready for the learning core."""

    table: pd.DataFrame
    target: Target
    encoding: Encoding
    grouping: Grouping
    samples: Samples

    def limits(self, x: Array) -> Limits:
        return self.target.limits(self.encoding, x)


def fit_table(selection: Selection) -> TableFit:
    return TableFit(tuple(_fit_problem(problem, selection.options) for problem in problems(selection)))


def problems(selection: Selection) -> list[Problem]:
    """Every target is checked before any is fitted."""
    options = selection.options
    encoding = fit_encoding(
        selection.table[options.inputs], categories=options.categories, formulas=options.formulas,
        monotonic={name: 1 if direction == "rising" else -1 for name, direction in options.monotonic.items()},
        metallurgy=options.metallurgy, preparation=selection.preparation,
    )  # fmt: skip
    return [_problem(selection, encoding, name) for name in options.target]


def _problem(selection: Selection, encoding: Encoding, name: str) -> Problem:
    options, table = selection.options, selection.table[as_labels(selection.table[name]).notna()]
    if len(table) < LEAST_ROWS:
        raise SolvusError(
            f'Too few rows: "{name}" was measured in {len(table)}, and a fit needs at least {LEAST_ROWS}.'
        )
    target = fit_target(table[name], category=name in options.categories)
    given, y = encoding.encode(table), target.column.encode(table[name])
    target = limited(target, encoding, given, y, options.at_least, options.at_most)
    grouping = (
        named_groups(table[options.group])
        if options.group
        else default_groups(encoding, given, table, selection.group_names)
    )
    y = y.astype(int) if target.classes else y
    samples = Samples(encoding.extend(given), y, grouping.numbers, encoding.layout, len(target.classes))
    if samples.group_count < 2:
        raise SolvusError(f'Too few groups: all rows of "{name}" are one {grouping.noun}, and validation needs two.')
    return Problem(table, target, encoding, grouping, samples)


def _fit_problem(problem: Problem, options: TableOptions) -> TargetFit:
    task = Task(candidates_for(options.models, problem.samples, options.effort), options.seed, limits=problem.limits)
    estimator, validation, question, comparisons = learn_as_planned(
        task, problem.samples, problem.table, problem.grouping, options
    )
    response = Response(problem.target, problem.encoding, estimator)
    rows = problem.table.index.to_numpy()
    return TargetFit(
        response, rows, problem.samples.y, problem.grouping, question, validation, tuple(comparisons),
        paper_scores(task, problem.samples, estimator) if options.paper_validation else (),
    )  # fmt: skip
