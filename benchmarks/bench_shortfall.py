"""On the hardness simulator, how far the first candidate's true hardness falls short of the true optimum, in HV.

Each seed simulates a new table. The optimum is that within the table's ranges. The paper's method is a tuned XGBoost
and its genetic search, once at the settings that the authors fixed and once in the ranges that its SHAP values give.
"""

import numpy as np
from joblib import Parallel, delayed

SEEDS = range(20)


def shortfalls(seed):
    import solvus
    from solvus.studies.hardness import paper_designs, paper_model
    from solvus.studies.hardness_simulator import TARGET, best_hardness, simulate, true_hardness

    table = simulate(seed)
    recipes = {"Default design": solvus.design(solvus.fit(table, TARGET, seed=seed), maximize=TARGET, seed=seed)}
    xgboost = solvus.fit(table, TARGET, models=paper_model(full=True), folds=2, seed=seed)
    recipes |= {name: design.candidates for name, design in paper_designs(xgboost, seed)[1].items()}
    recipes["Hardest measured row"] = table.nlargest(1, TARGET)
    best = best_hardness(table)
    return {name: best - true_hardness(own)[0] for name, own in recipes.items()}


def measure(setup):
    seeds = Parallel(n_jobs=-1)(delayed(shortfalls)(seed) for seed in SEEDS)
    ours = np.array([seed["Default design"] for seed in seeds])
    for name in seeds[0]:
        own = np.array([seed[name] for seed in seeds])
        yield {
            "method": name, "mean shortfall": own.mean(), "standard error": own.std(ddof=1) / len(own) ** 0.5,
            "median": np.median(own), "worst": own.max(), "default / this": ours.mean() / own.mean(),
            "seeds where default is better": int((ours < own).sum()),
        }  # fmt: skip
