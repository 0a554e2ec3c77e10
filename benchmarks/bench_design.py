"""A default design beside the fit that it uses, and beside the best of 100,000 random feasible recipes. CPU seconds.

Random recipes are drawn within the same limits. Both sides are compared on the design's own cautious score, and, with
`caution=0`, on the prediction itself. Only recipes inside the domain count, on either side.
"""

import time

from harness import isolated

TABLES = ("laser-weld-steel-copper", "ti-creep", "matbench-steels", "nims-fatigue", "steel-tempering")
RANDOM = 100_000


def compare(folder):
    import lightgbm  # noqa: F401  (imports are not timed)
    import numpy as np
    import pymoo.algorithms.soo.nonconvex.ga  # noqa: F401
    import scipy.stats  # noqa: F401
    import sklearn.ensemble  # noqa: F401
    from measured_tables import read

    import solvus
    from solvus.api.design import search
    from solvus.optimisation.sampling import feasible_genes

    table, task = read(folder)
    start = time.process_time()
    model = solvus.fit(table, task["target"], task["inputs"], "group")
    fitted = time.process_time()
    found = search(model, maximize=task["target"]).found
    designed = time.process_time()
    plain = search(model, maximize=task["target"], caution=0).found
    random = found.problem.score(feasible_genes(found.problem.space, RANDOM, np.random.default_rng(1)))
    return {
        "fit s": fitted - start, "design s": designed - fitted, "random in domain": int(random.feasible.sum()),
        "cautious score": -found.candidates.cautious.min(),
        "best random score": -random.cautious[random.feasible].min(initial=np.inf),
        "prediction, caution=0": -plain.candidates.plain.min(),
        "best random prediction": -random.plain[random.feasible].min(initial=np.inf),
    }  # fmt: skip


def measure(setup):
    for name in TABLES:
        yield {"table": name, **isolated(compare, setup.data / "tables" / name, cores=1).result}
