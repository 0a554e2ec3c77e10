"""Models with honest error figures for metallurgists and welding engineers."""

import importlib
from typing import Any

from solvus.errors import SolvusError

__version__ = "0.1.0"

# Each name is imported when it is first used, so that `import solvus` and `solvus --help` are instant.
_HOME = {
    "read_table": "formats.tables",
    "fit": "api.fit",
    "load": "api.loading",
    "fit_curves": "api.fit_curves",
    "read_curves": "api.fit_curves",
    "fit_signals": "api.fit_signals",
    "read_recording": "formats.recordings",
    "inspect": "api.inspection",
    "explain": "api.explain",
    "response_curve": "api.what_if",
    "contour_map": "api.what_if",
    "design": "api.design",
    "suggest": "api.suggest",
    "check": "api.check",
    "cluster": "learning.cluster",
    "resumable": "api.resume",
    "SolvusRegressor": "api.scikit_learn",
    "SolvusClassifier": "api.scikit_learn",
    "TableModel": "api.table_model",
    "CurveModel": "api.curve_model",
    "SignalModel": "api.signal_model",
}
__all__ = ["SolvusError", *_HOME]


def __getattr__(name: str) -> Any:
    if name not in _HOME:
        raise AttributeError(f"module 'solvus' has no attribute '{name}'")
    return getattr(importlib.import_module(f"solvus.{_HOME[name]}"), name)


def __dir__() -> list[str]:
    return __all__
