"""The report of a table's fit."""

import pandas as pd

from solvus.learning.classes import called
from solvus.learning.leaderboard import baseline_entry, scores_of
from solvus.learning.splits import same_rows, split_groups
from solvus.report import data_figures, score_figures
from solvus.report.diagnostics import diagnostics_section
from solvus.report.explanation_page import glance_section
from solvus.report.learning_figure import learning_sentence
from solvus.report.page import Figure, Page, Section, Table
from solvus.report.paper_scores import paper_table
from solvus.report.searches import search_sections
from solvus.report.table_verdict import table_verdict
from solvus.tables.result import TableFit, TargetFit


def table_page(fit: TableFit) -> Page:
    title = f"Model of {', '.join(target.name for target in fit.targets)}"
    sections = [section for target in fit.targets for section in _sections(target) if section]
    advice = [
        f"{target.name}: " * (len(fit.targets) > 1) + learning_sentence(target.learning_curve)
        for target in fit.targets
        if target.learning_curve
    ]
    return Page(title, [*table_verdict(fit), *advice], [*sections, _data(fit)])


def _sections(fit: TargetFit) -> list[Section | None]:
    glance = glance_section(fit.response, pd.Index(fit.rows + 1, name="row"))
    return [_accuracy(fit), glance, diagnostics_section(fit), *search_sections(fit, f"Searches: {fit.name}")]


def _accuracy(fit: TargetFit) -> Section:
    validation, out = fit.validation, fit.validation.held_out
    if fit.classes:
        calls = called(validation.predicted[out], validation.baseline[out])
        figures = [
            score_figures.confusion_matrix(calls, fit.measured[out], fit.classes),
            score_figures.reliability(validation.predicted[out], fit.measured[out]),
        ]
    else:
        held_out = fit.held_out[out]
        figures = [
            score_figures.measured_against_predicted(fit.name, held_out),
            score_figures.residuals(fit.name, held_out),
            score_figures.coverage(held_out),
            *filter(None, [data_figures.repeats(fit.name, fit.measured, same_rows(fit.response.training))]),
        ]
    tables = [score_figures.leaderboard_table(fit.held_out_scores)]
    if fit.papers:
        main = "your validation" if split_groups(fit.grouping.numbers, validation.folds) else "unseen groups"
        tables.append(paper_table(fit.papers, fit.leaderboard, main=main))
    return Section(f"Accuracy: {fit.name}", [_questions(fit), *figures, *tables])


def _questions(fit: TargetFit) -> Table:
    rows, guess = int(fit.validation.held_out.sum()), baseline_entry(fit.validation)
    lines = [
        (fit.question, rows, fit.scores),
        *((other.question, other.rows, other.scores) for other in fit.comparisons),
        (f"{fit.question}, predicting only the {guess.name}", rows, scores_of(fit.validation, fit.measured, guess)),
    ]
    numbers = pd.DataFrame(
        {"score on": question, "held-out rows": count, **scores} for question, count, scores in lines
    )
    return Table("What the score answers", numbers, "The first line is the model's score.")


def _data(fit: TableFit) -> Section:
    measured = {
        target.name: pd.Series(target.response.target.column.decode(target.measured), target.rows)
        for target in fit.targets
    }
    inputs = pd.concat(
        target.response.encoding.decode(target.response.training).set_axis(target.rows) for target in fit.targets
    )
    table = pd.DataFrame(measured).join(inputs[~inputs.index.duplicated()])
    blocks: list[Figure | Table | None] = [
        data_figures.distributions(table), data_figures.correlations(table), data_figures.column_summary(table),
    ]  # fmt: skip
    if derived := fit.targets[0].response.encoding.derived:
        formulas = [text if len(text) < 160 else f"{text[:158]}…" for text in derived.values()]
        caption = "Calculated from your columns; each model weighs them like any other input."
        blocks.append(Table("Derived inputs", pd.DataFrame({"name": list(derived), "formula": formulas}), caption))
    return Section("Data", [block for block in blocks if block is not None])
