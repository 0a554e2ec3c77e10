"""Scores on shuffled data and on the training set, always beside the real score and labelled for what they are."""

from collections.abc import Sequence

import pandas as pd

from solvus.learning.paper_validation import SHUFFLED, TRAINING, PaperScore, scores_under
from solvus.learning.scores import Scores
from solvus.report.page import Table
from solvus.report.wording import HEADINGS, amount

_SHOWN = ("mae", "mape", "r2", "accuracy", "balanced_accuracy")


def paper_table(
    papers: Sequence[PaperScore], leaderboard: pd.DataFrame, units: str = "rows", main: str = "unseen groups"
) -> Table:
    """A line per model. `main` names the validation that the leaderboard's scores come from."""
    plans = {main: leaderboard.set_index("model")}
    for plan, label in ((SHUFFLED, f"shuffled {units}"), (TRAINING, TRAINING)):
        plans[label] = pd.DataFrame(scores_under(plan, papers)).T
    scored = dict.fromkeys(paper.model for paper in papers)
    models = [name for name in dict.fromkeys([*leaderboard["model"], *scored]) if name in scored]
    columns = {
        f"{HEADINGS.get(score, score)}, {label}": scores[score].reindex(models)
        for score in _SHOWN
        for label, scores in plans.items()
        if score in papers[0].scores and score in scores
    }
    caption = (
        f"Shuffling puts {units} of one group on both sides of the split, and the training set was seen in full. "
        "Both serve to compare with published figures; neither says how the model does on new work."
    )
    return Table("Scores as many papers report them", pd.DataFrame(columns).reset_index(names="model"), caption)


def paper_sentence(papers: Sequence[PaperScore], name: str, units: str = "rows") -> str:
    """About the blend, or else the first model. `name` is the target's header."""
    model = papers[0].model
    where = {SHUFFLED: f"on shuffled {units}", TRAINING: "on the training set"}
    scores = [f"{headline(paper.scores, name)} {where[paper.plan]}" for paper in papers if paper.model == model]
    return f"Validated as in many papers, not on unseen groups ({model}): {'; '.join(scores)}."


def headline(scores: Scores, name: str) -> str:
    if "balanced_accuracy" in scores:
        return f"balanced accuracy {scores['balanced_accuracy']:.0%}"
    return f"mean error {amount(scores['mae'], name)}"
