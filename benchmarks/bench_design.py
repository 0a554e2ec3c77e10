"""A default design beside the fit that it uses, and beside the best of 100,000 random feasible recipes. CPU seconds.

Random recipes are drawn within the same limits. Both sides are compared on the design's own cautious score, and, with
`caution=0`, on the prediction itself. Only recipes inside the domain count, on either side.

SciPy's differential evolution searches the same score, until it comes within 1% of the target's standard deviation or
has used five times the design's time.
"""

import time

from harness import isolated

TABLES = ("laser-weld-steel-copper", "ti-creep", "matbench-steels", "nims-fatigue", "steel-tempering")
RANDOM = 100_000


def evolution_by_scipy(problem, enough, seconds):
    import numpy as np
    from scipy.optimize import differential_evolution

    def loss(unit):
        scored = problem.score(unit.T)
        return np.where(scored.feasible, scored.cautious[:, 0], 1e9 * (1 + scored.violations.sum(axis=1)))

    def stop(intermediate_result):
        return intermediate_result.fun <= enough or time.process_time() - start > seconds

    start, options = time.process_time(), {"vectorized": True, "updating": "deferred", "polish": False, "tol": 0}
    best = differential_evolution(loss, [(0, 1)] * problem.space.size, callback=stop, seed=0, **options).fun
    return time.process_time() - start, -best if best < 1e9 else np.nan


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
    enough = found.candidates.cautious.min() + 0.01 * table[task["target"]].std()
    their_seconds, their_score = evolution_by_scipy(found.problem, enough, 5 * (designed - fitted))
    return {
        "SciPy s": their_seconds, "SciPy's score": their_score,
        "fit s": fitted - start, "design s": designed - fitted, "random in domain": int(random.feasible.sum()),
        "cautious score": -found.candidates.cautious.min(),
        "best random score": -random.cautious[random.feasible].min(initial=np.inf),
        "prediction, caution=0": -plain.candidates.plain.min(),
        "best random prediction": -random.plain[random.feasible].min(initial=np.inf),
    }  # fmt: skip


def measure(setup):
    for name in TABLES:
        yield {"table": name, **isolated(compare, setup.data / "tables" / name, cores=1).result}
