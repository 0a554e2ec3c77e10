"""What each search tried, and what it chose."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from solvus.learning.search.record import Search, searches_in
from solvus.learning.search.space import written
from solvus.learning.validation import Entry
from solvus.report.page import COLOURS, GREY, Figure, Section, Table, axes, line, points
from solvus.report.selector import selectable

_STAGES = {"grid": "round", "halving": "round", "hyperband": "bracket", "genetic": "generation"}
_EXPLANATION = (
    "The scores in this section chose the winners, so they flatter them. The scores on the leaderboard do not: for "
    "those, each search was run again in every fold, without the groups that the fold holds out."
)


def search_sections(fit: Any, title: str = "Searches") -> list[Section]:
    """For anything that a model file holds; empty if it has no searches."""
    final = searches_in(fit, skipping=Entry)
    named = {search.model for search in final}
    everything = [*final, *(search for search in searches_in(fit) if search.model not in named)]
    if not everything:
        return []
    labels = [search.model for search in everything]
    labels = [
        f"{name} {labels[:at].count(name) + 1}" if labels.count(name) > 1 else name for at, name in enumerate(labels)
    ]
    searches = dict(zip(labels, everything, strict=True))
    blocks: list[Figure | Table | str] = [_EXPLANATION, _winners(searches, len(final))]
    searches = {label: search for label, search in searches.items() if search.best >= 0}
    grids = {label: _grid(search) for label, search in searches.items() if search.method in ("grid", "halving")}
    if grids:
        caption = "Each cell is the best trial with these values, and the star is the winner. A blank cell was not "
        caption += "tried, or was dropped before the last fold."
        figure = selectable("Grid search", grids) if len(grids) > 1 else next(iter(grids.values()))
        blocks.append(replace(figure, caption=caption))
    for label, search in searches.items():
        if search.method == "hyperband":
            blocks += [_hyperband(label, search), _leaders(label, search)]
        if search.method == "genetic":
            blocks += _generations(label, search)
    return [Section(title, blocks)]


def trial_table(search: Search) -> pd.DataFrame:
    """A line per trial."""
    settings = {
        name: [written(value) if isinstance(value, tuple) else value for value in values]
        for name, values in search.settings.items()
    }
    loss, score = _score_names(search)
    return pd.DataFrame({
        _STAGES[search.method]: search.stage, **settings, "share of training": search.effort, "folds": search.folds,
        loss: search.loss, score: search.score,
    }).replace([np.inf, -np.inf], np.nan)  # fmt: skip


def _score_names(search: Search) -> tuple[str, str]:
    return ("log loss", "accuracy") if search.classes else ("MAE", "R²")


def _complete(search: Search) -> pd.DataFrame:
    """The trials that had full training on every fold, best first."""
    trials = trial_table(search)[(search.effort == 1) & (search.folds == search.folds.max()) & np.isfinite(search.loss)]
    return trials.drop(columns=["share of training", "folds"]).sort_values(_score_names(search)[0], kind="stable")


def _winners(searches: dict[str, Search], final: int) -> Table:
    lines = pd.DataFrame(
        {
            "model": label, "search": search.method, "winner": search.winner,
            "settings tried": len(set(zip(*search.settings.values(), strict=True))),
            f"{_score_names(search)[0]} in the search": search.loss[search.best] if search.best >= 0 else np.nan,
            "searched on": f"{search.groups} groups" + ("" if place < final else ", in the first fold"),
            "remark": _remark(search),
        }
        for place, (label, search) in enumerate(searches.items())
    )  # fmt: skip
    caption = "Give a winner as the model to fit it again without a search."
    if final < len(searches):
        caption += " A model outside the blend is never fitted on all data, so its first fold's search is shown."
    return Table("Winners", lines.drop(columns=[] if lines["remark"].any() else "remark"), caption)


def _remark(search: Search) -> str:
    if search.best < 0:
        return "One group cannot be split, so nothing was searched and the defaults were used."
    return search.failure and f"{np.isinf(search.loss).sum()} trials failed. {search.failure}"


def _grid(search: Search) -> Figure:
    """A heat map over the two settings with the most values; a line if only one was searched."""
    trials, loss, title = _complete(search), _score_names(search)[0], f"Grid search: {search.model}"
    tried = trial_table(search)
    names = sorted(search.settings, key=lambda name: -tried[name].nunique())[:2]
    # Values stand evenly spaced, whether the grid was even, logarithmic or a list of words.
    ticks = [sorted(set(tried[name])) for name in names]
    labels = [[written(value) for value in values] for values in ticks]
    winner = [[written(tried[name].iloc[search.best])] for name in names]
    as_listed = [{"type": "category", "categoryorder": "array", "categoryarray": own} for own in labels]
    star = {"symbol": "star", "size": 14, "color": COLOURS[1], "opacity": 1, "line": {"color": "white", "width": 1}}
    if len(names) == 1:
        losses = trials.groupby(names[0])[loss].min().reindex(ticks[0])
        traces = [
            line(labels[0], losses, mode="lines+markers", connectgaps=True, line={"color": COLOURS[0]}),
            points(winner[0], [search.loss[search.best]], marker=star),
        ]
        return Figure(title, traces, axes(names[0], loss, xaxis=as_listed[0]), tried, wide=True)
    cells = trials.pivot_table(loss, names[1], names[0], "min").reindex(index=ticks[1], columns=ticks[0])
    heat = {
        "type": "heatmap", "x": labels[0], "y": labels[1], "z": cells.to_numpy(), "hoverongaps": False,
        "colorscale": "Viridis", "reversescale": True, "colorbar": {"title": {"text": loss}},
        # A few hopeless corners would otherwise take up all the colours.
        "zmin": trials[loss].min(), "zmax": trials[loss].quantile(0.95),
    }  # fmt: skip
    xaxis, yaxis = (axis | {"showgrid": False, "nticks": 20} for axis in as_listed)
    return Figure(
        title,
        [heat, points(winner[0], winner[1], marker=star)],
        axes(*names, xaxis=xaxis, yaxis=yaxis),
        tried,
        wide=True,
    )


def _hyperband(label: str, search: Search) -> Figure:
    trials, loss = trial_table(search), _score_names(search)[0]
    traces = [
        line(
            100 * own["share of training"], own[loss], mode="lines+markers", line={"width": 1},
            marker={"color": COLOURS[0] if search.best in own.index else GREY, "size": 6},
            text=", ".join(f"{name}={written(value)}" for name, value in zip(search.settings, values, strict=True)),
        )
        for values, own in trials.groupby(list(search.settings))
    ]  # fmt: skip
    shares = {"type": "log", "tickvals": np.unique(100 * search.effort).round(1)}
    layout = axes("share of the full training (%)", loss, xaxis=shares, yaxis={"type": "log"})
    caption = "A line per setting, which ends where it was dropped. The winner is blue."
    return Figure(f"Hyperband: {label}", traces, layout, trials, caption, wide=True)


def _leaders(label: str, search: Search) -> Table:
    return Table(f"Fully trained settings: {label}", _complete(search), "The best first.")


def _generations(label: str, search: Search) -> list[Figure | Table]:
    trials, loss = _complete(search), _score_names(search)[0]
    best = trials.drop_duplicates("generation").sort_values("generation")
    traces = [
        points(trials["generation"], trials[loss], "individuals", marker={"color": GREY}),
        line(best["generation"], best[loss], "best", line={"color": COLOURS[0]}, mode="lines+markers"),
    ]
    layout = axes("generation", loss, xaxis={"dtick": 1 + len(best) // 20}, yaxis={"type": "log"})
    return [
        Figure(f"Genetic search: {label}", traces, layout, trial_table(search), wide=True),
        Table(f"Best per generation: {label}", best),
    ]
