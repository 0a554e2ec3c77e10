"""What each family of derived inputs gains: the error with all families, over the error without that one."""

from unittest import mock

import numpy as np
from measured_tables import geometric_mean, number_tasks, read

from solvus.columns.encoding import fit_encoding
from solvus.learning.defaults import default_candidates
from solvus.learning.samples import Samples
from solvus.learning.validation import cross_validate
from solvus.metallurgy.indices import FAMILIES


def error(table, task, encoding):
    """Of the default candidates at their prior weights, on the table's own grouped folds."""
    y, candidates = table[task["target"]].to_numpy(float), default_candidates()
    samples = Samples(encoding.extend(encoding.encode(table)), y, table["group"].to_numpy(), encoding.layout)
    entries = cross_validate(candidates, samples, table["fold"].to_numpy(), 0)
    blend = np.average([entry.predicted for entry in entries], axis=0, weights=[one.prior for one in candidates])
    return np.abs(blend - y).mean()


def measure(setup):
    ratios = {name: {} for name in [*FAMILIES, "all"]}
    for folder in number_tasks(setup.data):
        table, task = read(folder)
        full = fit_encoding(table[task["inputs"]])
        with_all = error(table, task, full)
        for name in ratios:
            others = {other: family for other, family in FAMILIES.items() if name not in (other, "all")}
            with mock.patch.dict(FAMILIES, others, clear=True):
                reduced = fit_encoding(table[task["inputs"]])
            if reduced != full:
                ratios[name][folder.name] = with_all / error(table, task, reduced)
    for name, by_table in ratios.items():
        if by_table:
            yield {"family": name, "error with / without": geometric_mean(list(by_table.values())), **by_table}
