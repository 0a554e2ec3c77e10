"""The section of a table's report that says where the model goes wrong, and why."""

from solvus.report.learning_figure import learning_figure
from solvus.report.page import Figure, Section, Table
from solvus.report.residual_figures import residual_blocks
from solvus.report.series_figures import series_figure
from solvus.tables.evidence import Evidence
from solvus.tables.result import TargetFit
from solvus.tables.worst_rows import WORST, worst_positions, worst_rows

_MOST_SERIES = 16
_NO_SERIES = "No three rows differ in one number input alone, so there is no plot along one input."


def diagnostics_section(fit: TargetFit) -> Section | None:
    blocks: list[Figure | Table | str] = [] if fit.classes else [*residual_blocks(fit)]
    if fit.learning_curve:
        error = "1 − balanced accuracy" if fit.classes else f"Mean error of {fit.name}"
        blocks.append(learning_figure(fit.learning_curve, error))
    if len(worst := worst_rows(fit)):
        caption = "The worst held-out predictions, a few per group at most. Check each cause against the lab record."
        blocks.append(Table("Worst rows", worst, caption))
    if not fit.classes:
        blocks.append(_along_inputs(fit))
    return Section(f"Diagnostics: {fit.name}", blocks) if blocks else None


def _along_inputs(fit: TargetFit) -> Figure | str:
    """The series through the worst rows, then the longest along each input."""
    evidence = Evidence(fit)
    through = [one for row in worst_positions(evidence, WORST) for one in evidence.series.through(row)[:1]]
    distinct = list(dict.fromkeys([*through, *evidence.series.longest()]))
    return series_figure(fit, distinct[:_MOST_SERIES]) if distinct else _NO_SERIES
