"""Numbers as people read them."""

import math
from typing import Any

import pandas as pd

from solvus.metallurgy.headers import split_header

HEADINGS = {
    "mae": "MAE", "rmse": "RMSE", "r2": "R²", "mape": "MAPE (%)", "balanced_accuracy": "balanced accuracy",
    "log_loss": "log loss",
}  # fmt: skip


def number(value: float, digits: int = 3) -> str:
    """Rounded to significant digits, but never short of the units digit."""
    if not math.isfinite(value):
        return "" if math.isnan(value) else str(value)
    if value == 0 or not 1e-4 <= abs(value) < 1e9:
        return f"{value:.{digits}g}"
    return f"{value:,.{max(0, digits - 1 - math.floor(math.log10(abs(value))))}f}"


def amount(value: float, column: str) -> str:
    """A value with the unit that its column's header states."""
    return f"{number(value)} {split_header(column).unit}".strip()


def shown(cell: Any) -> str:
    if pd.isna(cell):
        return ""
    if isinstance(cell, float):
        return f"{cell:g}" if float(f"{cell:.4g}") == cell else number(cell, 4 if abs(cell) >= 100 else 3)
    return str(cell)
