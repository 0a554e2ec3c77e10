"""The models of the papers by name, and the sets that they form."""

_GP = "gaussian-process(kernel={})"
_ANN = "network(layers={}, units=10, activation=sigmoid, optimiser=sgd, rate=0.1, epochs=1000)"
_DNN = "network(units={}, epochs=1000)"

PRESETS = {
    "interactions-linear": "linear(terms=interactions)",
    "response-surface": "linear(terms=quadratic, derived=no)",
    "fine-tree": "tree(leaf=4)",
    "medium-tree": "tree(leaf=12)",
    "coarse-tree": "tree(leaf=36)",
    "linear-svm": "svm(kernel=linear)",
    "quadratic-svm": "svm(kernel=quadratic)",
    "cubic-svm": "svm(kernel=cubic)",
    "fine-gaussian-svm": "svm(scale=0.25)",
    "medium-gaussian-svm": "svm(scale=1)",
    "coarse-gaussian-svm": "svm(scale=4)",
    "boosted-trees": "gradient-boosting(trees=30, leaf=8, depth=0, rate=0.1)",
    "bagged-trees": "random-forest(trees=30, leaf=8)",
    "squared-exponential-gp": _GP.format("squared-exponential"),
    "matern-gp": _GP.format("matern"),
    "exponential-gp": _GP.format("exponential"),
    "rational-quadratic-gp": _GP.format("rational-quadratic"),
    "ann-1": _ANN.format(1),
    "ann-2": _ANN.format(2),
    "ann-3": _ANN.format(3),
    "dnn-1": _DNN.format("256/64/64/8/8/16/32/8/16"),
    "dnn-2": _DNN.format("256/128/32/32/256/32/64"),
    "dnn-3": _DNN.format("256/32/64/256/16/64/64/128/512"),
    "xgb-1": "xgboost",
    "xgb-2": "xgboost(rate=0.04, depth=10)",
    "xgb-3": "xgboost(rate=0.94, depth=4)",
    "xgb-grid": "xgboost(rate=0.01..0.99 by 0.01, depth=3..10, search=grid)",
    "dnn-hyperband": "network(layers=5..10, units=8|16|32|64|128|256|512, epochs=1000, search=hyperband, trials=90)",
    "crack-network": "network(units=128/64, dropout=0.5, epochs=300, batch=16)",
    "crack-network-tuned": "network(units=80/50/88, dropout=0.4/0.4/0.1, epochs=105, batch=16)",
    "genetic-network": (
        "network(layers=1..8, units=10..200, dropout=0.1..0.6 by 0.1, epochs=50..500, rate=1e-4..1e-2 log, "
        "batch=8|16|32|64, search=genetic, goal=0.9)"
    ),
}

_CLASSIC = (
    "linear", "ridge", "lasso", "elastic-net", "kernel-ridge", "bayesian-ridge", "ard", "random-forest", "adaboost",
    "gradient-boosting", "xgboost", "svm", "neighbours", "pls", "gaussian-process", "network",
)  # fmt: skip
PRESETS |= {f"tuned-{family}": f"{family}(search=grid, trials=12)" for family in _CLASSIC}

SETS = {
    "regression-learner": (
        "linear", "interactions-linear", "robust-linear", "stepwise-linear", "fine-tree", "medium-tree", "coarse-tree",
        "linear-svm", "quadratic-svm", "cubic-svm", "fine-gaussian-svm", "medium-gaussian-svm", "coarse-gaussian-svm",
        "boosted-trees", "bagged-trees", "squared-exponential-gp", "matern-gp", "exponential-gp",
        "rational-quadratic-gp",
    ),
    "classic": tuple(f"tuned-{family}" for family in _CLASSIC),
    "pulse-heating": tuple(f"{kind}-{number}" for kind in ("ann", "dnn", "xgb") for number in (1, 2, 3)),
}  # fmt: skip
