"""Every family of models, with its settings and the space that a search explores unless told otherwise."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial

from solvus.learning import learners
from solvus.learning.models import boosting, forests, kernel, linear, network
from solvus.learning.models.settings import Setting, one_of
from solvus.learning.samples import Predictor


@dataclass(frozen=True)
class Family:
    about: str
    learner: Callable[..., Predictor]  # (scaled samples, seed, **settings)
    settings: dict[str, Setting] = field(default_factory=dict)
    space: str = ""
    classes: bool = True  # it has a classifier
    monotonic: bool = False  # it keeps to a declared direction
    vectors: bool = False  # it learns several outputs at once
    prior: float = 1.0  # its share of a blend while the groups are too few to judge it
    resource: str = ""  # the setting that Hyperband rations; without one, it rations rows
    trial_learner: Callable[..., Predictor] | None = None  # quicker than `learner`, but its result cannot be saved


def _penalty(default: float) -> Setting:
    return Setting(default, "the penalty on weights", least=1e-9)


def _share(default: float, about: str) -> Setting:
    return Setting(default, about, least=1e-6, most=1)


def _trees(count: int, depth: int, leaf: int = 1) -> dict[str, Setting]:
    return {
        "trees": Setting(count, "how many trees, or rounds of boosting", least=1, most=100_000),
        "depth": Setting(depth, "the greatest depth of a tree; 0 for no limit", most=100),
        "leaf": Setting(leaf, "the fewest rows in a leaf", least=1),
    }


def _boosting(rate: float, depth: int, leaf: int = 1) -> dict[str, Setting]:
    return _trees(100, depth, leaf) | {
        "rate": _share(rate, "the learning rate"),
        "subsample": _share(1.0, "the share of rows that each tree sees"),
        "patience": _PATIENCE,
    }


_PATIENCE = Setting(0, "stop after so many rounds or epochs without gain on held-out groups; 0 never stops early")
_SCALE = Setting(1.0, "the kernel's scale, in multiples of the root of the number of inputs", least=1e-3, most=1e3)
_BOOSTING_SPACE = "rate=0.02..0.5 log, depth=2..8, trees=100|200|400"
_FOREST = Family(
    "Random forest", forests.forest, _trees(100, 0) | {"share": _share(1.0, "the share of inputs tried at a split")},
    "leaf=1|2|4|8, share=0.3|0.6|1", monotonic=True, resource="trees",
)  # fmt: skip
_LINEAR = partial(Family, classes=False, prior=0.1)

FAMILIES = {
    "linear": _LINEAR(
        "Least squares, or logistic regression", linear.linear,
        {"terms": one_of("with products of two inputs, or with squares too", "linear", "interactions", "quadratic")},
        "terms=linear|interactions|quadratic", classes=True, prior=0.03,
    ),
    "robust-linear": _LINEAR("Linear, with bisquare weights against outliers", linear.robust),
    "stepwise-linear": _LINEAR(
        "Linear terms and their products, chosen by F tests", linear.stepwise,
        {"enter": _share(0.05, "a term enters below this p-value"), "leave": _share(0.1, "and leaves above this one")},
        "enter=0.001|0.01|0.05", prior=0.03,
    ),
    "ridge": _LINEAR(
        "Ridge regression, or penalised logistic regression", learners.ridge, {"alpha": _penalty(1.0)},
        "alpha=0.001..1000 log", classes=True, monotonic=True,
    ),
    "lasso": _LINEAR("Lasso", linear.elastic_net, {"alpha": _penalty(0.01)}, "alpha=0.001..1 log"),
    "elastic-net": _LINEAR(
        "Elastic net", linear.elastic_net,
        {"alpha": _penalty(0.01), "l1_share": _share(0.5, "the share of the penalty that is the lasso's")},
        "alpha=0.001..1 log, l1_share=0.1|0.5|0.9",
    ),
    "bayesian-ridge": _LINEAR(
        "Bayesian ridge regression", linear.bayesian_ridge,
        {"prior": Setting(1e-6, "shape and rate of the gamma prior on the weights' precision")},
        "prior=1e-6|1e-3|1|100",
    ),
    "ard": _LINEAR(
        "Automatic relevance determination", linear.relevance_determination,
        {"threshold": Setting(1e4, "a weight with a higher precision is dropped", least=1e-3, most=1e12)},
        "threshold=100|1e3|1e4|1e5",
    ),
    "pls": _LINEAR(
        "Partial least squares", linear.partial_least_squares,
        {"components": Setting(2, "how many, at most", least=1)}, "components=1..12",
    ),
    "kernel-ridge": Family(
        "Kernel ridge regression with a Gaussian kernel", kernel.kernel_ridge,
        {"alpha": _penalty(0.1), "scale": _SCALE}, "alpha=1e-4|1e-3|0.01|0.1|1, scale=0.5|1|2|4|8", vectors=True,
    ),
    "svm": Family(
        "Support vector machine", kernel.support_vectors,
        {
            "kernel": one_of("the kernel", "gaussian", *kernel.DEGREES), "scale": _SCALE,
            "box": Setting(1.0, "the box constraint; for numbers, in units of IQR / 1.349", least=1e-6, most=1e4),
            "tube": Setting(0.1, "the half-width ε of the tube, in the same units", most=10),
        },
        "box=0.3|1|3|10|30, scale=0.5|1|2|4, tube=0.03|0.1", prior=0.2,
    ),
    "gaussian-process": Family(
        "Gaussian process with a constant mean and one length scale", kernel.gaussian_process,
        {"kernel": one_of("the kernel; matern is Matérn 5/2", *kernel.PROCESS_KERNELS)},
        f"kernel={'|'.join(kernel.PROCESS_KERNELS)}", vectors=True,
    ),
    "neighbours": Family(
        "Nearest neighbours", kernel.neighbours,
        {"count": Setting(5, "how many", least=1), "weights": one_of("equal, or 1 / distance", "equal", "distance")},
        "count=1|2|3|5|8|13|21, weights=equal|distance", vectors=True, prior=0.2,
    ),
    "tree": Family(
        "One decision tree", forests.tree, {name: _trees(1, 0, 4)[name] for name in ("leaf", "depth")},
        "leaf=1..50 log", monotonic=True, prior=0.1,
    ),
    "random-forest": _FOREST,
    "extra-trees": replace(_FOREST, about="Extremely randomised trees", learner=partial(forests.forest, extra=True)),
    "adaboost": Family(
        "AdaBoost", forests.adaboost,
        {name: (_boosting(1.0, 3) | _trees(50, 3))[name] for name in ("trees", "depth", "rate")},
        "depth=2|3|5|8, rate=0.1|0.3|1", prior=0.5,
    ),
    "gradient-boosting": Family(
        "Gradient boosting, by scikit-learn", boosting.gradient_boosting, _boosting(0.1, 3),
        "rate=0.03|0.06|0.1|0.2|0.3, depth=2..6, trees=100|200",
    ),
    "xgboost": Family(
        "XGBoost", boosting.xgboost,
        _boosting(0.3, 6) | {"leaf": Setting(1, "min_child_weight: for numbers, the fewest rows in a leaf")},
        _BOOSTING_SPACE, monotonic=True, trial_learner=boosting.xgboost_trial,
    ),
    "lightgbm": Family(
        "LightGBM", boosting.lightgbm,
        _boosting(0.1, 0, 20) | {"leaves": Setting(31, "the most leaves of a tree", least=2, most=131_072)},
        f"{_BOOSTING_SPACE}, leaf=1|5|20", monotonic=True,
    ),
    "network": Family(
        "Dense neural network", network.network,
        {
            "layers": Setting(2, "how many hidden layers, unless units or dropout list them", least=1, most=50),
            "units": Setting(64, "of every hidden layer, or of each: 128/64", least=1, most=4096, per_layer=True),
            "dropout": Setting(0.0, "after every hidden layer, or after each: 0.4/0.1", most=0.95, per_layer=True),
            "activation": one_of("of the hidden layers", "relu", "sigmoid"),
            "optimiser": one_of("Adam, or plain gradient descent", "adam", "sgd"),
            "rate": Setting(1e-3, "the learning rate", least=1e-9, most=10),
            "epochs": Setting(200, "passes over the data", least=1),
            "batch": Setting(32, "rows per step", least=1),
            "patience": _PATIENCE,
        },
        "layers=1..3, units=16|64, rate=0.001|0.003|0.01", vectors=True, resource="epochs", prior=0.5,
    ),
}  # fmt: skip
