"""Open a model file of any kind."""

import importlib
from pathlib import Path
from typing import Any

import solvus.learning.kinds  # noqa: F401
from solvus.api.model import Model
from solvus.formats.archive import damaged, read_archive
from solvus.formats.writing import PathLike
from solvus.storable import from_tree

# Imported on demand, so that opening a table's model does not load the code for curves and signals.
_MODEL_CLASSES = {
    "table": ("solvus.api.table_model", "TableModel"),
    "curves": ("solvus.api.curve_model", "CurveModel"),
    "signals": ("solvus.api.signal_model", "SignalModel"),
}


def load(path: PathLike) -> Any:
    """The model in a file, or in a folder of results. No code from the file runs."""
    path = Path(path) / "model.solvus" if Path(path).is_dir() else path
    kind, tree = read_archive(path)
    try:
        module, name = _MODEL_CLASSES[kind]
        model_class = getattr(importlib.import_module(module), name)
        content = from_tree(tree)
        model = model_class(content["fit"], simulated=bool(content["simulated"]))
        model.self_check()
    except Exception as error:  # altered content can break any step
        raise damaged(path, error) from None
    return model


def as_model(model: Model | PathLike) -> Any:
    return model if isinstance(model, Model) else load(model)
