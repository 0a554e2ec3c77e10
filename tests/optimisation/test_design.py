import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import solvus
from solvus.api.design import design_space, search

ADDITIONS = ["Ni", "Si", "Cr", "Zr", "Ti"]
AGEING = ["Ageing temperature (°C)", "Ageing time (h)"]
HV, EC = "Hardness (HV)", "Conductivity (%IACS)"


@pytest.fixture(scope="module")
def copper():
    """Simulated: a balance, a step that may be skipped, a code, a label of the composition and a test condition."""
    rng = np.random.default_rng(1)
    shares = (rng.uniform(0.1, 3, (40, 5)) * (rng.random((40, 5)) < 0.55)).round(2)
    table = pd.DataFrame(np.repeat(shares, 4, axis=0), columns=ADDITIONS)
    table.insert(0, "Cu", (100 - table.sum(axis=1)).round(2))
    aged = rng.random(160) < 0.8
    table["Alloy class"] = np.where(table["Ti"] > 0, "Cu-Ti", "other")
    table["Aged"] = np.where(aged, "yes", "no")
    table[AGEING[0]] = np.where(aged, rng.choice([400, 450, 500, 550], 160), np.nan)
    table[AGEING[1]] = np.where(aged, rng.choice([0.5, 2, 8, 24], 160), np.nan)
    table["Route"] = rng.choice([1, 2, 5], 160)
    table["Test temperature (°C)"] = rng.choice([20, 20, 200, 300], 160)
    solute = table[ADDITIONS] @ np.array([1, 1.5, 1, 0.5, 2])
    ageing = np.nan_to_num(60 - (table[AGEING[0]] - 470) ** 2 / 150)
    table[HV] = (
        100 + 15 * solute + ageing + 4 * table["Route"] - table["Test temperature (°C)"] / 10 + rng.normal(0, 4, 160)
    )
    table[EC] = 95 - 4 * solute + 8 * aged + rng.normal(0, 2, 160)
    table["cracked"] = np.where(table["Si"] + rng.normal(0, 0.2, 160) > 1.5, "yes", "no")
    return table


@pytest.fixture(scope="module")
def model(copper):
    return solvus.fit(copper, [HV, EC, "cracked"], inputs=list(copper.columns[:-3]), models="ridge")


def assert_can_be_made(recipes):
    np.testing.assert_allclose(recipes[["Cu", *ADDITIONS]].sum(axis=1), 100, atol=1e-9)
    assert (recipes[ADDITIONS] >= 0).all(axis=None)
    assert all(recipes[name].isna().equals(recipes["Aged"] == "no") for name in AGEING)
    assert recipes["Route"].isin([1, 2, 5]).all()
    assert (recipes["Test temperature (°C)"] == 20).all()


def test_the_best_is_the_known_optimum_and_rows_are_what_predict_gives(alloy_model, alloys):
    found = solvus.design(alloy_model, maximize="HV")
    best = found.iloc[0]
    assert len(found) == 5 and found["in_domain"].all()
    assert best["Quench"] == "water" and best["Mg (wt%)"] > 0.8 and 165 < best["Temperature (°C)"] < 195
    predicted = alloy_model.predict(found[alloy_model.inputs])
    pd.testing.assert_frame_equal(found[list(predicted)], predicted)
    assert list(found.columns[:4]) == alloy_model.inputs
    assert found["nearest HV"].tolist() == alloys["HV"].iloc[found["nearest row"] - 1].tolist()
    numbers = (found.iloc[:, :3] / [1, 1, 50]).assign(quench=found["Quench"] == "air").to_numpy(float)
    assert np.abs(numbers[:, None] - numbers).max(axis=2)[np.triu_indices(5, 1)].min() > 0.15
    pd.testing.assert_frame_equal(found, solvus.design(alloy_model, maximize="HV"))


def test_it_beats_random_recipes_under_a_constraint(alloy_model, alloys):
    rng, names = np.random.default_rng(0), alloy_model.inputs[:3]
    tried = pd.DataFrame(rng.uniform(alloys[names].min(), alloys[names].max(), (5000, 3)), columns=names)
    tried = tried[tried[names[0]] + tried[names[1]] <= 1].assign(Quench="water")
    found = solvus.design(alloy_model, maximize="HV", where="Mg + Si <= 1", caution=0, extrapolate=True)
    assert found["HV"][0] >= alloy_model.predict(tried)["HV"].max()


def test_bounds_beyond_the_data_count_only_on_request(model, copper):
    asked = {"maximize": HV, "bounds": {"Ni": (0, 8)}, "n": 1}
    inside = search(model, **asked)
    assert inside.candidates["Ni"][0] <= copper["Ni"].max() and '"Ni" keeps to what was measured' in str(inside.notes)
    beyond = solvus.design(model, extrapolate=True, caution=0, **asked)
    assert beyond["Ni"][0] == 8 and not beyond["in_domain"][0]
    forced = search(model, where="Ni >= 7", **asked)
    assert forced.candidates["Ni"][0] >= 7 and "outside the data" in forced.notes[-1]


def test_treatments_that_were_never_combined_are_not_stacked():
    route = np.tile([0, 1, 2], 20)
    table = pd.DataFrame({"C (wt%)": np.repeat(np.linspace(0.1, 0.5, 20), 3)})
    for number, name in ((1, "Nitriding"), (2, "Carburising")):
        table[f"{name} temperature (°C)"] = np.where(route == number, 400 * number + 100, 25)
        table[f"{name} time (h)"] = np.where(route == number, 4, 0)
    steels = solvus.fit(table.assign(HV=200 + 100 * route + 300 * table["C (wt%)"]), "HV", models="ridge")
    times = solvus.design(steels, maximize="HV", caution=0).filter(like="time")
    assert times.iloc[0].tolist() == [0, 4] and (times.min(axis=1) == 0).all()


def test_a_front_trades_one_target_for_the_other(model):
    front = solvus.design(model, maximize=["Hardness", "Conductivity"], max_additions=2)
    assert_can_be_made(front)
    assert len(front) >= 8 and ((front[ADDITIONS] > 0).sum(axis=1) <= 2).all()
    assert front[HV].is_monotonic_decreasing and front[EC].is_monotonic_increasing
    assert np.ptp(front[HV]) > 80
    assert (front["Alloy class"][front["Ti"] > 2] == "Cu-Ti").all()


def test_several_values_are_matched_at_once(model):
    found = solvus.design(model, match={HV: 220, EC: (76, 82)})
    assert found[HV].between(215, 225).all() and found[EC].between(77, 81).all()
    assert found["chance"].between(0.05, 0.99).all()
    assert "No candidate reaches" in " ".join(search(model, match={HV: 900}).notes)


def test_the_chance_agrees_with_the_interval(model):
    edge = solvus.design(model, maximize=HV, where="Conductivity >= 70", n=1)
    assert 70 <= edge[EC][0] < 71 and edge["chance"][0] == pytest.approx(0.5, abs=0.15)
    safe = solvus.design(model, maximize=HV, where="Conductivity >= 70", chance=0.95, n=1)
    assert safe[f"{EC} lower"][0] == pytest.approx(70, abs=0.5)


def test_a_cost_is_minimised_under_a_limit_on_cracking(model):
    cost = "20 * Ni + 2 * Si + 10 * Cr + 40 * Zr + 30 * Ti"
    found = solvus.design(model, minimize=cost, where=["Hardness >= 200", "[P(cracked = yes)] < 0.2"])
    assert (found["P(cracked = yes)"] < 0.2).all() and (found[HV] >= 200).all()
    np.testing.assert_allclose(found[cost], found.eval(cost))


def test_sensitivity_is_the_worst_case_of_a_linear_model(alloys):
    alloys["HV"] = 100 + 50 * alloys["Mg (wt%)"] - 0.1 * alloys["Temperature (°C)"]
    linear = solvus.fit(alloys, "HV", models="linear(derived=no)")
    found = solvus.design(linear, maximize="HV", tolerances={"Mg": 0.02, "Temperature": 5}, n=1)
    assert found["HV sensitivity"][0] == pytest.approx(50 * 0.02 + 0.1 * 5, rel=1e-3)
    assert found["HV most sensitive to"][0] == "Mg (wt%)"


def test_a_balance_that_is_no_input_is_added(alloy_model):
    found = solvus.design(alloy_model, maximize="HV", balance="Al", where="Al >= 99", n=2)
    np.testing.assert_allclose(found[["Al", "Mg (wt%)", "Si (wt%)"]].sum(axis=1), 100)
    assert (found["Al"] >= 99).all()


@pytest.mark.parametrize("fixed", [{"Aged": "no"}, {"Ageing time": None}])
def test_one_column_switches_off_a_whole_step(model, fixed):
    found = solvus.design(model, maximize=HV, fixed=fixed, n=2)
    assert (found["Aged"] == "no").all() and found[AGEING].isna().all(axis=None)


def test_a_fixed_recipe_is_its_own_only_candidate(alloy_model, alloys):
    recipe = alloys.iloc[0, :4].to_dict()
    assert solvus.design(alloy_model, maximize="HV", fixed=recipe).iloc[:, :4].to_dict("records") == [recipe]


@settings(max_examples=12, phases=[Phase.generate])
@given(
    cap=st.floats(0.3, 6), step=st.sampled_from([0.01, 0.05, 0.25]), most=st.integers(1, 5), floor=st.floats(40, 90),
    ratio=st.sampled_from([None, 2, 3.3]), method=st.sampled_from(["default", "genetic"]), seed=st.integers(0, 99),
)  # fmt: skip
def test_no_candidate_breaks_a_constraint(model, cap, step, most, floor, ratio, method, seed):
    where = [f"Ni + Si + Ti <= {cap}", f"Conductivity >= {floor}", "Cr == 0 or Zr == 0"]
    found = solvus.design(
        model, maximize=HV, where=where + [f"Ni = {ratio} * Si"] * bool(ratio), max_additions=most, method=method,
        bounds={"Ti": (0, 1.13), AGEING[0]: (412, 533)}, steps={"Si": step, "Ti": step, AGEING[0]: 5}, seed=seed,
        generations=60,
    )  # fmt: skip
    assert_can_be_made(found)
    assert (found.eval("Ni + Si + Ti") <= cap + 1e-9).all() and (model.predict(found)[EC] >= floor - 1e-9).all()
    assert (found["Cr"] * found["Zr"] == 0).all() and ((found[ADDITIONS] > 0).sum(axis=1) <= most).all()
    assert (found["Ti"] <= 1.13).all() and found[AGEING[0]].isin(range(415, 531, 5)).all()
    np.testing.assert_allclose(found[["Si", "Ti"]] / step, (found[["Si", "Ti"]] / step).round(), atol=1e-9)
    if ratio:
        np.testing.assert_allclose(found["Ni"], ratio * found["Si"], atol=1e-8)


def test_the_genetic_search_improves_and_keeps_its_best(alloy_model):
    result = search(alloy_model, maximize="HV", method="genetic", generations=300, population=30)
    lineage = result.found.lineage
    assert len(lineage.best) == 301 and (np.diff(lineage.best) <= 0).all() and lineage.mean[-1] < lineage.mean[0] - 15
    assert result.candidates["HV"][0] == pytest.approx(-lineage.best[-1])
    assert result.candidates["cluster size"].sum() <= 30
    assert "Convergence" in [block.title for block in result.sections()[0].blocks]


@pytest.mark.parametrize(
    ("where", "named", "innocent"),
    [
        (["Ni + Si >= 4", "Cr <= 1", "Ni <= 0.5"], ["Ni + Si >= 4", "Ni <= 0.5"], "Cr <= 1"),
        (["Hardness >= 300", "Cr <= 2.5", "Conductivity >= 85"], ["Hardness >= 300", "Conductivity >= 85"], "Cr <="),
    ],
)
def test_an_impossible_request_names_just_the_conflict(model, where, named, innocent):
    with pytest.raises(solvus.SolvusError, match="conflict") as refusal:
        solvus.design(model, maximize=HV, where=where)
    assert all(text in str(refusal.value) for text in named) and innocent not in str(refusal.value)


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"maximize": None}, "what the design is for"),
        ({"maximize": "Hardnes"}, 'Did you mean "Hardness'),
        ({"maximize": "cracked"}, r"P\(cracked = "),
        ({"minimize": HV}, "more than one goal"),
        ({"bounds": {"Ni": (2, 1)}}, "low one first"),
        ({"bounds": {"Ni": 2}}, "a low and a high"),
        ({"bounds": {"Ni": (0, 1)}, "fixed": {"Ni": 2}}, "conflicts with its bounds"),
        ({"bounds": {"Ni": (0.11, 0.19)}, "steps": {"Ni": 0.1}}, "No multiple"),
        ({"fixed": {"Aged": "maybe"}}, "maybe"),
        ({"fixed": {"Ni": "some"}}, "takes a number"),
        ({"fixed": {"Ni": -1}}, "below zero"),
        ({"fixed": {"Aged": "no", "Ageing time": 2}}, "not done"),
        ({"fixed": {"Ni": 1, "Si": 1}, "max_additions": 1}, "At most 1 additions"),
        ({"fixed": {"Ni": 60, "Si": 60}}, "adds up to 100"),
        ({"where": "Hardness + Zn < 1"}, 'no column "Zn"'),
        ({"where": "Ni + Si"}, "not a condition"),
        ({"where": "Aged != 'No'"}, 'Did you mean "no"'),
        ({"where": "open('x') > 1"}, "cannot be read"),
        ({"balance": "Steel"}, "Steel"),
        ({"balance": "Ni"}, "minor element"),
        ({"chance": 0.9}, "needs a specification"),
        ({"tolerances": {"Aged": 1}}, "a category"),
        ({"maximize": [HV, EC], "method": "genetic"}, "one objective"),
        ({"match_curve": {"x": [0, 1]}}, "model of curves"),
        ({"step": {"Ni": 1}}, 'Did you mean "steps"'),
    ],
)
def test_mistakes_are_named(model, asked, message):
    with pytest.raises(solvus.SolvusError, match=message):
        solvus.design(model, **{"maximize": HV, **asked})


def test_a_test_condition_can_be_chosen(model):
    space = design_space(model, fixed={"Test temperature": 300})
    assert space.variables[-1].choices == (300,) and "test condition" not in " ".join(space.notes)


def test_the_command_gives_what_python_gives(cli, model):
    model.save("m.solvus")
    done = cli(
        "design", "m.solvus", "--maximize", "Hardness", "--bounds", "Ni=:1.5", "--fixed", "Zr=0", "--step", "Si=0.1",
        "--choices", "Route=1,2", "--where", "Conductivity >= 60", "-n", 3, "--report", "design.html",
    )  # fmt: skip
    expected = solvus.design(
        model, HV, bounds={"Ni": (None, 1.5)}, fixed={"Zr": 0}, steps={"Si": 0.1}, choices={"Route": [1, 2]},
        where="Conductivity >= 60", n=3,
    )  # fmt: skip
    np.testing.assert_allclose(pd.read_csv(io.StringIO(done.out))[[*ADDITIONS, HV]], expected[[*ADDITIONS, HV]])
    assert "test condition" in done.err and "design.html" in done.err
    assert cli("design", "m.solvus", "--maximize", HV, "--bounds", "Ni=0-1").status == 2


def test_a_front_of_measured_copper_alloys(cli, shared):
    data = next((shared / "tables/cu-alloys-ageing/original").glob("*.csv"))
    targets = ["Hardness (HV)", "Electrical conductivity (%IACS)"]
    solvus.fit(data, targets, models="lightgbm(trees=40)").save("cu.solvus")
    done = cli("design", "cu.solvus", "--maximize", targets[0], "--maximize", targets[1], "--max-additions", 4)
    front = pd.read_csv(io.StringIO(done.out))
    elements = front.loc[:, "Cu":"Zr"]
    assert len(front) >= 8
    np.testing.assert_allclose(elements.sum(axis=1), 100, atol=1e-6)
    assert ((elements.drop(columns="Cu") > 0).sum(axis=1) <= 4).all()
