"""Figures of the data itself, before any model."""

import numpy as np
import pandas as pd

from solvus.arrays import Array
from solvus.report.page import COLOURS, Figure, Table, axes, guide, points

_MOST_COLUMNS = 40
_PER_ROW = 5


def column_summary(table: pd.DataFrame) -> Table:
    numbers = table.select_dtypes("number")
    summary = pd.DataFrame(
        {"blank": table.isna().sum(), "distinct": table.nunique(),
         "least": numbers.min(), "median": numbers.median(), "most": numbers.max()},
        index=table.columns,
    )  # fmt: skip
    return Table("Columns and blanks", summary.rename_axis("column").reset_index(), f"Over the {len(table)} rows used.")


def distributions(table: pd.DataFrame) -> Figure:
    names = [name for name in table if table[name].nunique() > 1][:_MOST_COLUMNS]
    rows, traces, parts = -(-len(names) // _PER_ROW), [], []
    layout = {"grid": {"rows": rows, "columns": _PER_ROW, "pattern": "independent", "ygap": 0.55}, "bargap": 0.08,
              "height": 70 + 135 * rows, "showlegend": False}  # fmt: skip
    for place, name in enumerate(names, 1):
        cells, suffix = table[name].dropna(), "" if place == 1 else str(place)
        is_number = cells.dtype.kind in "fiu"
        if is_number:
            least = cells.min()  # from here, even values that differ only by rounding can be binned
            counts, edges = np.histogram(cells - least, bins=15)
            values = least + (edges[:-1] + edges[1:]) / 2
        else:
            tally = cells.astype(str).value_counts()
            values, counts = tally.index.to_numpy(), tally.to_numpy()
        traces.append({"type": "bar", "x": values, "y": counts, "name": name, "marker": {"color": COLOURS[0]},
                       "xaxis": f"x{suffix}", "yaxis": f"y{suffix}"})  # fmt: skip
        title = {"text": name if len(name) < 32 else f"{name[:30]}…", "font": {"size": 11}, "standoff": 3}
        labelled = is_number or sum(map(len, values)) < 24
        layout[f"xaxis{suffix}"] = {"title": title, "type": "linear" if is_number else "category", "automargin": False,
                                    "showticklabels": labelled, "nticks": 5, "tickangle": 0}  # fmt: skip
        layout[f"yaxis{suffix}"] = {"nticks": 3}
        parts.append(pd.DataFrame({"column": name, "value": values, "rows": counts}))
    return Figure("Distributions", traces, layout, pd.concat(parts), "Rows per value.", wide=True)


def correlations(table: pd.DataFrame) -> Figure | None:
    numbers = table.select_dtypes("number")
    matrix = numbers.loc[:, numbers.nunique() > 1].iloc[:, :_MOST_COLUMNS].corr()
    if len(matrix) < 2:
        return None
    trace = {"type": "heatmap", "x": matrix.columns, "y": matrix.index, "z": matrix.to_numpy().round(3), "zmin": -1,
             "zmax": 1, "colorscale": [[0, COLOURS[0]], [0.5, "#ffffff"], [1, COLOURS[3]]]}  # fmt: skip
    axis = {"type": "category", "dtick": 1, "showgrid": False}
    layout = axes("", "", xaxis=axis, yaxis=axis | {"autorange": "reversed"}, height=max(380, 200 + 16 * len(matrix)))
    caption = "Pearson's r. The effects of inputs that move together cannot be told apart."
    return Figure("Correlations", [trace], layout, matrix.reset_index(names=""), caption, wide=len(matrix) > 12)


def repeats(name: str, measured: Array, settings: Array) -> Figure | None:
    by_setting = pd.Series(measured).groupby(settings)
    numbers = pd.DataFrame({"mean of the repeats": by_setting.transform("mean"), "measured": measured})
    numbers = numbers[by_setting.transform("size") > 1]
    if numbers.empty:
        return None
    span = [numbers["measured"].min(), numbers["measured"].max()]
    traces = [points(numbers["mean of the repeats"], numbers["measured"]), guide(span, span)]
    caption = "Rows with identical inputs. Their scatter is the floor of any model's error."
    return Figure(f"Scatter between repeats: {name}", traces, axes("Mean of the repeats", name), numbers, caption)
