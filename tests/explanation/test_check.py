import io

import numpy as np
import pandas as pd
import pytest

import solvus
from solvus.api.check import check_verdict


def test_each_measurement_meets_its_prediction(alloy_model, alloys):
    predicted = alloy_model.predict(alloys[:3])["HV"]
    lines = solvus.check(alloy_model, alloys[:3].assign(HV=[predicted[0] / 0.995, np.nan, 2 * predicted[2]]))
    assert lines["row"].tolist() == [1, 3]
    assert lines["accuracy"].tolist() == pytest.approx([0.995, 0.5])
    assert lines["error"][1] == pytest.approx(-predicted[2])
    assert lines["inside"].tolist() == [True, False]


def test_a_drift_is_called_out(alloy_model, alloys):
    assert "fit again" not in " ".join(check_verdict(solvus.check(alloy_model, alloys)))
    assert "fit again" in " ".join(check_verdict(solvus.check(alloy_model, alloys.assign(HV=alloys["HV"] + 30))))


def test_classes_are_right_or_wrong(alloys):
    alloys["result"] = np.where(alloys.pop("HV") > 105, "hard", "soft")
    model = solvus.fit(alloys, "result", models="linear")
    predicted = model.predict(alloys[:3])
    other = "soft" if predicted["result"][1] == "hard" else "hard"
    lines = solvus.check(model, alloys[:3].assign(result=[predicted["result"][0].upper(), other, "melted"]))
    assert lines["inside"].tolist() == [True, False, False]
    assert lines["probability"][1:].tolist() == pytest.approx([predicted[f"P(result = {other})"][1], 0])


@pytest.mark.parametrize(("cells", "message"), [([np.nan, np.nan], "no measured value"), ([90, "broke"], "broke")])
def test_a_sheet_without_numbers_is_refused(alloy_model, alloys, cells, message):
    with pytest.raises(solvus.SolvusError, match=message):
        solvus.check(alloy_model, alloys[:2].assign(HV=cells))


def test_the_command_sums_up(cli, alloy_model, alloys):
    alloy_model.save("m.solvus")
    alloys[:5].to_csv("new.csv", index=False)
    done = cli("check", "m.solvus", "new.csv")
    assert "of 5 inside the 90% interval" in done.err
    assert pd.read_csv(io.StringIO(done.out))["measured"].tolist() == alloys["HV"][:5].tolist()


def test_a_bound_is_no_measurement(alloy_model, alloys, caplog):
    lines = solvus.check(alloy_model, alloys[:3].assign(HV=["100", ">50", "<500"]))
    assert lines["row"].tolist() == [1]
    assert "is a bound" in caplog.text
