import numpy as np
from sklearn.base import clone
from sklearn.model_selection import GroupKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import solvus

GROUPS = np.arange(90) // 6


def test_it_predicts_what_solvus_does(alloys, alloy_model):
    inputs = alloys.drop(columns="HV")
    fitted = clone(solvus.SolvusRegressor()).fit(inputs, alloys["HV"])
    assert fitted.predict(inputs).tolist() == alloy_model.predict(inputs)["HV"].tolist()


def test_in_a_pipeline_under_cross_validation(alloys):
    pipeline = make_pipeline(StandardScaler(), solvus.SolvusRegressor(effort="quick"))
    scores = cross_val_score(pipeline, alloys.iloc[:, :3], alloys["HV"], groups=GROUPS, cv=GroupKFold(2))
    assert scores.mean() > 0.3


def test_probabilities_follow_the_order_of_classes(alloys):
    labels = np.select(
        [alloys["Temperature (°C)"] == 150, alloys["Temperature (°C)"] == 175], ["under", "peak"], "over"
    )
    fitted = solvus.SolvusClassifier(effort="quick").fit(alloys.iloc[:, :4], labels, groups=GROUPS)
    assert fitted.classes_[fitted.predict_proba(alloys.iloc[:, :4]).argmax(axis=1)].tolist() == labels.tolist()
    assert fitted.score(alloys.iloc[:, :4], labels) == 1
