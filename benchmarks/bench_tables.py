"""The default fit, with its validation, and a one-row prediction: Solvus beside AutoGluon, on one core."""

from harness import isolated, process, solvus_command, timed
from measured_tables import geometric_mean, number_tasks, read

AUTOGLUON_PREDICT = (
    "import sys, pandas; from autogluon.tabular import TabularPredictor; "
    "print(TabularPredictor.load(sys.argv[1]).predict(pandas.read_csv(sys.argv[2])))"
)


def first_fold(folder):
    table, task = read(folder)
    used = [*task["inputs"], "group", task["target"]]
    return table.loc[table["fold"] != 0, used], table.loc[table["fold"] == 0, used], task


def solvus_fit(folder, saved, effort="normal"):
    import lightgbm  # noqa: F401  (neither side's imports are timed)
    import sklearn.ensemble  # noqa: F401

    from solvus import fit

    train, test, task = first_fold(folder)
    seconds, model = timed(lambda: fit(train, task["target"], task["inputs"], "group", effort=effort))
    model.save(saved)
    return seconds, (model.predict(test)[task["target"]] - test[task["target"]]).abs().mean()


def autogluon_fit(folder, saved):
    import catboost  # noqa: F401
    import torch  # noqa: F401
    from autogluon.tabular import TabularPredictor

    train, test, task = first_fold(folder)
    predictor = TabularPredictor(task["target"], "regression", "mean_absolute_error", saved, verbosity=0)
    settings = {"num_bag_folds": 5, "validation_structure": {"group_on": "group"}, "time_limit": 45, "num_cpus": 1}
    seconds, _ = timed(lambda: predictor.fit(train, **settings))
    return seconds, (predictor.predict(test) - test[task["target"]]).abs().mean()


def measure(setup):
    fits, predictions = [], []
    for folder in number_tasks(setup.data):
        ours, theirs, row = (setup.scratch / f"{folder.name}.{kind}" for kind in ("solvus", "autogluon", "csv"))
        solvus = isolated(solvus_fit, folder, ours, cores=1)
        autogluon = isolated(autogluon_fit, folder, theirs, python=setup.peers, cores=1)
        first_fold(folder)[1][:1].to_csv(row, index=False)
        our_row = solvus_command("predict", ours, row, cores=1).seconds
        their_row = process([setup.peers, "-c", AUTOGLUON_PREDICT, theirs, row], cores=1).seconds
        fits.append(autogluon.result[0] / solvus.result[0])
        predictions.append(their_row / our_row)
        yield {
            "table": folder.name, "fit s": solvus.result[0], "AutoGluon fit s": autogluon.result[0],
            "MB": solvus.megabytes, "AutoGluon MB": autogluon.megabytes, "MAE": solvus.result[1],
            "AutoGluon MAE": autogluon.result[1], "predict s": our_row, "AutoGluon predict s": their_row,
        }  # fmt: skip
    yield {"fit, times faster": geometric_mean(fits), "predict, times faster": geometric_mean(predictions)}
