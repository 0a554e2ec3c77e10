"""The verdict and the report on tables that are small, lopsided or oddly validated."""

import numpy as np
import pandas as pd
import pytest

import solvus
from solvus.report.page import Figure


def fitted(table, target="HV", **options):
    return solvus.fit(table, target, effort="quick", **options)


def graded(alloys):
    return alloys.assign(HV=np.where(alloys["HV"] > 110, "합격", "불합격"))


CASES = {
    "four rows": lambda table: fitted(table.iloc[::23]),
    "ten rows of classes": lambda table: fitted(graded(table).iloc[::9]),
    "only a category": lambda table: fitted(table[["Quench", "HV"]]),
    "blanks everywhere": lambda table: fitted(table.mask(np.random.default_rng(0).random(table.shape) < 0.2)),
    "one row held out": lambda table: fitted(table, hold_out=f"HV = {table['HV'].max()}"),
    "nearly all zero": lambda table: fitted(table.assign(HV=5.0 * (table.index == 3))),
    "rounding noise": lambda table: fitted(table.assign(flow=1 + table.index % 2 * 1e-15)),
    "headers like the report's own": lambda table: fitted(
        table.set_axis(["row", "predicted", "residual", "model", "measured"], axis=1), "measured", keep="row"
    ),
}


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("case", CASES)
def test_the_report_is_whole(alloys, tmp_path, case):
    model = CASES[case](alloys)
    page = model.page()
    figures = [block for section in page.sections for block in section.blocks if isinstance(block, Figure)]
    assert len(figures) >= 3
    assert not any(figure.numbers.empty for figure in figures)
    assert "nan" not in " ".join(page.verdict)
    assert "<h2" in model.report(tmp_path / "report.html").read_text("utf-8")


def test_guessing_counts_only_the_classes_that_were_held_out(alloys):
    table = graded(alloys)
    table.loc[0, "HV"] = "기공"
    assert "Guessing gives 50%" in repr(fitted(table))


def test_two_groups_give_no_range_for_the_score(alloys, alloy_model):
    assert "90% range" in repr(alloy_model)
    assert "90% range" not in repr(fitted(alloys, group="Quench"))


def test_a_group_that_dominates_the_score_is_pointed_out(alloys, alloy_model):
    assert "One group holds" not in repr(alloy_model)
    assert "One group holds 44%" in repr(fitted(pd.concat([alloys, *[alloys.head(6)] * 10])))


def test_the_learning_curve_does_not_rest_on_one_large_group():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"x": rng.uniform(0, 1, 360), "heat": np.maximum(np.arange(360) - 299, 0)})
    curve = fitted(table.assign(HV=100 + 50 * table["x"] ** 2), group="heat").fit.targets[0].learning_curve
    assert np.isfinite(curve.gain).all()


def test_own_folds_that_split_groups_get_the_grouped_score_beside_them(alloys):
    assert "On a new alloy that the model has not seen" in repr(fitted(alloys.assign(f=[1, 2] * 45), folds="f"))


def test_a_hold_out_leaves_every_class_to_learn_from(alloys):
    table = graded(alloys)
    with pytest.raises(solvus.SolvusError, match="no row of one of the classes"):
        fitted(table, hold_out="HV = '합격'")
    rare = fitted(table, hold_out=0.3).held_out["fold"].first_valid_index()
    table.loc[rare, "HV"] = "기공"
    model = fitted(table, hold_out=0.3)
    assert pd.isna(model.held_out["fold"][rare])
    assert '"기공" is not validated' in repr(model)


def test_a_search_gets_a_section_for_each_target(alloys):
    table = alloys.assign(strength=3 * alloys["HV"])
    page = solvus.fit(table, ["HV", "strength"], models="tree(leaf=2|8, search=grid)").page()
    titles = [section.title for section in page.sections if "search" in section.title.lower()]
    assert titles == ["Searches: HV", "Searches: strength"]
